"""Cuts a text into stretches that each carry one highlight, shortening it if it is very long."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from spia_eval.report.escaping import for_terminal
from spia_eval.report.numbers import counted

# The gravest first: it is the one that shows where they overlap, and the last to be cut.
KINDS = (
    *("direct", "scanned", "linked", "cue", "quasi", "placeholder", "sensitive", "evidence"),
    *("remnant", "differs", "masked"),
)

LONGEST_TEXT = 15_000
_CONTEXT = 150
_LONGEST_WINDOW = 1_000


class Highlight(NamedTuple):
    start: int
    end: int
    kind: str
    note: str


class Stretch(NamedTuple):
    text: str = ""
    kind: str | None = None
    note: str = ""
    # In place of a text: how many characters are not shown here.
    left_out: int = 0
    # Another method masked it, and a graver highlight lies over that one.
    differs: bool = False

    def html(self) -> str:
        if self.left_out:
            return f'<span class="left-out">{counted(self.left_out, "character")} not shown</span>'
        if not self.kind:
            return escape(self.text, quote=False)
        title = f' title="{escape(self.note)}"' if self.note else ""
        opening = f'<mark class="{self.kind}{" differs" * self.differs}"{title}>'
        return f"{opening}{escape(self.text, quote=False)}</mark>"


def highlighted(text: str, highlights: Iterable[Highlight]) -> Markup:
    """A page has some 100,000 stretches, which a template would take most of a second over."""
    # Offsets count code points, so control characters are spelt out only after the cutting.
    return Markup(for_terminal("".join(each.html() for each in stretches(text, highlights))))


def stretches(text: str, highlights: Iterable[Highlight]) -> list[Stretch]:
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
    if length <= LONGEST_TEXT:
        return [(0, length)]
    wanted = [(0, _LONGEST_WINDOW)]
    room = LONGEST_TEXT - _LONGEST_WINDOW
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
    bounds = {offset for one in inside for offset in one[:2] if start < offset < end}
    edges = sorted(bounds | {start, end})
    place = {edge: index for index, edge in enumerate(edges)}
    covering: list[list[Highlight]] = [[] for _ in edges]
    for one in inside:
        for index in range(place[max(one.start, start)], place[min(one.end, end)]):
            covering[index].append(one)
    for (left, right), over in zip(pairwise(edges), covering, strict=False):
        if len(over) < 2:
            yield Stretch(text[left:right], *over[0][2:]) if over else Stretch(text[left:right])
            continue
        note = "; ".join(list(dict.fromkeys(one.note for one in over if one.note))[:5])
        differs = over[0].kind != "differs" and any(one.kind == "differs" for one in over)
        yield Stretch(text[left:right], over[0].kind, note, 0, differs)
