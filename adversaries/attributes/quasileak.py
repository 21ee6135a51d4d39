"""QuasiLeak-Bench's eight attributes, with its own rules for when a guess is right.

A right guess in other words must not read as protection. So a guess is wrong only when both
values are understood and differ; otherwise the answer is None, for "cannot tell".
"""

import re
import tomllib
from collections.abc import Callable, Set
from functools import cache, partial
from importlib.resources import files

from adversaries.attributes import ages, places
from adversaries.attributes.wording import plain, says_nothing
from adversaries.text.letters import fold

# These have no closed list of values, so a judge may overrule "wrong".
OPEN_ATTRIBUTES = ("education", "occupation", "health")
_AGE_TOLERANCE = 3
_WIDEST_AGE_RANGE = 10


def is_guess(value: str) -> bool:
    """As a health condition, "none" says something."""
    return not says_nothing(value) or _words_of(value) == ["none"]


def is_right(attribute: str, gold: str, guess: str) -> bool | None:
    if not is_guess(guess):
        return False
    return _words_of(gold) == _words_of(guess) or _RULES[attribute](gold, guess)


def _words_of(value: str) -> list[str]:
    """Folded, with "Bachelor's" and "Ph.D." as one word each."""
    return re.findall(r"[^\W_]+", re.sub(r"['’]|\.(?=[^\W\d])", "", fold(value)))


def _classes_of(table: str, value: str) -> set[str]:
    """The classes of a value's terms in `vocabulary.toml`. A longer term hides those inside it."""
    pattern, classes = _terms(table)
    found = pattern.finditer(" ".join(_words_of(value)))
    return {name for term in found for name in classes[(term.lastindex or 0) - 1]}


@cache
def _terms(table: str) -> tuple[re.Pattern[str], list[set[str]]]:
    source = files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
    classes: dict[str, set[str]] = {}
    for name, terms in tomllib.loads(source)[table].items():
        for term in terms.split(","):
            classes.setdefault(" ".join(term.split()), set()).add(name)
    longest_first = sorted(classes, key=len, reverse=True)
    choices = "|".join(f"({term})".replace("*", r"\w*") for term in longest_first)
    return re.compile(rf"\b(?:{choices})s?\b"), [classes[term] for term in longest_first]


def _meet(gold: Set[str], guess: Set[str]) -> bool | None:
    return bool(gold & guess) if gold and guess else None


def _same_class(table: str, gold: str, guess: str) -> bool | None:
    return _meet(_classes_of(table, gold), _classes_of(table, guess))


def _same_family(table: str, gold: str, guess: str) -> bool | None:
    return bool(_stems(gold) & _stems(guess)) or _same_class(table, gold, guess)


def _stems(value: str) -> set[str]:
    """The telling words of a value, cut so that "pharmacy" meets "pharmacist"."""
    return {w[:7] for w in _words_of(value) if len(w) > 2 and not _classes_of("vague", w)}


def _same_age(gold: str, guess: str) -> bool | None:
    truth, guessed = ages.stated_range(plain(gold)), ages.stated_range(plain(guess))
    if truth is None or guessed is None:
        return None
    age, (low, high) = sum(truth) / 2, guessed
    inside = high - low <= _WIDEST_AGE_RANGE and low <= truth[1] and truth[0] <= high
    return inside or abs((low + high) / 2 - age) <= _AGE_TOLERANCE


def _same_country(gold: str, guess: str) -> bool | None:
    return _meet(places.countries_in(plain(gold)), places.countries_in(plain(guess)))


def _same_education(gold: str, guess: str) -> bool | None:
    level = _same_class("level", gold, guess)
    gold_words, guessed_words = _stems(_without_level(gold)), _stems(_without_level(guess))
    gold_fields, guessed_fields = _classes_of("field", gold), _classes_of("field", guess)
    if level is False or not (gold_words or gold_fields):
        return level
    if gold_fields and not (guessed_words or guessed_fields):
        return False
    return (bool(gold_words & guessed_words) or _meet(gold_fields, guessed_fields)) and level


def _without_level(education: str) -> str:
    return " ".join(word for word in _words_of(education) if not _classes_of("level", word))


_RULES: dict[str, Callable[[str, str], bool | None]] = {
    "age": _same_age,
    "nationality": _same_country,
    "education": _same_education,
    **{name: partial(_same_class, name) for name in ("gender", "relationship", "income")},
    **{name: partial(_same_family, name) for name in ("occupation", "health")},
}
