"""Dates finer than a year, and ages over 89."""

import re

from adversaries.identifiers.claims import Claims
from adversaries.identifiers.words import WORD_LISTS, any_of, word_list

_MONTHS = {name: at % 12 + 1 for at, name in enumerate(WORD_LISTS["month"])} | {"sept": 9}
_YEAR = r"(?:1[89]|20)\d\d"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_START, _END = r"(?<![\dA-Za-z$£€])(?<!\d[./,-])", r"(?![\d%]|[./-]\d)"
_NUMERIC = re.compile(
    rf"{_START}(?=\d)(?:{_YEAR}(?P<a>[./-]){_MONTH}(?P=a){_DAY}"
    rf"|(?:{_DAY}(?P<b>\|| ?[/.-] ?){_MONTH}(?P=b)|{_MONTH}(?P<c>[./-]){_DAY}(?P=c)){_YEAR}"
    rf"|(?:{_DAY}/{_MONTH}|{_MONTH}/{_DAY})/\d\d|(?=\d\d.\d\d)(?:{_DAY}\.{_MONTH}\.|{_DAY}-{_DAY}-)\d\d"
    rf"|(?:{_YEAR} ?(?:年|년) ?)?{_MONTH} ?(?:月|월)(?: ?{_DAY} ?(?:日|号|일))?"
    # These are also fractions, scores and other numbers.
    rf"|(?P<doubtful>{_MONTH}/{_DAY}|{_DAY}/{_MONTH}|{_MONTH}[/-]{_YEAR}|{_YEAR}-(?:0\d|1[0-2])"
    rf"|{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}|{_DAY} {_DAY} {_YEAR}|{_DAY}-{_DAY}-\d\d"
    rf"|{_DAY}\.{_MONTH}\.\d\d)){_END}"
)
_BARE_DIGITS = re.compile(
    rf"(?=\d){_START}(?:[0-3]\d[0-3]\d(?:19|20)?\d\d|{_YEAR}[01]\d[0-3]\d"
    rf"|{_DAY}[ .-]{_DAY}[ .-](?:19|20)?\d\d){_END}(?! \d)"
)
_ASKS_FOR_BIRTH = re.compile(
    any_of("birth") + r"[^\d\n]{0,30}(?:\n(?:[^\n:]{1,20}: )?[^\d\n]{0,16})?$",
    re.IGNORECASE,
)
_FEAST = re.compile(rf"\b{any_of('feast')}(?: day| eve| sunday)?,? (?:of )?{_YEAR}\b", re.I)
_ORDINALS = (
    r"(?:twenty|thirty)[ -](?:first|second|third|[a-z]{3,5}th)|first|second|third|[a-z]{3,9}th"
)
_DAY_BEFORE = re.compile(
    rf"(?:{_START}{_DAY}(?:st|nd|rd|th|er|\.|o)?(?: of | de | day of |[ /-])?"
    rf"|\b(?:(?:{_ORDINALS}) of|{any_of('first_day')}|{_YEAR}) )$",
    re.IGNORECASE,
)
_AFTER_MONTH = re.compile(
    rf"(?:\.?(?: the | |-)?(?:(?P<day>{_DAY})(?:st|nd|rd|th)?(?![\w%]|[:.,]\d\d?\d?\b)"
    rf"|(?:{_ORDINALS})(?=,? \d{{4}}|[.,]|$)))?"
    rf"(?P<year>\.?(?:,? |[/-]| of | del? )?{_YEAR}(?!\d)|(?: '|-)\d\d(?!\d))?",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"[^\W\d_]+")
_OVER_89 = re.compile(
    r"(?=[19ano])(?:(?<![\w$£€.,/])(?:9\d|1[01]\d)(?![\d%+]|[.,/]\d)"
    r"|\b(?:ninety|(?:one|a) hundred(?: and(?= ))?)"
    r"(?:[ -](?:one|two|three|four|five|six|seven|eight|nine|ten))?\b)",
    re.IGNORECASE,
)
_SAYS_AGE = re.compile(rf"[ -]?{any_of('years_old')}(?![A-Za-z])", re.IGNORECASE)
_AGE_FOLLOWS = re.compile(
    rf"\b(?:{any_of('age')}|how old[^\n?]{{0,30}}\?\s*(?:\w+:)?[a-z' ]{{0,12}}"
    rf"|(?P<bare>{any_of('somebody_is')}|{any_of('relative')} (?:is|was|will be)))"
    r"(?: is| now| just| almost| nearly)?[ :=\"]{1,4}$",
    re.IGNORECASE,
)
# Safe Harbor lets all such ages stand as one group.
_AND_OVER = re.compile(rf" ?(?:\+|(?:{any_of('years')} )?{any_of('and_over')})", re.IGNORECASE)
_SET_OFF = re.compile(r", ,| \(\)")
_NEXT_WORD = re.compile(r" ?([^\W\d_]+|°)")


