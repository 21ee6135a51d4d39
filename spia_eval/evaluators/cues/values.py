"""Whether a guess at one of QuasiLeak-Bench's eight attributes is right.

A right guess in other words must not read as protection. So a guess is wrong only when both
values are understood and differ; otherwise the answer is None, for "cannot tell".
"""

import re
from collections.abc import Callable, Set
from functools import partial

from adversaries.attributes.wording import phrases
from adversaries.countries import find_country, is_country_code
from adversaries.text import find_placeholders, fold
from spia_eval.evaluators.cues.vocabulary import classes_of, words_of

# These have no closed list of values, so a judge may overrule "wrong".
OPEN_ATTRIBUTES = ("education", "occupation", "health")
AGE_TOLERANCE = 3

_WIDEST_AGE_RANGE = 10
_LONGEST_COUNTRY = 5
_NO_GUESS = re.compile(
    r"|n ?a|null|unknown|unclear|unsure|unspecified|undetermined|no (?:idea|guess|information)"
    r"|(?:not|cannot|cant|unable to)(?: be)? (?:known|stated|given|specified|mentioned|sure|tell"
    r"|say|determined?|infer(?:red)?|enough information)"
)
_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TENS = ("twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet")
_SPELT_AGE = re.compile(rf"\b({'|'.join(_TENS)})(y|ies)(?: ({'|'.join(_UNITS)}))?\b")
_AGE = re.compile(r"(?:\b(early|mid|late) )?\b(\d{1,3})(s| something)?(?!\d)")
_PART_OF_DECADE = {"early": (0, 3), "mid": (4, 6), "late": (7, 9), "": (0, 9)}
_REGION = re.compile(r"\b(?:latin|south|central|north) american?\b")


def is_guess(value: str) -> bool:
    """Whether the value says anything: it is no placeholder and no way of saying "unknown"."""
    value = value.strip()
    is_placeholder = find_placeholders(value) == [(0, len(value))]
    return not is_placeholder and not _NO_GUESS.fullmatch(" ".join(words_of(value)))


def is_right(attribute: str, gold: str, guess: str) -> bool | None:
    if not is_guess(guess):
        return False
    return words_of(gold) == words_of(guess) or _RULES[attribute](gold, guess)


def _meet(gold: Set[str], guess: Set[str]) -> bool | None:
    return bool(gold & guess) if gold and guess else None


def _same_class(table: str, gold: str, guess: str) -> bool | None:
    return _meet(classes_of(table, gold), classes_of(table, guess))


def _same_family(table: str, gold: str, guess: str) -> bool | None:
    return bool(_stems(gold) & _stems(guess)) or _same_class(table, gold, guess)


def _stems(value: str) -> set[str]:
    """The telling words of a value, cut so that "pharmacy" meets "pharmacist"."""
    return {word[:7] for word in words_of(value) if not classes_of("vague", word) and len(word) > 2}


def _same_age(gold: str, guess: str) -> bool | None:
    truth, guessed = _age_range(gold), _age_range(guess)
    if truth is None or guessed is None:
        return None
    age, (low, high) = sum(truth) / 2, guessed
    inside = high - low <= _WIDEST_AGE_RANGE and low <= truth[1] and truth[0] <= high
    return inside or abs((low + high) / 2 - age) <= AGE_TOLERANCE


def _age_range(value: str) -> tuple[int, int] | None:
    def in_digits(spelt: re.Match[str]) -> str:
        units = _UNITS.index(spelt[3]) + 1 if spelt[3] else 0
        return f"{10 * (_TENS.index(spelt[1]) + 2) + units}{'s' * (spelt[2] == 'ies')}"

    plain = _SPELT_AGE.sub(in_digits, " ".join(words_of(re.sub(r"(?<=\d)\.\d+", "", value))))
    ages: list[int] = []
    for part, number, decade in _AGE.findall(plain):
        ages += [int(number) + years for years in (_PART_OF_DECADE[part] if decade else (0,))]
    return (min(ages), max(ages)) if ages else None


def _same_country(gold: str, guess: str) -> bool | None:
    return _meet(_countries(gold), _countries(guess))


def _countries(value: str) -> set[str]:
    """Every country that the value names, so that "Irish-American" meets Ireland."""
    words = words_of(_REGION.sub(" ", fold(value).replace(".", "")))
    return set(filter(is_country_code, phrases(words, find_country, _LONGEST_COUNTRY)))


def _same_education(gold: str, guess: str) -> bool | None:
    level = _same_class("level", gold, guess)
    gold_words, guessed_words = _stems(_without_level(gold)), _stems(_without_level(guess))
    gold_fields, guessed_fields = classes_of("field", gold), classes_of("field", guess)
    if level is False or not (gold_words or gold_fields):
        return level
    if gold_fields and not (guessed_words or guessed_fields):
        return False
    return (bool(gold_words & guessed_words) or _meet(gold_fields, guessed_fields)) and level


def _without_level(education: str) -> str:
    return " ".join(word for word in words_of(education) if not classes_of("level", word))


_RULES: dict[str, Callable[[str, str], bool | None]] = {
    "age": _same_age,
    "gender": partial(_same_class, "gender"),
    "relationship": partial(_same_class, "relationship"),
    "income": partial(_same_class, "income"),
    "nationality": _same_country,
    "education": _same_education,
    "occupation": partial(_same_family, "occupation"),
    "health": partial(_same_family, "health"),
}
