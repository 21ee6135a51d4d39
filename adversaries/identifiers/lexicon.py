"""What a word is, from a list that `training/scan_lexicon.py` builds, and the scan's cue words."""

import gzip
from enum import Enum, auto
from functools import cache
from importlib.resources import files

from adversaries.text import fold

FILE = "lexicon.txt.gz"
ENDING_SIZES = (5, 4, 3)


class Class(Enum):
    WORD = auto()
    RARE_WORD = auto()
    # Such as Mark and Hope; Baker and Young.
    WORD_OR_GIVEN = auto()
    WORD_OR_SURNAME = auto()
    GIVEN = auto()
    SURNAME = auto()
    # In no list of names, but used as names are.
    LIKELY_NAME = auto()
    TOWN_OR_NAME = auto()
    TOWN = auto()
    # A country, state, brand, drug, feast or abbreviation.
    THING = auto()
    UNKNOWN = auto()
    # Last letters, written as "-ova", that nearly only names have, or nearly only other words.
    NAME_ENDING = auto()
    WORD_ENDING = auto()


def class_of(key: str) -> Class:
    return _classes().get(key, Class.UNKNOWN)


def ends_like(key: str) -> Class:
    """What the longest telling ending says of a word that is not in the list."""
    endings = (class_of(f"-{key[-size:]}") for size in ENDING_SIZES if len(key) > size + 1)
    return next((each for each in endings if each is not Class.UNKNOWN), Class.UNKNOWN)


@cache
def cues(*names: str) -> frozenset[str]:
    """The words of those lists of `data/cues.txt`, folded."""
    return frozenset(word for name in names for word in _lists()[name])


def cue_list(name: str) -> list[str]:
    return _lists()[name]


@cache
def _classes() -> dict[str, Class]:
    classes: dict[str, Class] = {}
    for line in gzip.decompress(_data(FILE)).decode().splitlines():
        name, _, words = line.partition(":")
        classes.update(dict.fromkeys(words.split(","), Class[name]))
    return classes


@cache
def _lists() -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for line in _data("cues.txt").decode().splitlines():
        if line.startswith("["):
            words = lists.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("# "):
            words += [fold(word).replace("_", " ") for word in line.split()]
    return lists


def _data(name: str) -> bytes:
    return files(__package__).joinpath("data", name).read_bytes()
