"""Reads a span's offsets and checks them against the text that they point into."""

import re
import unicodedata
from bisect import bisect_left
from functools import cached_property

from spia_eval.documents import ProtocolName, Span
from spia_eval.files.fields import field, quoted, whole_number

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Offsets:
    """Places spans in one text, and counts those that were given in UTF-16 units."""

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
        if end <= len(self._text) and (expected in (None, found) or _is_same(expected, found)):
            return (start, end), found
        if expected is None or (repaired := self.from_utf16(start, end, expected)) is None:
            raise ValueError(self._fault(start, end, expected))
        self.in_utf16 += 1
        as_given = (min(start, len(self._text) - 1), min(end, len(self._text)))
        return repaired if self._repairs else as_given, expected

    def from_utf16(self, start: int, end: int, expected: str) -> Span | None:
        """The span in code points, if reading it as UTF-16 units gives the expected text."""
        start, end = (offset - bisect_left(self._pair_starts, offset) for offset in (start, end))
        return (
            (start, end) if end <= len(self._text) and self._text[start:end] == expected else None
        )

    @cached_property
    def _pair_starts(self) -> list[int]:
        """Where the characters that take two UTF-16 units start, in those units."""
        return [found.start() + n for n, found in enumerate(_ASTRAL.finditer(self._text))]

    def _fault(self, start: int, end: int, expected: str | None) -> str:
        remedy = "Count offsets in code points of the original text"
        if end > len(self._text):
            if expected is None and end <= len(self._text) + len(self._pair_starts):
                remedy += ", or add `span_text` so that UTF-16 offsets can be repaired"
            cause = f"is beyond the text's {len(self._text):,} characters"
        else:
            cause = f"holds {quoted(self._text[start:end])}, not its span_text {quoted(expected)}"
        if not unicodedata.is_normalized("NFC", self._text):
            remedy += ", where a combining accent is one of its own"
        elif "\r\n" in self._text:
            remedy += ", where CRLF is two"
        return f"the span {start}-{end} {cause}. {remedy}"


def _is_same(expected: str | None, found: str) -> bool:
    """An accent is the same whether or not it is composed with its letter."""
    return unicodedata.normalize("NFC", expected or "") == unicodedata.normalize("NFC", found)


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