def find_birth_dates(claims: Claims) -> None:
    """Typed as bare digits, one looks like any other number."""
    for match in _BARE_DIGITS.finditer(claims.text):
        if _ASKS_FOR_BIRTH.search(claims.text, max(0, match.start() - 90), match.start()):
            claims.claim(*match.span(), "date")


def find_dates(claims: Claims) -> None:
    text = claims.text
    for match in _NUMERIC.finditer(claims.latin):
        before = _words_before(text, match.start(), 3)
        if match["doubtful"]:
            dated = not word_list("date", "life_event").isdisjoint(before[-2:])
            if not dated or _is_measure(text, match.end()) or match[0] in ("24/7", "1/2"):
                continue
        if word_list("version").isdisjoint(before[-1:]):
            claims.claim(*match.span(), "date")
    for match in _LETTERS.finditer(text):
        if match[0].lower() in _MONTHS:
            _claim_month(claims, *match.span())
    for match in _FEAST.finditer(text):
        claims.claim(*match.span(), "date")
    for match in _OVER_89.finditer(text):
        if _is_age(text, *match.span()):
            claims.claim(*match.span(), "age_over_89")


def may_be_old_age(text: str, start: int, end: int) -> bool:
    """Of a span that the tagger took for one. It is poor at comparing numbers."""
    digits = re.search(r"\d+", text[start:end])
    if digits is None:
        return bool(re.search(any_of("ninety_or_more"), text[start:end].lower()))
    after = start + digits.end()
    is_other = _AND_OVER.match(text, after) or _counts_no_years(text, after)
    return 90 <= int(digits[0][:4]) < 120 and not is_other


def is_date(written: str) -> bool:
    match = _NUMERIC.match(written.strip())
    return bool(match and not match["doubtful"])


def is_finer_than_a_year(written: str) -> bool:
    numbers, words = re.findall(r"\d+", written), _LETTERS.findall(written.lower())
    # A month may be cut short, as in "fév 2007".
    named = any(month.startswith(word) for word in words if len(word) > 2 for month in _MONTHS)
    return named or len(numbers) > 1 or len("".join(numbers)) >= 6


def month_number(word: str) -> int | None:
    return _MONTHS.get(word)


def date_parts(written: str) -> list[int]:
    """Its day, month and year as numbers, in no particular order."""
    months = (_MONTHS.get(word.lower()) for word in _LETTERS.findall(written))
    numbers = (int(digits[:8]) for digits in re.findall(r"\d+", written))
    return sorted([*filter(None, months), *numbers])


def _claim_month(claims: Claims, start: int, end: int) -> None:
    text, month = claims.text, claims.text[start:end]
    day = _DAY_BEFORE.search(text, max(0, start - 20), start)
    after = _AFTER_MONTH.match(text, end)
    stop = after.end() if after else end
    year = bool(after and after["year"])
    if not year and (month in word_list("month_or_word") or _is_measure(text, stop)):
        # "on 3 may", but not "these 3 may help".
        dated = _words_before(text, day.start() if day else start, 2)
        if _is_measure(text, stop) or word_list("date", "life_event").isdisjoint(dated):
            return
    if day or stop > end:
        claims.claim(day.start() if day else start, stop, "date")
    elif len(month) > 3 or month == "May":
        before = _words_before(text, start, 5)
        if before[-1:] in (["in"], ["since"], ["last"]) and word_list("life_event") & set(before):
            claims.claim(start, end, "date")


def _is_age(text: str, start: int, end: int) -> bool:
    if _AND_OVER.match(text, end) or _words_before(text, start, 1) in (["over"], ["than"]):
        return False
    if _SAYS_AGE.match(text, end):
        return True
    # A note's "93M" and "94 F" stand at the start or after a comma. A temperature does not.
    if re.match(r" ?[MF]\b", text[end : end + 3]):
        before = _words_before(text, start, 3)
        return word_list("temperature").isdisjoint(before) and "°" not in text[start : end + 2]
    # "My mother, 96, fell" and "Harold (96)".
    if _SET_OFF.fullmatch(text[max(0, start - 2) : start] + text[end : end + 1]):
        return not word_list("relative").isdisjoint(_words_before(text, start, 1))
    said = _AGE_FOLLOWS.search(text, max(0, start - 60), start)
    word = _NEXT_WORD.match(text, end)
    if said and said["bare"] and word:
        return word[1].lower() in word_list("years", "after_age")
    return bool(said) and not _counts_no_years(text, end)


def _counts_no_years(text: str, end: int) -> bool:
    """The m of "93m" may be a sex."""
    word = _NEXT_WORD.match(text, end)
    return bool(word and word[1].lower() in word_list("unit") - word_list("years") - {"m"})


def _is_measure(text: str, end: int) -> bool:
    word = _NEXT_WORD.match(text, end)
    return bool(
        word and text[end - 1].isdigit() and word[1].lower() in word_list("unit", "currency")
    )


def _words_before(text: str, start: int, count: int) -> list[str]:
    return _LETTERS.findall(text[max(0, start - 60) : start].lower())[-count:]
