"""Cuts a text into stretches that each carry one highlight, shortening it if it is very long."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from spia_eval.report.escaping import for_terminal

# The gravest first: it is the one that shows where they overlap, and the last to be cut.
KINDS = (
    *("direct", "scanned", "linked", "sensitive", "cue", "quasi", "evidence", "remnant"),
    *("differs", "masked"),
)

_LONGEST_TEXT = 15_000
_CONTEXT = 150
_LONGEST_WINDOW = 1_000


class Highlight(NamedTuple):
    start: int
    end: int
    kind: str
    note: str


@dataclass(frozen=True, slots=True)
class Stretch:
    text: str = ""
    kind: str | None = None
    note: str = ""
    # In place of a text: how many characters are not shown here.
    left_out: int = 0
    # Another method masked it. This shows even where a graver highlight lies over it.
    differs: bool = False

    @property
    def classes(self) -> str:
        return (
            f"{self.kind} differs" if self.differs and self.kind != "differs" else self.kind or ""
        )


def stretches(text: str, highlights: Iterable[Highlight]) -> list[Stretch]:
    """Offsets count code points, so control characters are spelt out only after the cutting."""
    gravest_first = sorted(
        (one for one in highlights if 0 <= one.start < one.end <= len(text)),
        key=lambda one: (KINDS.index(one.kind), one),
    )
    found: list[Stretch] = []
    shown_to = 0
    for start, end in _windows(len(text), gravest_first):
        if start > shown_to:
            found.append(Stretch(left_out=start - shown_to))
        found += _cut(text, start, end, gravest_first)
        shown_to = end
    if shown_to < len(text):
        found.append(Stretch(left_out=len(text) - shown_to))
    return found


def _windows(length: int, gravest_first: Sequence[Highlight]) -> list[tuple[int, int]]:
    """The whole text, or its opening and the surroundings of as many highlights as fit."""
    if length <= _LONGEST_TEXT:
        return [(0, length)]
    wanted = [(0, _LONGEST_WINDOW)]
    room = _LONGEST_TEXT - _LONGEST_WINDOW
    for one in gravest_first:
        start = max(one.start - _CONTEXT, 0)
        end = min(one.end + _CONTEXT, start + _LONGEST_WINDOW, length)
        if end - start > room:
            break
        wanted.append((start, end))
        room -= end - start
    windows: list[tuple[int, int]] = []
    for start, end in sorted(wanted):
        if windows and start <= windows[-1][1]:
            windows[-1] = (windows[-1][0], max(end, windows[-1][1]))
        else:
            windows.append((start, end))
    return windows


def _cut(text: str, start: int, end: int, gravest_first: Sequence[Highlight]) -> Iterator[Stretch]:
    inside = [one for one in gravest_first if one.start < end and one.end > start]
    bounds = {min(max(offset, start), end) for one in inside for offset in (one.start, one.end)}
    edges = sorted(bounds | {start, end})
    place = {edge: index for index, edge in enumerate(edges)}
    covering: list[list[Highlight]] = [[] for _ in edges]
    for one in inside:
        for index in range(place[max(one.start, start)], place[min(one.end, end)]):
            covering[index].append(one)
    for (left, right), over in zip(pairwise(edges), covering, strict=False):
        note = "; ".join(list(dict.fromkeys(one.note for one in over if one.note))[:5])
        kind, differs = over[0].kind if over else None, any(one.kind == "differs" for one in over)
        yield Stretch(for_terminal(text[left:right]), kind, note, differs=differs)
