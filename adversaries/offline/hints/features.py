"""What the heads see of a sentence. Training and reading share it, so they cannot drift apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from adversaries.lexicon.countries import find_country
from adversaries.offline.knowledge.tables import key_of
from adversaries.offline.knowledge.vocabulary import Vector, direction, rank, usual_spelling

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
    **dict.fromkeys(("not", "never", "no", "dont", "isnt", "wasnt", "didnt", "havent"), "<not>"),
}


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
