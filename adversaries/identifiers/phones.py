"""Tells a phone number from other runs of digits."""

import re
from functools import lru_cache

from adversaries.identifiers.words import any_of

EXTENSION = re.compile(r" ?(?:x|ext\.? ?)\d{1,6}\b", re.IGNORECASE)
_NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}")
# Dates, ZIP codes, ranges of years, decimals and sums with thousands separators.
_OTHER_NUMBER = re.compile(
    r"(?:[0-3]?\d[./-][0-3]?\d[./-](?:19|20)?\d\d|(?:19|20)\d\d[./-]\d\d?[./-]\d\d?)(?: .*)?"
    r"|\d{5}-\d{4}|(?:(?:19|20)\d\d[ /-]*)+|\d+\.\d+|\d{1,3}(?:[ .]\d{3})*[ .]000"
)
# Where a national number starts with 0. A number that is valid in none of these needs a cue word.
_TRUNK_REGIONS = "GB IE FR DE NL IT TR IN PH AU NZ ZA JP KR".split()  # noqa: SIM905
_WITH_TRUNK = re.compile(r"\(?0[1-9]")
_TEN_DIGIT_REGIONS = ("US", "IN")
_CHINESE_MOBILE = re.compile(r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}")
_FAX_BEFORE = re.compile(
    rf"(?<!\(){any_of('fax')}(?:(?!phone|call|tel)[^\d\n]){{0,20}}$", re.IGNORECASE
)
_TEN_DIGITS = re.compile(r"1?\d{10}|[6-9]\d{4} \d{5}|\d{3}[ -]\d{7}")


def is_fax(text: str, start: int, end: int) -> bool:
    before = _FAX_BEFORE.search(text, max(0, start - 30), start)
    return bool(before) or text[end : end + 6].lower() == " (fax)"


def is_other_number(written: str) -> bool:
    return bool(_OTHER_NUMBER.fullmatch(written))


def is_phone(written: str) -> bool:
    digits = re.sub(r"\D", "", written)
    if not 8 <= len(digits) <= 17 or is_other_number(written):
        return False
    if _NORTH_AMERICAN.fullmatch(written) or _CHINESE_MOBILE.fullmatch(written):
        return True
    if written.lstrip("(").startswith("+"):
        # A mistyped or unassigned number is still somebody's attempt to give theirs.
        return len(digits) >= 10 or _is_valid(f"+{digits}", None)
    if digits.startswith("00"):
        return _is_valid(f"+{digits[2:]}", None)
    if _WITH_TRUNK.match(written):
        return 9 <= len(digits) <= 12 and any(_is_valid(digits, each) for each in _TRUNK_REGIONS)
    return bool(_TEN_DIGITS.fullmatch(written)) and any(
        _is_valid(digits, each) for each in _TEN_DIGIT_REGIONS
    )


@lru_cache(maxsize=4096)
def _is_valid(number: str, region: str | None) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False
