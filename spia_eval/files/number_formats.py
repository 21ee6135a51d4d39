"""A worksheet's cell as Excel shows it, where its format adds to what it says: 48213 as 0048213.

Formats that only round or group a number are ignored, since they would lose digits.
"""

import datetime
import operator
import re
from decimal import Decimal
from functools import lru_cache

# A literal in quotes or after a backslash, a bracket, padding, a run of a date's code, or a mark.
_TOKEN = re.compile(r'"[^"]*"|\\.|\[[^]]*\]|[_*].|(?i:y+|m+|d+)|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=?|>=?|=)(\d+)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_DIGITS = ("0", "#", "?")
_DATE_CODES = {
    **{"yyyy": "{0.year:04}", "yy": "{0:%y}", "dd": "{0:%d}", "d": "{0.day}"},
    **{"mmmm": "{0:%B}", "mmm": "{0:%b}", "mm": "{0:%m}", "m": "{0.month}"},
    **{"dddd": "{0:%A}", "ddd": "{0:%a}"},
}
# openpyxl's name for the short date of whichever country the reader is in.
_LOCAL_DATE = "mm-dd-yy"


def as_shown(value: object, number_format: str) -> str:
    if isinstance(value, datetime.datetime):
        return _date(value, number_format)
    if isinstance(value, float) and value.is_integer():
        value = int(Decimal(repr(value)))
    return _digits(value, number_format) if type(value) is int and value >= 0 else str(value)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    return "" if token[0] in "[_*" else token.strip('"') if token[0] == '"' else token[-1]


def _applies(section: list[str], number: int) -> bool:
    conditions = filter(None, map(_CONDITION.fullmatch, section))
    return all(_COMPARE[found[1]](number, int(found[2])) for found in conditions)


def _digits(number: int, number_format: str) -> str:
    tokens = next((each for each in _sections(number_format) if _applies(each, number)), [])
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places or not {".", ",", "%", "E", "?"}.isdisjoint(tokens):
        return str(number)
    shown, digits = list(map(_literal, tokens)), str(number)
    for index in reversed(places):
        taken = digits if index == places[0] else digits[-1:]
        shown[index] = taken or ("0" if tokens[index] == "0" else "")
        digits = digits[:-1]
    return "".join(shown).strip()


def _date(value: datetime.datetime, number_format: str) -> str:
    tokens = _sections(number_format)[0]
    codes = {token[0].lower() for token in tokens}
    is_whole = codes >= set("dmy") and "h" not in codes and value.time() == datetime.time()
    if not is_whole or number_format == _LOCAL_DATE:
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "".join(
        _DATE_CODES[token.lower()].format(value)
        if token.lower() in _DATE_CODES
        else _literal(token)
        for token in tokens
    )
