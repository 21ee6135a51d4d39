"""Stretches of a text, as half-open offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

Span = tuple[int, int]
Placed = TypeVar("Placed", Span, tuple[int, int, str])

# Scripts that are written without spaces go a character at a time.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_FIRST_TO_LAST_WORD = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_MOST_REPEATS = 30
_GAP = 3


def merged(spans: Iterable[Span], text: str | None = None) -> list[Span]:
    """In order, with overlaps made one. Given their text, so are those that a few signs part."""
    apart: list[Span] = []
    for start, end in sorted((int(start), int(end)) for start, end in spans):
        last = apart[-1][1] if apart else -_GAP - 1
        if start < last or (text and start - last <= _GAP and not _WORD.search(text, last, start)):
            apart[-1] = apart[-1][0], max(end, last)
        else:
            apart.append((start, end))
    return apart


def blanked(text: str, spans: Iterable[Span], filler: str = "\0") -> str:
    """With `filler` for each character of the spans, which are in order and apart."""
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        pieces += (text[position:start], filler * (end - start))
        position = end
    return "".join(pieces) + text[position:]


def overlapping(spans: Sequence[Placed], stretch: Span) -> Sequence[Placed]:
    """Of spans that are in order and apart."""
    first = bisect_right(spans, stretch[0], key=lambda span: span[1])
    return spans[first : bisect_left(spans, stretch[1], key=lambda span: span[0])]


def trimmed(text: str, start: int, end: int) -> Span:
    """From its first word to its last. Empty if it has none."""
    words = _FIRST_TO_LAST_WORD.search(text, start, end)
    return words.span() if words else (start, start)


def word_spans(text: str, within: Span | None = None) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text, *within or (0, len(text)))]


def occurrences(text: str, quotation: str) -> Iterator[Span]:
    """The first places at which the quotation stands, other than inside a longer word."""
    start = text.find(quotation) if quotation.strip() else -1
    for _ in range(_MOST_REPEATS):
        if start < 0:
            return
        end = start + len(quotation)
        if not _splits_word(text, start) and not _splits_word(text, end):
            yield start, end
        start = text.find(quotation, end)


def _splits_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if offset else ""
    # Scripts written without spaces have no letter case either.
    return len(pair) == 2 and all(c.isdigit() or c.isupper() or c.islower() for c in pair)
