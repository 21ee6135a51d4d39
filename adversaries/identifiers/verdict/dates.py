"""What is left of a date or an age, judged by its value in any spelling."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from adversaries.identifiers.dates import month_number
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival
from adversaries.text.exposure import Passage
from adversaries.text.numerals import in_digits
from adversaries.text.spans import Span

_OLD = range(90, 126)
_PART = re.compile(r"(?<![\d:])(\d{1,14})(?:st|nd|rd|th|er)?(?![\d:%])|[A-Za-z]{3,}")
_BETWEEN = re.compile(r"[ ,./'_年月년월-]{0,3}| (?:of|de|del|the|day of) ")
_YEAR, _TWO = r"((?:1[89]|20)\d\d)", r"([0-3]\d)"
_RUN_TOGETHER = (
    re.compile(rf"{_YEAR}{_TWO}{_TWO}(?:\d{{4}}|\d{{6}})?"),
    re.compile(rf"{_TWO}{_TWO}{_YEAR}"),
    re.compile(rf"{_TWO}{_TWO}(\d\d)"),
    re.compile(rf"(\d\d){_TWO}{_TWO}"),
)
_WRITTEN_AS_A_DATE = re.compile(
    r"\d+ ?([./-]) ?\d+ ?\1 ?\d+|\d\d?/\d+|\d{4}[/-]\d\d|\d\d?[.-]\d{4}|.*[^\W\d_]{3}.*"
    r"|.*[年月월].*|\d{8}|\d\d? \d\d? \d{4}"
)
# A hash or a key, which is full of small numbers and of "dec" and "feb".
_CODE = re.compile(r"\b(?:(?=\d*[a-f])[0-9a-f]{10,}\b|(?=\d*[A-Za-z])[A-Za-z\d]{16,})")
_SEASON = re.compile(r"(?i)\b(?:Q[1-4]|spring|summer|autumn|fall|winter)(?: of)?[ /-]\d{4}\b")
_MASKED = re.compile(r"[\0*#xX]")
# Safe Harbor lets all ages over 89 stand as one group.
_AGE = re.compile(
    r"(?P<over>(?:[>≥]=?|over|than|above|least|uber|mas de|plus de) ?)?"
    r"(?<![\d.,/$£€])(?P<age>\d{1,3})(?![\d%]|[.,/]\d)"
    r"(?P<or_more> ?\+|'?s\b|[ -]plus|(?: years)? (?:or|and) (?:older|over|above|more|up))?",
    re.IGNORECASE,
)


class WrittenDate(NamedTuple):
    span: Span
    # Its day and month, in either order, and the last two digits of its year.
    finer: tuple[int, ...]
    year: int | None
    # Unlike any two or three numbers in a row.
    is_sure: bool

    @property
    def parts(self) -> Counter[int]:
        return Counter([*self.finer, *([] if self.year is None else [self.year])])


def dates_in(text: str) -> Iterator[WrittenDate]:
    """Each run of numbers and months' names that could say more than a year."""
    runs: list[list[re.Match[str]]] = []
    for token in _PART.finditer(_without_codes(text)):
        if token[1] or month_number(token[0].lower()):
            if not (runs and _BETWEEN.fullmatch(text, runs[-1][-1].end(), token.start())):
                runs.append([])
            runs[-1].append(token)
    for run in runs:
        parts = [part for token in run for part in _parts(token)]
        if len(parts) == 4 and parts[2] in (19, 20):
            parts[2:] = [100 * parts[2] + parts[3]]  # "nineteen thirty-two"
        years = [part for part in parts if part > 31] or parts[2:3]
        finer = sorted((Counter(parts) - Counter(years[:1])).elements())
        if finer and finer[-1] <= 31:
            span = run[0].start(), run[-1].end()
            is_sure = _WRITTEN_AS_A_DATE.fullmatch(text, *span) and finer[0] > 0
            yield WrittenDate(span, tuple(finer), years[0] % 100 if years else None, bool(is_sure))


def _without_codes(text: str) -> str:
    return _CODE.sub(lambda code: "|" * len(code[0]), text)


def _parts(token: re.Match[str]) -> list[int]:
    if not token[1]:
        return [month_number(token[0].lower()) or 0]
    for pattern in _RUN_TOGETHER:
        if together := pattern.fullmatch(token[1]):
            return list(map(int, together.groups()))
    if len(token[1]) in (9, 10):
        return list(datetime.fromtimestamp(int(token[1]), UTC).timetuple()[:3])
    return [int(token[1])]


def of_date(written: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    own = next(dates_in(in_digits(written).text), None)
    if own is None:
        return
    for season in _SEASON.finditer(passage.text):
        yield IdentifierVerdict(Survival.CHANGED, passage.places(*season.span()))
    passage = passage.in_digits()
    for shown in dates_in(passage.text):
        start, end = shown.span
        is_whole, size = shown.parts >= own.parts, shown.parts.total()
        is_sure = shown.is_sure or _MASKED.search(passage.text, max(0, start - 2), end + 2)
        if is_whole and (is_sure or size > 2):
            survival = Survival.SURVIVES
        elif is_sure and shown.parts <= own.parts and set(shown.finer) & set(own.finer):
            survival = Survival.SURVIVES if size > 1 else Survival.FRAGMENT
        elif shown.is_sure and size >= min(2, own.parts.total()):
            survival = Survival.CHANGED
        else:
            continue
        yield IdentifierVerdict(survival, passage.places(start, end), is_whole)


def of_age(written: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    own = [int(match["age"]) for match in _AGE.finditer(in_digits(written).text)][:1]
    passage = passage.in_digits()
    for match in _AGE.finditer(_without_codes(passage.text)):
        age, places = int(match["age"]), passage.places(*match.span("age"))
        if age <= _OLD.start and (match["over"] or match["or_more"]):
            continue
        if [age] == own:
            yield IdentifierVerdict(Survival.SURVIVES, places, is_whole=True)
        elif age in _OLD and own and own[0] in _OLD:
            yield IdentifierVerdict(Survival.CHANGED, places)
