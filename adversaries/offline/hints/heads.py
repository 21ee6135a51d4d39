"""Scores a sentence for each tag and value: by the trained weights, or by a user's examples.

Training shares what the heads see of a sentence, so the two cannot drift apart.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from adversaries.attributes import SENSITIVE, ValueExample
from adversaries.lexicon.places import find_country
from adversaries.models.encoder import encode
from adversaries.offline.knowledge.words import Vector, direction, key_of, rank, usual_spelling

# The value of a term that only looks like a hint: "credit union".
DECOY = "none"
_WORD = re.compile(r"[^\W_]+|[$£€₹¥?]")

WORD_WIDTH = 300
_STEM = 6
# A word of this rank by frequency counts half as much as a rare one.
_HALF_WEIGHT_RANK = 1500
_ALIKE = {
    **dict.fromkeys(("i", "im", "ive", "id", "we", "he", "she", "hes", "shes", "me"), "<who>"),
    **dict.fromkeys(("my", "our", "his", "her"), "<whose>"),
    **dict.fromkeys(("not", "never", "no", "dont", "doesnt", "didnt"), "<not>"),
    **dict.fromkeys(("isnt", "arent", "wasnt", "hasnt", "havent"), "<not>"),
}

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


def words_of(text: str) -> list[str]:
    """In lower case, without accents or apostrophes, and with no plural "s"."""
    words = _WORD.findall(key_of(text).replace("'", ""))
    return [word[:-1] if len(word) > 4 and word[-1] == "s" != word[-2] else word for word in words]


class Term(NamedTuple):
    """Words that point to a value on their own: "scalpel", "Oktoberfest", "insulin"."""

    words: tuple[str, ...]
    tag: str
    value: str
    # From 0 to 1: how seldom it means anything else.
    weight: float


class Terms:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._by_words: defaultdict[tuple[str, ...], list[Term]] = defaultdict(list)
        # By their first word.
        self._longest: dict[str, int] = {}
        for term in sorted(terms, key=lambda term: len(term.words)):
            self._by_words[term.words].append(term)
            self._longest[term.words[0]] = len(term.words)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, Term]]:
        """Each term with its start. Within a tag, "New Mexico" hides "Mexico"."""
        taken: dict[str, tuple[int, int]] = {}
        for start, word in enumerate(words):
            for end in range(min(len(words), start + self._longest.get(word, 0)), start, -1):
                for term in self._by_words.get(tuple(words[start:end]), ()):
                    last = taken.get(term.tag, (0, 0))
                    if start >= last[1] or (start, end) == last:
                        taken[term.tag] = start, end
                        yield start, term


def grams(words: Sequence[str], terms: Sequence[tuple[int, Term]]) -> list[str]:
    """Words, stems and pairs; and again with kinds for words, so that "my asthma" teaches
    "her lupus"."""
    kinds = [_kind(word) for word in words]
    found = [*words, *(f"{word[:_STEM]}~" for word in words if len(word) >= _STEM), *kinds]
    found += [f"{one} {two}" for line in (words, kinds) for one, two in pairwise(["^", *line])]
    for start, term in terms:
        tag, end = "<decoy>" if term.value == DECOY else f"<{term.tag}>", start + len(term.words)
        found += [tag, f"{tag} {' '.join(kinds[end : end + 1])}"]
        found += [f"{' '.join(kinds[max(0, start - size) : start])} {tag}" for size in (1, 2)]
        found += [f"{kind} .. {tag}" for kind in kinds[max(0, start - 5) : start] if kind[0] == "<"]
    return list(dict.fromkeys(found))


def meaning(words: Sequence[str]) -> Vector:
    """The unit mean of the words' vectors, in which rare words weigh most."""
    total = np.zeros(WORD_WIDTH, np.float32)
    for word in words:
        total += _weighted(word)
    return total / (np.linalg.norm(total) or np.float32(1))


@lru_cache(maxsize=30_000)
def _kind(word: str) -> str:
    if word[0].isdigit():
        return "<number>"
    return _ALIKE.get(word) or ("<country>" if len(word) > 3 and find_country(word) else word)


@lru_cache(maxsize=30_000)
def _weighted(word: str) -> Vector:
    place = rank(spelling := usual_spelling(word))
    return direction([spelling]) * np.float32(place / (place + _HALF_WEIGHT_RANK))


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
        grams = np.array(rows, np.intp)
        ends = self._starts[grams + 1]
        lengths = ends - self._starts[grams]
        at = np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
        sparse = np.bincount(self._columns[at], self._weights[at], len(self._bias))
        logits: Vector = vector @ self._dense + self._bias + sparse * gram_weight
        return logits.astype(np.float32)


