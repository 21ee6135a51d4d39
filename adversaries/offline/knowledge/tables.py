"""Reads the word lists in `data/`: cells between " | ", and items between commas."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

from adversaries.text import fold

_CELL_BORDER = re.compile(r" \|(?= |$)")


@lru_cache(maxsize=50_000)
def key_of(text: str) -> str:
    """The spelling under which words and names are looked up."""
    return fold(text).replace("’", "'")


def rows(table: str) -> Iterator[list[str]]:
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
