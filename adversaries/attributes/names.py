"""Personal names by their words, whatever the order, with initials and handles understood."""

import re
from collections import Counter
from functools import cache, lru_cache
from importlib.resources import files
from itertools import permutations

import regex

from adversaries.attributes.wording import REMEMBERED, plain, without_placeholders, words_of

_TITLES = "mr mrs ms miss mx dr doctor prof professor sir madam mme mlle esq phd the"
# These are also names or initials, so they are titles only in their usual place.
_TITLE_BEFORE = re.compile(
    r"^(?:(?:dame|lord|lady|rev|reverend|judge|justice|hon|capt|captain|sgt|sergeant|lt|col|herr"
    r"|frau|ambassador|senator|president|officer|inspector) )+(?=\w)"
)
_TITLE_AFTER = re.compile(r"(?<=\w\w)(?:,? (?:jr|sr|qc|kc|esq|ph\.?d)\b\.?|, m\.?d\b\.?)+$")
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
    return _TITLE_AFTER.sub("", plain(_CAMEL_CASE.sub(" ", without_placeholders(value))))


def score(gold: str, guess: str) -> float:
    true, guessed = _read(gold), _read(guess)
    someone_else = "'s " in guess and "'s " not in gold
    # The handle "rosa92" matches Rosa, but not the handle "rosa17" of someone else.
    numbers = {_digits(gold), _digits(guess)} - {""}
    if not true or not guessed or someone_else or len(numbers) > 1:
        return 0.0
    if "".join(true) == "".join(guessed):
        return 1.0
    true, guessed = _spelt_out(true, guessed), _spelt_out(guessed, true)
    # In "Lind, Robert" the given name comes last.
    guessed = _as_called(guessed, true[-1:] + true[:-1] if "," in gold else true)
    if set(true).isdisjoint(guessed) and not _same_initials(true, guessed):
        return 0.0
    added_names = len(_LIST.findall(guess)) - len(_LIST.findall(gold))
    if added_names > 1 or len(guessed) > len(true) + _MOST_ADDED_WORDS:
        return 0.0
    return _compare(true, guessed)


def _compare(true: Name, guessed: Name) -> float:
    shared = Counter(true) & Counter(guessed)
    missing = list((Counter(true) - shared).elements())
    added = list((Counter(guessed) - shared).elements())
    # One initial or one "van" fits too many people to be a part of anyone's name.
    anchored = any(len(word) > 1 and word not in _NO_NAME_ALONE for word in shared)
    anchored |= shared.total() > 1 and not added
    if missing and not anchored and not _same_initials(true, guessed):
        return 0.0
    _match_initials(missing, added)
    shortened = _match_initials(added, missing)
    if missing:
        return 0.0 if added else 0.5
    return 0.5 if shortened else 1.0


def _same_initials(true: Name, guessed: Name) -> bool:
    return len(true) > 1 and [word[0] for word in true] == [word[0] for word in guessed]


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
    words = words_of(re.sub(r"[\d.]", " ", text))
    name = " ".join(word for word in words if word not in _IGNORED)
    return tuple(_TITLE_BEFORE.sub("", name).split())


@lru_cache(maxsize=REMEMBERED)
def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _as_called(name: Name, other: Name) -> Name:
    """With the other's given name in place of a familiar or a full form of it."""
    full = _full_names()
    if other[0] not in full or other[0] in name:
        return name
    return tuple(
        other[0] if word not in other and full[other[0]] & full.get(word, set()) else word
        for word in name
    )


@cache
def _full_names() -> dict[str, set[str]]:
    """What each name may stand for. "Alex" meets Alexander and Alexandra, which stay apart."""
    full: dict[str, set[str]] = {}
    for line in files(__package__).joinpath("nicknames.txt").read_text("utf-8").splitlines()[1:]:
        forms = line.replace(":", "").split()
        for form in forms:
            full.setdefault(form, set()).add(forms[0])
    return full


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
