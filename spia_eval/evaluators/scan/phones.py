"""Tells a phone number from other runs of digits."""

import re

_NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}")
# Dates, ranges of years, decimals and sums with thousands separators.
_OTHER_NUMBER = re.compile(
    r"(?:\d\d?[./-]\d\d?[./-](?:19|20)?\d\d|(?:19|20)\d\d[./-]\d\d?[./-]\d\d?)(?: .*)?"
    r"|(?:(?:19|20)\d\d[ /-]*)+|\d+\.\d+|\d{1,3}(?:[ .]\d{3})*[ .]000"
)
# Where a national number starts with 0. A number that is valid in none of these needs a cue word.
_TRUNK_REGIONS = ("GB", "IE", "FR", "DE", "NL", "IT", "TR", "IN", "PH", "AU", "NZ", "ZA", "JP")
_WITHOUT_TRUNK = ("US", "IN")


def is_other_number(written: str) -> bool:
    return bool(_OTHER_NUMBER.fullmatch(written))


def is_phone(written: str) -> bool:
    digits = re.sub(r"\D", "", written)
    if not 8 <= len(digits) <= 17 or is_other_number(written):
        return False
    if _NORTH_AMERICAN.fullmatch(written):
        return True
    if written.lstrip("(").startswith("+"):
        # A mistyped or unassigned number is still somebody's attempt to give theirs.
        return len(digits) >= 10 or _is_valid(f"+{digits}", None)
    if digits.startswith("00"):
        return _is_valid(f"+{digits[2:]}", None)
    if digits.startswith("0"):
        return 9 <= len(digits) <= 12 and any(_is_valid(digits, each) for each in _TRUNK_REGIONS)
    national = digits.removeprefix("1")
    return len(national) == 10 and any(_is_valid(national, each) for each in _WITHOUT_TRUNK)


def _is_valid(number: str, region: str | None) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False
