"""How near sentences, and words in their context, are in meaning, by the sentence encoder."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from adversaries.models.encoder import token_vectors
from adversaries.text.spans import Span

Vectors = NDArray[np.float32]

# The cosine that a sentence loses by standing at the other end of its text.
_DISTANCE_COST = 0.1


class Passages:
    """Some sentences of one text."""

    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self._text, self.spans = text, spans
        self._places = np.array([self._place(each) for each in spans])

    def nearest(
        self, others: "Passages", sentence: Span, most: int = 2, margin: float = 0.1
    ) -> list[Span]:
        """The best match for one of the others, then those that are within `margin` of it."""
        distances = abs(self._places - others._place(sentence))
        scores = self._vectors @ others._vector(sentence) - _DISTANCE_COST * distances
        best = np.argsort(-scores, kind="stable")[:most]
        return [self.spans[at] for at in best if scores[at] >= scores[best[0]] - margin]

    @cached_property
    def _vectors(self) -> Vectors:
        return np.array([self._vector(each) for each in self.spans])

    def _vector(self, sentence: Span) -> Vectors:
        return _unit(_encoded(self._text[slice(*sentence)])[1].mean(axis=0))

    def _place(self, sentence: Span) -> float:
        return sum(sentence) / 2 / len(self._text)


def word_similarities(sentence: str, words: Sequence[Span], others: Sequence[str]) -> list[float]:
    """For each of these words of the sentence, its cosine with the nearest word of the others."""
    places, vectors = _encoded(sentence)
    theirs = np.concatenate([_encoded(other)[1] for other in others])
    nearest = (_unit(vectors) @ _unit(theirs).T).max(axis=1)
    pieces = (nearest[(places[:, 0] < end) & (places[:, 1] > start)] for start, end in words)
    return [float(each.mean()) if len(each) else 0.0 for each in pieces]


# About 40 MB, which holds the sentences of any but a very long document.
@lru_cache(maxsize=1000)
def _encoded(sentence: str) -> tuple[NDArray[np.int64], Vectors]:
    places, vectors = token_vectors(sentence)
    return np.array(places), vectors


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