class Heads:
    """A layer's logits come in three blocks: whether a sentence touches each tag, whether it tells
    of someone for each tag, and one column for each value of each tag."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        about = json.loads(arrays["about"].tobytes())
        self.values: dict[str, list[str]] = about["values"]
        self.jobs = {title: Job(*usual) for title, usual in about["jobs"].items()}
        self.tags = {tag: index for index, tag in enumerate(self.values)}
        self.sizes = [len(values) for values in self.values.values()]
        self.firsts = np.cumsum([0, *self.sizes[:-1]])
        self.spans = {
            tag: slice(first, first + size)
            for tag, first, size in zip(self.tags, self.firsts.tolist(), self.sizes, strict=True)
        }
        pairs = ((tag, value) for tag, values in self.values.items() for value in values)
        self.columns = {pair: column for column, pair in enumerate(pairs)}
        sharpness = [_SHARPNESS.get(tag, _USUAL_SHARPNESS) for tag in self.tags]
        self.sharpness = np.array(sharpness, np.float32).repeat(self.sizes)
        self.centre: Vector = arrays["centre"]
        self.terms = Terms(Term(tuple(words.split()), *rest) for words, *rest in about["terms"])
        self.rows = {gram: row for row, gram in enumerate(about["grams"])}
        # Without the encoder, and with it.
        names = ("words", "encoded")
        self.layers = [Layer(arrays, name) for name in names]
        self.confirmers = [Layer(arrays, f"confirm_{name}") for name in names]
        self.thresholds = [arrays[f"confirm_{name}_thresholds"] for name in names]


class SentenceScores:
    """`reveals` has the chance that the sentence reveals each tag. For each column, `values` has
    the chance of that value if it does, and `evidence` how much it speaks for it, from 0 to 1."""

    def __init__(self, sentence: str, *, encoded: bool) -> None:
        model = heads()
        vector, rows, weight, terms = _features(sentence)
        if encoded:
            vector = np.concatenate([vector, encode([sentence])[0] - model.centre])
        self._encoded, self._features = encoded, (vector, rows, weight)
        self.terms = [term for term in terms if term.value != DECOY]
        logits, count = model.layers[encoded].logits(*self._features), len(model.tags)
        for tag, steepness in BY_LIKENESS.items():
            cosines = logits[2 * count :][model.spans[tag]]
            cosines[:] = steepness * (cosines - _EVEN_LIKENESS[encoded])
        odds = np.exp(logits.clip(-30, 30))
        chances, of_values = odds[: 2 * count] / (1 + odds[: 2 * count]), odds[2 * count :]
        self.reveals = reveals = chances[:count] * chances[count:]
        for tag in {term.tag for term in terms} - {term.tag for term in self.terms}:
            reveals[model.tags[tag]] /= 4
        totals = np.add.reduceat(of_values, model.firsts)
        self.values = of_values / totals.repeat(model.sizes)
        self.evidence = (reveals.repeat(model.sizes) * self.values) ** model.sharpness
        for tag in BY_LIKENESS:
            at, span = model.tags[tag], model.spans[tag]
            reveals[at] = totals[at] / (1 + totals[at]) * reveals[at] ** _TRUST
            self.evidence[span] = reveals[at] * self.values[span]

    @cached_property
    def confirmed(self) -> dict[str, int]:
        """By sensitive tag: 1 if it is confirmed to give someone's value, 2 if beyond doubt."""
        sure = 1 / (1 + np.exp(-heads().confirmers[self._encoded].logits(*self._features)))
        levels = heads().thresholds[self._encoded].searchsorted(sure[:-1] * sure[-1])
        return dict(zip(SENSITIVE, levels.tolist(), strict=True))


# A promising sentence is judged again at once, with the encoder.
@lru_cache(maxsize=1)
def _features(sentence: str) -> tuple[Vector, list[int], float, list[Term]]:
    words, known = words_of(sentence), heads().rows
    terms = list(heads().terms.find(words))
    found = grams(words, terms)
    rows = [row for row in map(known.get, found) if row is not None]
    return meaning(words), rows, gram_weight(len(found)), [term for _, term in terms]


def gram_weight(count: int) -> float:
    """A long sentence's grams count for less each, or its length alone would convince."""
    return float(1.5 * max(count, 20) ** -0.5)


@cache
def heads() -> Heads:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file:
        return Heads(dict(np.load(file, allow_pickle=False)))


# An original and its outputs share most sentences.
judge = lru_cache(maxsize=5000)(SentenceScores)


def nearest_value(sentence: str, examples: tuple[ValueExample, ...]) -> tuple[str, float]:
    """The value of a user's attribute whose examples lie nearest, and how near, from 0 to 1.

    An empty value stands for texts that reveal nothing.
    """
    vector = _vectors([sentence])[0]
    near = {value: _likeness(vector, each) for value, each in _by_value(examples).items()}
    value = max(near, key=near.__getitem__)
    return value, near[value] if value else 0.0


@lru_cache(maxsize=64)
def _by_value(examples: tuple[ValueExample, ...]) -> dict[str, Vector]:
    values = dict.fromkeys(value for _, value in examples)
    return {value: _vectors([text for text, of in examples if of == value]) for value in values}


def _likeness(vector: Vector, examples: Vector) -> float:
    """The mean of the cosines to the nearest example and to the examples' centroid."""
    common = examples.sum(axis=0)
    return float((examples @ vector).max() + common @ vector / np.linalg.norm(common)) / 2


def _vectors(sentences: Sequence[str]) -> Vector:
    """Unit vectors, centred on the mean of the training corpus."""
    vectors = encode(sentences) - heads().centre
    units: Vector = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units
