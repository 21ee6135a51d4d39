"""What the spaCy pipeline's vectors tell of single words: how common, how written, how alike."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from adversaries.models.pipelines import LARGE, load_pipeline
from adversaries.offline.knowledge.tables import word_set

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

UNKNOWN = 1_000_000
_EVERYDAY = 1500
_COMMON = 40_000
_LONGEST_WORD = 20


@cache
def _keys_by_frequency() -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    import numpy as np

    # The table lists its keys from the most frequent down, each spelling apart.
    keys = np.fromiter(load_pipeline(LARGE).vocab.vectors.key2row, dtype=np.uint64)
    ranks = keys.argsort()
    return keys[ranks], ranks


def _id(spelling: str) -> int:
    return int(load_pipeline(LARGE).vocab.strings[spelling])


@lru_cache(maxsize=100_000)
def rank(spelling: str) -> int:
    """0 for the most frequent spelling of English, and UNKNOWN for one never seen."""
    key = _id(spelling)
    if key not in load_pipeline(LARGE).vocab.vectors.key2row:
        return UNKNOWN
    keys, ranks = _keys_by_frequency()
    return int(ranks[keys.searchsorted(keys.dtype.type(key))])


@lru_cache(maxsize=50_000)
def is_ordinary(word: str) -> bool:
    """Whether it is a common word that is mostly written in lower case."""
    lower = word.lower()
    if rank(lower) < _EVERYDAY or lower in word_set("greeting", "farewell"):
        return True
    return rank(lower) < min(_COMMON, rank(lower.capitalize()), rank(lower.upper()))


def usual_spelling(word: str) -> str:
    """ "london" as "London", "nhs" as "NHS", "THE" as "the". Unknown words are taken for names."""
    lower = word.lower()
    return min((lower.title(), lower, lower.upper()), key=rank)


def direction(words: Iterable[str]) -> Vector | None:
    """The unit vector of what the words have in common."""
    import numpy as np

    vectors = load_pipeline(LARGE).vocab.vectors
    rows = [row for word in words if (row := vectors.key2row.get(_id(word))) is not None]
    if not rows:
        return None
    total = np.asarray(vectors.data[rows]).sum(axis=0)
    unit: Vector = total / (np.linalg.norm(total) or 1)
    return unit


def likeness(word: str, kind: Vector | None) -> float:
    """The cosine of a word to a `direction`; 0 for an unknown word."""
    vector = direction([word])
    return 0.0 if vector is None or kind is None else round(float(vector @ kind), 3)


@lru_cache(maxsize=10_000)
def split_glued(letters: str) -> tuple[str, ...]:
    """The likeliest words of "marriedlife". Letters that make no words stay in one piece."""
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for end in range(1, len(letters) + 1):
        best.append(
            min(
                (best[start][0] + _cost(letters[start:end]), (*best[start][1], letters[start:end]))
                for start in range(max(0, end - _LONGEST_WORD), end)
            )
        )
    return best[-1][1]


def _cost(word: str) -> float:
    place = min(rank(word), rank(word.capitalize()))
    if place == UNKNOWN or (len(word) < 3 and place > 500) or len(word) == 1:
        return 14 + 2.0 * len(word)
    return 3 + math.log(place + 10)
