"""The trained weights: for each tag, whether a sentence reveals it, and with which value."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from adversaries.attributes import SENSITIVE
from adversaries.models.encoder import encode
from adversaries.offline.hints.features import Vector, grams, meaning
from adversaries.offline.hints.terms import DECOY, Term, Terms, words_of

WEIGHTS = "weights.npz"
# These tags have hundreds of values, so a column is the cosine to a value's prototype. The number
# is how fast the log odds grow with the cosine.
BY_LIKENESS = {"OCCUPATION": 18, "LOCATION": 25}
# The cosine at which a value is as likely as none, without the encoder and with it.
_EVEN_LIKENESS = (0.42, 0.36)
# A likeness is multiplied by the chance that the sentence tells of anyone, to this power.
_TRUST = 0.25
# Evidence is raised to this power, so that one clear hint outweighs many faint ones.
_SHARPNESS = {"SEX": 2.25, "JURISDICTION": 2.5}
_USUAL_SHARPNESS = 1.5


class Job(NamedTuple):
    """What is usual in an occupation."""

    education: str
    income: str
    # Empty unless most who do it are of one sex.
    sex: str
    # From 1 to 10: how often a writer has it.
    commonness: int
    field: str


class Layer:
    """A linear map from vectors and word grams to logits. Most grams touch few of them."""

    def __init__(self, arrays: Mapping[str, np.ndarray], name: str) -> None:
        self._dense = arrays[f"{name}_dense"].astype(np.float32) * arrays[f"{name}_scale"]
        self._bias = arrays[f"{name}_bias"]
        self._starts = arrays[f"{name}_starts"].astype(np.intp)
        self._columns = arrays[f"{name}_columns"].astype(np.intp)
        self._weights = arrays[f"{name}_weights"].astype(np.float64)

    def logits(self, vector: Vector, rows: list[int], gram_weight: float) -> Vector:
        starts, ends = self._starts[rows], self._starts[1:][rows]
        lengths = ends - starts
        at = np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
        sparse = np.bincount(self._columns[at], self._weights[at], len(self._bias))
        logits: Vector = vector @ self._dense + self._bias + sparse * gram_weight
        return logits.astype(np.float32)


@dataclass(frozen=True, slots=True)
class SentenceScores:
    """On one sentence."""

    # By tag: the chance that it reveals the tag.
    reveals: Vector
    # By column: the chance of the value, if it does.
    values: Vector
    # By column: how much it speaks for the value, from 0 to 1.
    evidence: Vector
    terms: tuple[Term, ...]
    # By sensitive tag: 1 if the sentence is confirmed to give someone's value, 2 if beyond doubt.
    confirmed: Mapping[str, int]


class Heads:
    """A layer's logits come in three blocks: whether a sentence touches each tag, whether it tells
    of someone for each tag, and one column for each value of each tag."""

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
        sharpness = [_SHARPNESS.get(tag, _USUAL_SHARPNESS) for tag in self.tags]
        self._sharpness = np.array(sharpness, np.float32).repeat(self.sizes)
        self.centre: Vector = arrays["centre"]
        self._terms = Terms(Term(tuple(words.split()), *rest) for words, *rest in about["terms"])
        self._rows = {gram: row for row, gram in enumerate(about["grams"])}
        # Without the encoder, and with it.
        names = ("words", "encoded")
        self._layers = [Layer(arrays, name) for name in names]
        self._confirmers = [Layer(arrays, f"confirm_{name}") for name in names]
        self._thresholds = [arrays[f"confirm_{name}_thresholds"] for name in names]
        # A promising sentence is judged again at once, with the encoder.
        self._features = lru_cache(maxsize=1)(self._features_of)

    def judge(self, sentence: str, *, encoded: bool) -> SentenceScores:
        vector, rows, weight, terms = self._features(sentence)
        if encoded:
            vector = np.concatenate([vector, encode([sentence])[0] - self.centre])
        logits = self._layers[encoded].logits(vector, rows, weight)
        sure = 1 / (1 + np.exp(-self._confirmers[encoded].logits(vector, rows, weight)))
        levels = self._thresholds[encoded].searchsorted(sure[:-1] * sure[-1]).tolist()
        hints = tuple(term for term in terms if term.value != DECOY)
        decoyed = {term.tag for term in terms} - {term.tag for term in hints}
        chances = self._chances(logits, decoyed, encoded=encoded)
        return SentenceScores(*chances, hints, dict(zip(SENSITIVE, levels, strict=True)))

    def _features_of(self, sentence: str) -> tuple[Vector, list[int], float, list[Term]]:
        words = words_of(sentence)
        terms = list(self._terms.find(words))
        found = grams(words, terms)
        rows = [self._rows[gram] for gram in found if gram in self._rows]
        return meaning(words), rows, gram_weight(len(found)), [term for _, term in terms]

    def _chances(
        self, logits: Vector, decoyed: set[str], *, encoded: bool
    ) -> tuple[Vector, Vector, Vector]:
        first = 2 * len(self.tags)
        for tag, steepness in BY_LIKENESS.items():
            cosines = logits[first:][self.spans[tag]]
            cosines[:] = steepness * (cosines - _EVEN_LIKENESS[encoded])
        odds = np.exp(logits.clip(-30, 30))
        chances = odds[:first] / (1 + odds[:first])
        reveals = chances[: len(self.tags)] * chances[len(self.tags) :]
        for tag in decoyed:
            reveals[self.tags[tag]] /= 4
        totals = np.add.reduceat(odds[first:], self._firsts)
        values = odds[first:] / totals.repeat(self.sizes)
        evidence = (reveals.repeat(self.sizes) * values) ** self._sharpness
        for tag in BY_LIKENESS:
            at, span = self.tags[tag], self.spans[tag]
            reveals[at] = totals[at] / (1 + totals[at]) * reveals[at] ** _TRUST
            evidence[span] = reveals[at] * values[span]
        return reveals, values, evidence


def gram_weight(count: int) -> float:
    """A long sentence's grams count for less each, or its length alone would convince."""
    return float(1.5 * max(count, 20) ** -0.5)


@cache
def heads() -> Heads:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file:
        return Heads(dict(np.load(file, allow_pickle=False)))


# An original and its outputs share most sentences.
@lru_cache(maxsize=5000)
def judge(sentence: str, *, encoded: bool) -> SentenceScores:
    return heads().judge(sentence, encoded=encoded)
