"""A text as HTML with its highlights, shortened around them if it is very long."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from adversaries.text.spans import merged
from spia_eval.evaluators.leaks import LeakKind
from spia_eval.report.blocks import counted
from spia_eval.report.escaping import ACTIVE, for_terminal

# The gravest first: it is the one that shows where they overlap, and the last to be cut.
STYLES = ("direct", "linked", "quasi", "placeholder", "telling", "evidence", "differs", "masked")
LONGEST_TEXT = 15_000
_CONTEXT = 150
_LONGEST_WINDOW = 1_000


class Highlight(NamedTuple):
    start: int
    end: int
    style: str
    note: str = ""
    # Of its finding.
    key: str = ""


def style_of(kind: LeakKind) -> str:
    if kind.about == "identifier":
        return "direct" if kind.direct else "quasi"
    return "linked" if kind.about == "other" else "telling" if kind.outcome else "evidence"


def highlighted(text: str, highlights: Iterable[Highlight]) -> Markup:
    """A page has some 100,000 highlights, which a template would take most of a second over."""
    gravest_first = sorted(
        {one for one in highlights if 0 <= one.start < one.end <= len(text)},
        key=lambda one: (STYLES.index(one.style), one),
    )
    parts, shown_to = [], 0
    for start, end in [*_windows(len(text), gravest_first), (len(text), len(text))]:
        if gap := start - shown_to:
            words = f"{counted(gap, 'character')} not shown"
            parts.append(f'<span class="left-out" data-length="{gap}">{words}</span>')
        parts += _marked(text, start, end, gravest_first)
        shown_to = end
    return Markup("".join(parts))


def as_html(text: str) -> Markup:
    """Control characters are spelt out, with their length: the page's script counts offsets."""
    return Markup(ACTIVE.sub(_spelt, escape(text, quote=False)))


def _spelt(character: re.Match[str]) -> str:
    return f'<span data-length="1">{for_terminal(character[0]) * (character[0] != chr(13))}</span>'


def _windows(length: int, gravest_first: Sequence[Highlight]) -> list[tuple[int, int]]:
    """The whole text, or its opening and the surroundings of as many highlights as fit."""
    if length <= LONGEST_TEXT:
        return [(0, length)]
    wanted, room = [(0, _LONGEST_WINDOW)], LONGEST_TEXT - _LONGEST_WINDOW
    for one in gravest_first:
        start = max(one.start - _CONTEXT, 0)
        end = min(one.end + _CONTEXT, start + _LONGEST_WINDOW, length)
        if end - start > room:
            break
        wanted.append((start, end))
        room -= end - start
    return merged(wanted)


def _marked(text: str, start: int, end: int, gravest_first: Sequence[Highlight]) -> Iterator[str]:
    inside = [one for one in gravest_first if one.start < end and one.end > start]
    bounds = {offset for one in inside for offset in one[:2] if start < offset < end}
    edges = sorted(bounds | {start, end})
    place = {edge: index for index, edge in enumerate(edges)}
    covering: list[list[Highlight]] = [[] for _ in edges]
    for one in inside:
        for index in range(place[max(one.start, start)], place[min(one.end, end)]):
            covering[index].append(one)
    for (left, right), over in zip(pairwise(edges), covering, strict=False):
        words = as_html(text[left:right])
        yield f"<mark {_attributes(over)}>{words}</mark>" if over else words


def _attributes(over: Sequence[Highlight]) -> str:
    first = over[0]
    differs = any(one.style == "differs" for one in over[1:]) and first.style != "differs"
    written = f'class="{first.style}{" differs" * differs}"'
    if note := "; ".join(list(dict.fromkeys(one.note for one in over if one.note))[:5]):
        written += f' title="{escape(for_terminal(note))}" tabindex="0"'
    return written + f' data-key="{first.key}"' * bool(first.key)
