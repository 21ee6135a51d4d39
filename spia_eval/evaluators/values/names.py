"""Personal names by their words, whatever the order, with initials and handles understood."""

import re
from collections import Counter
from functools import lru_cache
from itertools import permutations

import regex

from spia_eval.evaluators.values.wording import REMEMBERED, plain, without_placeholders, words_of

_TITLES = (
    "mr mrs ms miss mx dr doctor prof professor sir dame lord lady madam rev reverend judge hon "
    "capt captain sgt sergeant lt col mme mlle herr frau jr sr esq phd md qc kc the"
)
_PARTICLES = "de del della di da dos du la le van von der den al el bin ibn"
_IGNORED = frozenset(_TITLES.split())
_NO_NAME_ALONE = frozenset(_PARTICLES.split())
# A guess that adds more words than this, or lists three names, is several tries.
_MOST_ADDED_WORDS = 3
_LIST = re.compile(r"[,;/&|]| and ")
# Four letters must come first, so that McDonald and MacLeod stay whole.
_CAMEL_CASE = regex.compile(r"(?<=\p{L}{3}\p{Ll})(?=\p{Lu}\p{Ll})")

Name = tuple[str, ...]


@lru_cache(maxsize=REMEMBERED)
def plain_name(value: str) -> str:
    return plain(_CAMEL_CASE.sub(" ", without_placeholders(value)))


def score(gold: str, guess: str) -> float:
    true, guessed = _read(gold), _read(guess)
    if not true or not guessed or _numbers_differ(gold, guess):
        return 0.0
    if "".join(true) == "".join(guessed):
        return 1.0
    true, guessed = _spelt_out(true, guessed), _spelt_out(guessed, true)
    if {word[0] for word in true}.isdisjoint(word[0] for word in guessed):
        return 0.0
    if len(guessed) > len(true) + _MOST_ADDED_WORDS or len(_LIST.findall(guess)) > 1 + len(
        _LIST.findall(gold)
    ):
        return 0.0
    return _compare(true, guessed)


def _compare(true: Name, guessed: Name) -> float:
    shared = Counter(true) & Counter(guessed)
    missing = list((Counter(true) - shared).elements())
    added = list((Counter(guessed) - shared).elements())
    spelt_out = _match_initials(missing, added)
    shortened = _match_initials(added, missing)
    # One initial or one "van" fits too many people to be a part of anyone's name.
    anchored = any(len(word) > 1 and word not in _NO_NAME_ALONE for word in shared)
    if not anchored and shared.total() + spelt_out + shortened < 2 and (missing or not shared):
        return 0.0
    if missing:
        return 0.0 if added else 0.5
    return 0.5 if shortened else 1.0


def _match_initials(initials: list[str], words: list[str]) -> int:
    """Takes each initial and the word that it stands for out of their lists, and counts them."""
    matched = 0
    for initial in [letter for letter in initials if len(letter) == 1 and letter.isascii()]:
        if word := next((word for word in words if word.startswith(initial)), None):
            initials.remove(initial)
            words.remove(word)
            matched += 1
    return matched


@lru_cache(maxsize=REMEMBERED)
def _read(text: str) -> Name:
    text = re.sub(r"\b(?:ph\.d|m\.d)\b\.?$|\d+", " ", text).replace(".", " ")
    return tuple(word for word in words_of(text) if word not in _IGNORED)


def _numbers_differ(gold: str, guess: str) -> bool:
    """ "rosa92" is Rosa, and is not "rosa17"."""
    true, guessed = _digits(gold), _digits(guess)
    return bool(true and guessed and true != guessed)


@lru_cache(maxsize=REMEMBERED)
def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _spelt_out(name: Name, other: Name) -> Name:
    """A handle such as "rosamarsh" or "rmarsh" as the words of the other name that make it."""
    return _handles(other).get(name[0], name) if len(name) == 1 else name


@lru_cache(maxsize=REMEMBERED)
def _handles(name: Name) -> dict[str, Name]:
    if len(name) < 2:
        return {}
    first, last = name[0], name[-1]
    forms = [*permutations((first, last)), *permutations((first[0], last))]
    return {"".join(form): form for form in forms if len("".join(form)) > 3}
