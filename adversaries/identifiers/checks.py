"""Tells phone numbers and national identity numbers from other runs of digits."""

import re
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module

from adversaries.identifiers.words import any_of, compact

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

_DAY = r"(?:0[1-9]|[12]\d|3[01])"
_MONTH_DAY = rf"(?:0[1-9]|1[0-2]){_DAY}"
_LETTER_OR_DIGIT = r"[\dLMNP-V]"

# For each country: layouts, each with the python-stdnum module that validates it, if any.
LAYOUTS: dict[str, dict[str, str | None]] = {
    "US": {r"(?!000)\d{3}(?:-\d\d-| \d\d |\.\d\d\.)\d{4}|[A-Z]\d{8}": None},
    "UK": {
        r"(?i:[A-CEGHJ-PR-TW-Z]{2}\d{6}[A-D])": None,
        r"(?i:[A-Z]{2}[ -]\d\d[ -]?\d\d[ -]?\d\d[ -][A-D])": None,
        r"[4-7]\d\d \d{3} \d{4}": "gb.nhs",
    },
    "Argentina": {r"2[0347]-\d{8}-\d": "ar.cuit"},
    "Belgium": {r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d|\d{6}[ -]?\d{3}[ -]?\d\d": "be.ssn"},
    "Brazil": {r"\d{3}\.?\d{3}\.?\d{3}-?\d\d": "br.cpf"},
    "Canada": {r"[1-79]\d\d[ -]\d{3}[ -](?!000)\d{3}(?![ -]\d)": "luhn"},
    "Chile": {r"\d\d?\.?\d{3}\.?\d{3}-[\dKk]": "cl.rut"},
    "China": {
        rf"[1-9]\d{{5}} ?(?:19|20)\d\d{_MONTH_DAY} ?\d{{3}}[\dXx]": "iso7064.mod_11_2",
        # The first generation has no century and no check digit.
        rf"[1-6][1-7]\d{{4}}[2-9]\d{_MONTH_DAY}\d{{3}}": None,
    },
    "Czechia": {r"\d\d[0-35-8]\d[0-3]\d/\d{3,4}": "cz.rc"},
    "Denmark": {r"[0-3]\d[01]\d{3}-\d{4}": "dk.cpr"},
    "Estonia": {rf"[1-6]\d\d{_MONTH_DAY}\d{{4}}": "ee.ik"},
    "Finland": {rf"{_DAY}[01]\d{{3}}[-+A-FU-Y]\d{{3}}[0-9A-Y]": None},
    "France": {
        r"[1-478](?:[ .]?\d\d){2}[ .]?(?:\d\d|2[AB])(?:[ .]?\d{3}){2}[ .]?\d\d": "fr.nir",
        # Without its key.
        r"[12] \d\d [01]\d (?:\d\d|2[AB]) \d{3} \d{3}(?! \d)": None,
    },
    "Germany": {r"[1-9]\d ?\d{3} ?\d{3} ?\d{3}": "de.idnr"},
    "India": {
        r"(?<!\d[ -])[2-9]\d{3}[ -]?\d{4}[ -]?\d{4}(?![ -]\d{4})": "in_.aadhaar",
        r"[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]": None,
    },
    "Ireland": {r"\d{7}[A-W][ABHTWX]?": "ie.pps"},
    "Italy": {
        rf"(?i:[A-Z]{{3}} ?[A-Z]{{3}} ?{_LETTER_OR_DIGIT}{{2}}[A-EHLMPRST]{_LETTER_OR_DIGIT}{{2}}"
        rf" ?[A-Z]{_LETTER_OR_DIGIT}{{3}}[A-Z])": "it.codicefiscale",
        r"(?i:[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z])": None,
    },
    "Mexico": {rf"[A-Z]{{4}}\d\d{_MONTH_DAY}[HMX][A-Z]{{5}}[A-Z\d]\d": None},
    "Netherlands": {r"\d{4}\.\d\d\.\d{3}": "nl.bsn"},
    "Norway": {r"[0-7]\d[0-5]\d{3} ?\d{5}": "no.fodselsnummer"},
    "Poland": {r"\d{11}": "pl.pesel"},
    "Romania": {rf"[1-9]\d\d{_MONTH_DAY}\d{{6}}": "ro.cnp"},
    "Singapore": {r"[STFGM]\d{7}[A-Z]": None},
    "South Africa": {rf"\d\d{_MONTH_DAY} ?\d{{4}} ?[012][89] ?\d": "luhn"},
    "South Korea": {rf"\d\d{_MONTH_DAY}-[1-8]\d{{6}}": None},
    "Spain": {
        r"(?i:[XYZ][ -]?\d\.?\d{3}\.?\d{3}[ -]?[A-Z])": "es.nie",
        r"(?i:(?:[KLM]-?\d|\d\d)\.?\d{3}\.?\d{3}-?[A-Z])|\d\d\.?\d{3}\.?\d{3} [A-Z]": "es.nif",
    },
    "Sweden": {
        rf"(?:19|20)\d\d{_MONTH_DAY}[-+]?\d{{4}}": "se.personnummer",
        # A coordination number has 60 added to its day.
        r"\d\d(?:0[1-9]|1[0-2])[0-36-9]\d[-+]\d{4}": "luhn",
    },
    "Switzerland": {r"756\.?\d{4}\.?\d{4}\.?\d\d": "ch.ssn"},
    "Thailand": {r"\d[ -]\d{4}[ -]\d{5}[ -]\d\d[ -]\d": "th.pin"},
    "Türkiye": {r"[1-9]\d{10}": "tr.tckimlik"},
}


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


def valid_by(module: str | None, **options: bool) -> Callable[[str], bool]:
    """A check by a module of python-stdnum, which is imported on first use."""

    def is_valid(written: str) -> bool:
        return bool(import_module(f"stdnum.{module}").is_valid(compact(written), **options))

    return is_valid if module else bool
