"""What a word is, and the lists of `data/words.txt`."""

import re
from functools import cache
from importlib.resources import files

import regex

from adversaries.identifiers.tokens import WORD_START, vocabulary
from adversaries.lexicon.names import name_use
from adversaries.text.letters import UNSPACED_SCRIPTS, fold

_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]"
WORD = regex.compile(
    rf"\d+(?:[A-Za-z]{{1,2}}(?![A-Za-z]))?|(?:[OoDd]')?{_LETTER}+(?:(?<=[Nn])'[Tt])?"
    rf"|[{UNSPACED_SCRIPTS}]",
    regex.V1,
)
# By how much, in log probability, an everyday word may be more frequent with a capital.
_CAPITAL_MARGIN = 1.0


def compact(written: str) -> str:
    return "".join(filter(str.isalnum, written)).upper()


def is_ordinary_word(word: str) -> bool:
    """Whether it is an everyday word in some language, as "hope" is and "ruiz" is not."""
    word = word.lower()
    endings = (each for each in WORD_LISTS["inflection"] if len(word) > len(each) + 3)
    return any(map(_is_usually_lower_case, {word, *map(word.removesuffix, endings)}))


def is_given_name(word: str) -> bool:
    use = name_use(word)
    return bool(use.male or use.female) or word.lower() in word_list("short_name")


def _is_usually_lower_case(word: str) -> bool:
    lower, title = (vocabulary().get(WORD_START + each) for each in (word, word.title()))
    return lower is not None and (title is None or lower[1] > title[1] - _CAPITAL_MARGIN)


@cache
def word_list(*names: str) -> frozenset[str]:
    """The words of those lists, folded."""
    return frozenset(word for name in names for word in WORD_LISTS[name])


def any_of(*names: str) -> str:
    """A regular expression for the words of those lists."""
    words = sorted(word_list(*names), key=lambda word: (-len(word), word))
    return "(?:{})".format("|".join(re.escape(word).replace(r"\ ", "[ _'-]?") for word in words))


def _read_lists() -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for line in files(__package__).joinpath("data", "words.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            words = lists.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("# "):
            words += [fold(word).replace("_", " ") for word in line.split()]
    return lists


WORD_LISTS = _read_lists()
