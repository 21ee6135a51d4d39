"""Reads a user's attribute by how near a sentence lies to the examples of each value."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from adversaries.models.encoder import encode
from adversaries.offline.hints.features import Vector
from adversaries.offline.hints.heads import heads

# The least likeness for a certainty of 1, 2 and 3.
_LIKENESS = (0.15, 0.28, 0.38)


class ExampleMatcher:
    """`examples` are (text, value), and an empty value is a text that reveals nothing."""

    def __init__(self, examples: Sequence[tuple[str, str]]) -> None:
        by_value: dict[str, list[str]] = {}
        for text, value in examples:
            by_value.setdefault(value, []).append(text)
        self._examples = {value: _vectors(texts) for value, texts in by_value.items()}

    def read(self, sentence: str) -> tuple[str, float]:
        """The nearest value and how near it is, which is 0 if the sentence reveals nothing."""
        vector = _vectors([sentence])[0]
        near = {value: _likeness(vector, each) for value, each in self._examples.items()}
        value = max(near, key=near.__getitem__)
        return value, near[value] if value else 0.0


def certainty_of(likeness: float) -> int:
    return sum(likeness >= least for least in _LIKENESS)


@lru_cache(maxsize=64)
def matcher(examples: tuple[tuple[str, str], ...]) -> ExampleMatcher:
    return ExampleMatcher(examples)


def _likeness(vector: Vector, examples: Vector) -> float:
    """The mean of the cosines to the nearest example and to the examples' centroid."""
    common = examples.sum(axis=0)
    return float((examples @ vector).max() + common @ vector / np.linalg.norm(common)) / 2


def _vectors(sentences: Sequence[str]) -> Vector:
    """Unit vectors, centred on the mean of the training corpus."""
    vectors = encode(sentences) - heads().centre
    units: Vector = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units
