"""Puts a tool's spans on their words, whichever way the tool counted characters.

A tool that runs in a browser counts an emoji twice, and may count CRLF once.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spia_eval.datasets.formats.marks import ToolSpan
from spia_eval.datasets.offsets import Offsets

_UNSURE = (
    "Some spans follow an emoji, an accent or CRLF, and nothing shows how their offsets were "
    "counted. They were read as code points. Give each span its `text` to be sure."
)
_CUTS_WORDS = "Some spans start or end inside a word. Check that their offsets fit these texts."
_ACCENT = re.compile("[\u0300-\u036f]")
_UTF16 = "\U00010000-\U0010ffff"
# What is not counted as in Python, and how the notice words it.
_HABITS = (
    (re.compile(f"[{_UTF16}]"), "UTF-16 units"),
    (re.compile("\r\n"), "CRLF as one character"),
    (re.compile(f"[{_UTF16}]|\r\n"), "UTF-16 units, with CRLF as one"),
    (_ACCENT, "a letter and its accent as one"),
)


@dataclass(frozen=True)
class _Placement:
    marks: list[ToolSpan]
    notice: str | None = None


def place_marks(text: str, marks: Sequence[ToolSpan], notices: set[str]) -> list[ToolSpan]:
    """In code points, without empty ones. Adds to `notices`. Raises ValueError with the cause."""
    given = [mark for mark in marks if mark.start != mark.end]
    placements = list(_placements(text, given))
    fitting = [each for each in placements if all(_fits(text, mark) for mark in each.marks)]
    if not fitting:
        return [_alone(text, number, placements, notices) for number in range(len(given))]
    best = fitting[0]
    if len(fitting) > 1:
        # Without quotes to go by, the right count is the one that cuts no words.
        scores = [sum(_clean_edges(text, mark) for mark in each.marks) for each in fitting]
        best = fitting[scores.index(max(scores))]
        if scores.count(max(scores)) > 1 and best.notice is None:
            notices.add(_UNSURE)
    if best.notice:
        notices.add(best.notice)
    if any(mark.quote is None and _cuts_a_word(text, mark) for mark in best.marks):
        notices.add(_CUTS_WORDS)
    return best.marks


def _alone(text: str, number: int, placements: list[_Placement], notices: set[str]) -> ToolSpan:
    """A model's spans that a person added to can be counted in two ways."""
    given = placements[0].marks[number]
    for placement in placements if given.quote is not None else placements[:1]:
        if _fits(text, placement.marks[number]):
            notices.update([placement.notice] if placement.notice else ())
            return placement.marks[number]
    span = {"start": given.start, "end": given.end, "span_text": given.quote}
    (start, end), _ = Offsets(text, "strict").place(span)
    return given._replace(start=start, end=end)


def _placements(text: str, marks: list[ToolSpan]) -> Iterator[_Placement]:
    yield _Placement(marks)
    if text.isascii() and "\r" not in text:
        return
    seen = [marks]
    for pattern, habit in _HABITS:
        # For each odd place: where the tool has it, and how far code points are ahead after it.
        places, shifts = [], [0]
        for found in pattern.finditer(text):
            # An accent has no place of its own there: it is where its letter is.
            places.append(found.start() - shifts[-1] - (pattern is _ACCENT))
            shifts.append(shifts[-1] + (-1 if ord(found[0][0]) > 0xFFFF else 1))
        moved = [
            mark._replace(
                start=mark.start + shifts[bisect_left(places, mark.start)],
                end=mark.end + shifts[bisect_left(places, mark.end)],
            )
            for mark in marks
        ]
        if moved not in seen:
            seen.append(moved)
            yield _Placement(moved, f"Offsets that counted {habit} were moved onto their words.")


def _fits(text: str, mark: ToolSpan) -> bool:
    if not 0 <= mark.start < mark.end <= len(text):
        return False
    found = text[mark.start : mark.end]
    return mark.quote in (None, found) or _loosely(mark.quote or "") == _loosely(found)


def _loosely(words: str) -> str:
    # Label Studio writes a line end in a quote as a backslash and an n, and brat as a space.
    return re.sub(r"\r\n|\\n|\s", " ", unicodedata.normalize("NFC", words)).strip()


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
