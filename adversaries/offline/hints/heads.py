"""The trained weights: for each tag, whether a sentence reveals it, and with which value."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from adversaries.models.encoder import encode
from adversaries.offline.hints.features import Vector, grams, meaning
from adversaries.offline.hints.terms import Term, Terms, words_of

WEIGHTS = "weights.npz"


class Job(NamedTuple):
    """What is usual in an occupation."""

    education: str
    income: str
    field: str


class Layer:
    """A linear map from vectors and word grams to logits. Most grams touch few of them."""

    def __init__(self, arrays: Mapping[str, np.ndarray], name: str) -> None:
        self._dense = arrays[f"{name}_dense"].astype(np.float32) * arrays[f"{name}_scale"]
        self._bias = arrays[f"{name}_bias"]
        self._starts = arrays[f"{name}_starts"].tolist()
        self._columns = arrays[f"{name}_columns"].astype(np.intp)
        self._weights = arrays[f"{name}_weights"].astype(np.float64)

    def logits(self, vector: Vector, rows: Sequence[int], gram_weight: float) -> Vector:
        at = [at for row in rows for at in range(self._starts[row], self._starts[row + 1])]
        sparse = np.bincount(self._columns[at], self._weights[at], len(self._bias))
        logits: Vector = vector @ self._dense + self._bias + sparse * gram_weight
        return logits.astype(np.float32)


@dataclass(frozen=True, slots=True)
class Verdict:
    """On one sentence."""

    # By tag: the chance that it reveals the tag.
    reveals: Vector
    # By column: the chance of the value, if it does.
    values: Vector
    terms: tuple[Term, ...]


class Heads:
    """The logits say for each tag whether a sentence touches it; then for each whether it tells of
    someone; and then for each value of each tag, which is a column, whether it is that one."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        about = json.loads(arrays["about"].tobytes())
        self.values: dict[str, list[str]] = about["values"]
        self.jobs = {title: Job(*usual) for title, usual in about["jobs"].items()}
        self.tags = {tag: index for index, tag in enumerate(self.values)}
        self.sizes = [len(values) for values in self.values.values()]
        self._firsts = np.cumsum([0, *self.sizes[:-1]])
        self.spans = {
            tag: slice(first, first + size)
            for tag, first, size in zip(self.tags, self._firsts.tolist(), self.sizes, strict=True)
        }
        pairs = ((tag, value) for tag, values in self.values.items() for value in values)
        self.columns = {pair: column for column, pair in enumerate(pairs)}
        self.centre: Vector = arrays["centre"]
        self._terms = Terms(Term(tuple(words.split()), *rest) for words, *rest in about["terms"])
        self._rows = {gram: row for row, gram in enumerate(about["grams"])}
        self._layers = {False: Layer(arrays, "words"), True: Layer(arrays, "encoded")}

    def judge(self, sentence: str, *, encoded: bool) -> Verdict:
        words = words_of(sentence)
        terms = list(self._terms.find(words))
        found = grams(words, terms)
        vector = meaning(words)
        if encoded:
            vector = np.concatenate([vector, encode([sentence])[0] - self.centre])
        rows = [self._rows[gram] for gram in found if gram in self._rows]
        logits = self._layers[encoded].logits(vector, rows, gram_weight(len(found)))
        odds = np.exp(logits.clip(-30, 30))
        on_topic, personal, values = np.split(odds, [len(self.tags), 2 * len(self.tags)])
        values /= np.add.reduceat(values, self._firsts).repeat(self.sizes)
        reveals = on_topic / (1 + on_topic) * personal / (1 + personal)
        return Verdict(reveals, values, tuple(term for _, term in terms))


def gram_weight(count: int) -> float:
    """A long sentence's grams count for less each, or its length alone would convince."""
    return float(1.5 * max(count, 20) ** -0.5)


@cache
def heads() -> Heads:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file:
        return Heads(dict(np.load(file, allow_pickle=False)))


# An original and its outputs share most sentences.
@lru_cache(maxsize=10_000)
def judge(sentence: str, *, encoded: bool) -> Verdict:
    return heads().judge(sentence, encoded=encoded)
