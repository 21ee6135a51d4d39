"""What the heads see of a sentence. Training and reading share it, so they cannot drift apart."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from adversaries.lexicon.countries import find_country
from adversaries.offline.hints.terms import DECOY, Term
from adversaries.offline.knowledge.vocabulary import direction, rank, usual_spelling

Vector = NDArray[np.float32]

WORD_WIDTH = 300
_STEM = 6
# A word of this rank by frequency counts half as much as a rare one.
_HALF_WEIGHT_RANK = 1500
_ALIKE = {
    **dict.fromkeys(("i", "im", "ive", "id", "we", "he", "she", "hes", "shes", "me"), "<who>"),
    **dict.fromkeys(("my", "our", "his", "her"), "<whose>"),
    **dict.fromkeys(("not", "never", "no", "dont", "isnt", "wasnt", "didnt", "havent"), "<not>"),
}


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
def _weighted(word: str) -> Vector | float:
    spelling = usual_spelling(word)
    vector = direction([spelling])
    place = rank(spelling)
    return 0.0 if vector is None else vector * np.float32(place / (place + _HALF_WEIGHT_RANK))
