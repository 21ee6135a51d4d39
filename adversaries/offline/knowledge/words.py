"""What is known of single words: by the lists in `data/`, and by the spaCy pipeline's vectors."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adversaries.models.pipelines import LARGE, load_pipeline
from adversaries.text.letters import fold

_CELL_BORDER = re.compile(r" \|(?= |$)")

Vector = NDArray[np.float32]

UNKNOWN = 1_000_000
# Words this frequent, such as "best" and "old", are seldom meant as names.
EVERYDAY = 1500
_COMMON = 40_000
_LONGEST_WORD = 20


@lru_cache(maxsize=50_000)
def key_of(text: str) -> str:
    """The spelling under which words and names are looked up."""
    return fold(text).replace("’", "'")


def rows(table: str) -> Iterator[list[str]]:
    """Cells stand between " | ", and their items between commas."""
    file = files("adversaries.offline.knowledge").joinpath("data", f"{table}.txt")
    for line in file.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield [cell.strip() for cell in _CELL_BORDER.split(line)]


def items(cell: str) -> list[str]:
    return cell.split(", ") if cell else []


@cache
def word_list(name: str) -> tuple[str, ...]:
    """A list of `words.txt`, in its order."""
    return tuple(word for row in rows("words") if row[0] == name for word in items(row[1]))


@cache
def word_set(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in word_list(name))


@cache
def meanings(table: str) -> dict[str, str]:
    """For a table whose rows start with a meaning and its cues: the meaning of each cue."""
    return {key_of(cue): row[0] for row in rows(table) for cue in items(row[1])}


@cache
def _vectors() -> Any:
    return load_pipeline(LARGE).vocab.vectors


@cache
def _keys_by_frequency() -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    # The table lists its keys from the most frequent down, each spelling apart.
    keys = np.fromiter(_vectors().key2row, dtype=np.uint64)
    ranks = keys.argsort()
    return keys[ranks], ranks


@lru_cache(maxsize=100_000)
def rank(spelling: str) -> int:
    """0 for the most frequent spelling of English, and UNKNOWN for one never seen."""
    key = _vectors().strings[spelling]
    if key not in _vectors().key2row:
        return UNKNOWN
    keys, ranks = _keys_by_frequency()
    return int(ranks[keys.searchsorted(keys.dtype.type(key))])


@lru_cache(maxsize=50_000)
def is_ordinary(word: str) -> bool:
    """Whether it is a common word that is mostly written in lower case."""
    lower = word.lower()
    if rank(lower) < EVERYDAY or lower in word_set("greeting", "farewell"):
        return True
    return rank(lower) < min(_COMMON, rank(lower.capitalize()), rank(lower.upper()))


def usual_spelling(word: str) -> str:
    """ "london" as "London", "nhs" as "NHS", "THE" as "the". Unknown words are taken for names."""
    lower = word.lower()
    return min((lower.title(), lower, lower.upper()), key=rank)


def direction(words: Iterable[str]) -> Vector:
    """The unit vector of what the words have in common, or zeros if none is known."""
    table = _vectors()
    rows = [row for word in words if (row := table.key2row.get(table.strings[word])) is not None]
    total = table.data[rows].sum(axis=0)
    unit: Vector = total / (np.linalg.norm(total) or 1)
    return unit


def likeness(word: str, kind: Vector) -> float:
    """The cosine of a word to a `direction`; 0 for an unknown word."""
    return round(float(direction([word]) @ kind), 3)


@lru_cache(maxsize=10_000)
def split_glued(letters: str) -> tuple[str, ...]:
    """The likeliest words of "marriedlife". Letters that make no words stay in one piece."""
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for end in range(1, len(letters) + 1):
        lasts = ((best[at], letters[at:end]) for at in range(max(0, end - _LONGEST_WORD), end))
        best.append(min((cost + _cost(last), (*words, last)) for (cost, words), last in lasts))
    return best[-1][1]


def _cost(word: str) -> float:
    place = min(rank(word), rank(word.capitalize()))
    if place == UNKNOWN or (len(word) < 3 and place > 500) or len(word) == 1:
        return 14 + 2.0 * len(word)
    return 3 + math.log(place + 10)
