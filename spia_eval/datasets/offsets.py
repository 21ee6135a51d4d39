"""Puts spans on their words, whichever way their writer counted characters.

A tool that runs in a browser counts an emoji twice, and may count CRLF once.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from spia_eval.datasets.formats.marks import ToolSpan
from spia_eval.documents import ProtocolName, Span
from spia_eval.files.fields import field, quoted, whole_number

_UNSURE = (
    "Some spans follow an emoji, an accent or CRLF, and nothing shows how their offsets were "
    "counted. They were read as code points. Give each span its `text` to be sure."
)
_CUTS_WORDS = "Some spans start or end inside a word. Check that their offsets fit these texts."
_ACCENT = re.compile("[\u0300-\u036f]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
# An accent is the same whether or not it is composed with its letter.
_composed = partial(unicodedata.normalize, "NFC")
# What is not counted as in Python, by the words that a notice has for it.
_HABITS = {
    "UTF-16 units": _ASTRAL,
    "CRLF as one character": re.compile("\r\n"),
    "UTF-16 units, with CRLF as one": re.compile(f"{_ASTRAL.pattern}|\r\n"),
    "a letter and its accent as one": _ACCENT,
}


def recounter(text: str, miscounted: re.Pattern[str] = _ASTRAL) -> Callable[[int], int]:
    """Turns an offset into code points: by default, one that counts UTF-16 units."""
    # For each odd place: where the tool has it, and how far code points are ahead after it.
    places, shifts = [], [0]
    for found in miscounted.finditer(text):
        # An accent has no place of its own there: it is where its letter is.
        places.append(found.start() - shifts[-1] - (miscounted is _ACCENT))
        shifts.append(shifts[-1] + (-1 if ord(found[0][0]) > 0xFFFF else 1))
    return lambda offset: offset + shifts[bisect_left(places, offset)]


class Offsets:
    """Checks spans in SPIA's shape against one text, and counts those given in UTF-16 units."""

    def __init__(self, text: str, protocol: ProtocolName) -> None:
        self._text = text
        self._repairs = protocol == "strict"
        self.in_utf16 = 0

    def place(self, item: object) -> tuple[Span, str]:
        """The span of `[start, end]` or of an entity, and the text that it stands for."""
        start, end, expected = _parts(item)
        if not 0 <= start <= end:
            raise ValueError(f"the span {start}-{end} is not a range. Give 0 <= start <= end")
        found = self._text[start:end]
        is_same = expected in (None, found) or _composed(expected or "") == _composed(found)
        if end <= len(self._text) and is_same:
            return (start, end), found
        first, last = map(self._recounted, (start, end))
        if expected is None or last > len(self._text) or self._text[first:last] != expected:
            raise ValueError(self._fault(start, end, expected))
        self.in_utf16 += 1
        as_given = (min(start, len(self._text) - 1), min(end, len(self._text)))
        return (first, last) if self._repairs else as_given, expected

    @cached_property
    def _recounted(self) -> Callable[[int], int]:
        return recounter(self._text)

    def _fault(self, start: int, end: int, expected: str | None) -> str:
        remedy = "Count offsets in code points of the original text"
        if end > len(self._text):
            if expected is None and self._recounted(end) <= len(self._text):
                remedy += ", or add `span_text` so that UTF-16 offsets can be repaired"
            cause = f"is beyond the text's {len(self._text):,} characters"
        else:
            cause = f"holds {quoted(self._text[start:end])}, not its span_text {quoted(expected)}"
        if not unicodedata.is_normalized("NFC", self._text):
            remedy += ", where a combining accent is one of its own"
        elif "\r\n" in self._text:
            remedy += ", where CRLF is two"
        return f"the span {start}-{end} {cause}. {remedy}"


def _parts(item: object) -> tuple[int, int, str | None]:
    if isinstance(item, list | tuple) and len(item) in (2, 3):
        return whole_number(item[0], "start"), whole_number(item[1], "end"), None
    if not isinstance(item, dict):
        raise ValueError(f"{quoted(item)} is not a span. Give `start_offset` and `end_offset`")
    expected = field(item, "span_text")
    return (
        whole_number(field(item, "start_offset", "start"), "start_offset"),
        whole_number(field(item, "end_offset", "end"), "end_offset"),
        None if expected is None else str(expected),
    )


def place_marks(text: str, marks: Sequence[ToolSpan], notices: set[str]) -> list[ToolSpan]:
    """In code points, without empty ones. Adds to `notices`. Raises ValueError with the cause."""
    placements = _placements(text, [mark for mark in marks if mark.start != mark.end])
    fitting = [way for way, moved in placements.items() if all(_fits(text, m) for m in moved)]
    if not fitting:
        return [_alone(text, number, placements, notices) for number in range(len(placements[""]))]
    notice = fitting[0]
    if len(fitting) > 1:
        # Without quotes to go by, the right count is the one that cuts no words.
        scores = [sum(_clean_edges(text, mark) for mark in placements[way]) for way in fitting]
        notice = fitting[scores.index(max(scores))]
        if scores.count(max(scores)) > 1 and not notice:
            notices.add(_UNSURE)
    if notice:
        notices.add(notice)
    if any(mark.quote is None and _cuts_a_word(text, mark) for mark in placements[notice]):
        notices.add(_CUTS_WORDS)
    return placements[notice]


def _placements(text: str, marks: list[ToolSpan]) -> dict[str, list[ToolSpan]]:
    """Each distinct way to read the offsets, by its notice. Code points need none."""
    placements = {"": marks}
    for habit, pattern in () if text.isascii() and "\r" not in text else _HABITS.items():
        recounted = recounter(text, pattern)
        moved = [m._replace(start=recounted(m.start), end=recounted(m.end)) for m in marks]
        if moved not in placements.values():
            placements[f"Offsets that counted {habit} were moved onto their words."] = moved
    return placements


def _alone(text: str, number: int, ways: dict[str, list[ToolSpan]], notices: set[str]) -> ToolSpan:
    """A model's spans that a person added to can be counted in two ways."""
    given = ways[""][number]
    for notice, marks in ways.items() if given.quote is not None else ():
        if _fits(text, marks[number]):
            notices.update(filter(None, [notice]))
            return marks[number]
    span = {"start": given.start, "end": given.end, "span_text": given.quote}
    (start, end), _ = Offsets(text, "strict").place(span)
    return given._replace(start=start, end=end)


def _fits(text: str, mark: ToolSpan) -> bool:
    if not 0 <= mark.start < mark.end <= len(text):
        return False
    found = text[mark.start : mark.end]
    return mark.quote in (None, found) or _loosely(mark.quote or "") == _loosely(found)


def _loosely(words: str) -> str:
    # Label Studio writes a line end in a quote as a backslash and an n, and brat as a space.
    return re.sub(r"\r\n|\\n|\s", " ", _composed(words)).strip()


def _clean_edges(text: str, mark: ToolSpan) -> int:
    edges = (
        (text[mark.start], text[max(mark.start - 1, 0) : mark.start]),
        (text[mark.end - 1], text[mark.end : mark.end + 1]),
    )
    return sum(
        (2 * (not _in_word(outside)) if _in_word(inside) else not inside.isspace())
        for inside, outside in edges
    )


def _in_word(character: str) -> bool:
    return character.isalnum() or bool(_ACCENT.match(character))


def _cuts_a_word(text: str, mark: ToolSpan) -> bool:
    pairs = (text[max(edge - 1, 0) : edge + 1] for edge in (mark.start, mark.end))
    return any(len(pair) == 2 and pair.isascii() and pair.isalpha() for pair in pairs)
