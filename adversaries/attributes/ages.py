"""Ages in everyday wordings: "late twenties", "30 to 35", "born in 1980"."""

import re
from collections.abc import Mapping
from functools import lru_cache

from adversaries.attributes.paper import AgeRange, ages_agree
from adversaries.attributes.wording import REMEMBERED

# SPIA's ages are as of 1 September of this year.
THIS_YEAR = 2025
# Where "over 80" is taken to end.
_OLDEST = 100

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twent thirt fort fift sixt sevent eight ninet"
_SMALL_NUMBERS = {word: number for number, word in enumerate(_SMALL.split())}
_TENS_NUMBERS = {stem: 10 * number for number, stem in enumerate(_TENS.split(), 2)}
_STEMS, _UNITS = "|".join(_TENS_NUMBERS), "|".join(_SMALL.split()[1:10])
# A pattern without groups, for finding an age in running text.
NUMBER = rf"[0-9]{{1,3}}|(?:{_STEMS})y(?:-(?:{_UNITS}))?|{'|'.join(_SMALL_NUMBERS)}"
_SPELT = re.compile(
    rf"\b(?:({_STEMS})(?:(ies)|y(?:[ -]?({_UNITS}))?)"
    rf"|({'|'.join(_SMALL_NUMBERS)}))(?=\b|ish|something)"
)

# As SPIA's strict rule reads them, and as the years that they span.
_PARTS_OF_DECADE = {"early": (1,), "mid": (5,), "middle": (5,), "late": (8,)}
_SPANS_OF_DECADE = {"early": (0, 3), "mid": (4, 6), "middle": (4, 6), "late": (7, 9)}
_PARTS_OF_TEENS = {"early": 14, "mid": 16, "middle": 16, "late": 18}
_PART = "early|middle|mid|late"
_QUANTITY = re.compile(
    rf"(?P<parts>(?:(?:{_PART})(?:[ /-]|to|or)*){{0,3}})"
    r"(?:(?P<teens>\bteens\b)|(?<!\d)(?P<number>\d{1,4}(?:\.\d+)?)(?!\d)"
    r"(?:(?P<decade>(?<=0)(?:'?s\b|[ -]?something))|[ -]?(?P<unit>month|week|day))?)"
)
_PER_YEAR = {None: 1, "month": 12, "week": 52, "day": 365}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DAY_AND_MONTH = re.compile(
    rf"\b(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}),? (?=\d{{4}})"
    r"|\b\d\d?[./-]\d\d?[./-](?=\d{4})|(?<=\d{4})[./-]\d\d?[./-]\d\d?\b"
)
_HUNDRED = re.compile(r"\b(?:a|1) hundred(?: (?:and )?(\d\d?))?")
_NOT_AN_AGE = re.compile(
    r"\bas (?:of|at) [a-z ]*\d{4}|\bfor \d+ years|\b\d+ (?:years ago|child|kid|son|daughter)"
)
_AT_LEAST = re.compile(r"\b(?:over|above|older|more than|at least|upwards|plus)\b|\d\+(?![/-])|>")
_AT_MOST = re.compile(r"\b(?:under|below|younger|less than|at most|up to)\b|<")
_NEARLY = re.compile(r"\b(?:just|slightly|a (?:little|bit)) (?:over|under|above|below)\b")
_GIVE_OR_TAKE = re.compile(r"(\d{1,3}) ?(?:±|\+/?-) ?(\d\d?)\b")

_STAGES_OF_LIFE: dict[str, AgeRange] = {
    "newborn|infant|baby": (0, 1),
    "toddler": (1, 3),
    "teen|teenager?|teenaged|adolescent": (13, 19),
    "(?<!adult )child|kid": (0, 12),
    "minor": (0, 17),
    "young adult": (18, 30),
    "middle[ -]aged?": (40, 65),
    "elderly|senior citizen|pensioner": (65, 90),
}


def score(gold: str, guess: str) -> float:
    true, guessed = read_age(gold), read_age(guess)
    if true is None or guessed is None or not ages_agree(_narrowed(true), _narrowed(guessed)):
        return 0.0
    width = guessed[1] - guessed[0]
    if width <= max(10, true[1] - true[0]):
        return 1.0
    return 0.5 if width <= 25 else 0.0


def stated_range(text: str) -> AgeRange | None:
    """The lowest and highest age that lower-case text gives as a number or a decade."""
    stated = [number for number in _numbers(text, _SPANS_OF_DECADE) if number < 150]
    return (min(stated), max(stated)) if stated else None


def _narrowed(age: AgeRange) -> float | AgeRange:
    low, high = age
    return (low + high) / 2 if high - low <= 2 else age


@lru_cache(maxsize=REMEMBERED)
def read_age(text: str) -> AgeRange | None:
    """The range that covers every age in the text, so that a list of ages is one wide guess."""
    if margin := _GIVE_OR_TAKE.search(text):
        return int(margin[1]) - int(margin[2]), int(margin[1]) + int(margin[2])
    numbers = _numbers(text, _PARTS_OF_DECADE)
    if stated := [number for number in numbers if number < 150]:
        return _opened(min(stated), max(stated), _NEARLY.sub("", text))
    if years := [number for number in numbers if THIS_YEAR - 150 < number <= THIS_YEAR]:
        if re.search(r"\b(?:before|after)\b", text):
            return None
        return max(0, THIS_YEAR - max(years) - 1), THIS_YEAR - min(years)
    stages = (age for words, age in _STAGES_OF_LIFE.items() if re.search(rf"\b(?:{words})\b", text))
    return next(stages, None)


def in_digits(text: str) -> str:
    return _HUNDRED.sub(lambda rest: str(100 + int(rest[1] or 0)), _SPELT.sub(_digits, text))


def _numbers(text: str, decade: Mapping[str, tuple[int, ...]]) -> list[float]:
    text = _NOT_AN_AGE.sub("", _DAY_AND_MONTH.sub("", in_digits(text)))
    return [number for match in _QUANTITY.finditer(text) for number in _bounds(match, decade)]


def _digits(match: re.Match[str]) -> str:
    tens, plural, unit, small = match.groups()
    number = _TENS_NUMBERS.get(tens, 0) + _SMALL_NUMBERS.get(unit or small, 0)
    return f"{number}s" if plural else str(number)


def _bounds(quantity: re.Match[str], decade: Mapping[str, tuple[int, ...]]) -> list[float]:
    parts = re.findall(_PART, quantity["parts"])
    if quantity["teens"]:
        return [_PARTS_OF_TEENS[part] for part in parts] or [13, 19]
    number = float(quantity["number"])
    if quantity["decade"]:
        return [number + years for part in parts for years in decade[part]] or [number, number + 9]
    return [number / _PER_YEAR[quantity["unit"]]]


def _opened(low: float, high: float, text: str) -> AgeRange:
    """Wordings such as "over 40" and "under 18" say much less than their number does."""
    at_least, at_most = _AT_LEAST.search(text), _AT_MOST.search(text)
    if at_least and not at_most:
        return low, max(_OLDEST, high)
    if at_most and not at_least:
        return 0, high
    return low, high
