"""Chooses the documents that the report keeps, in memory that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from spia_eval.causes.top import Top
from spia_eval.report.highlights import LONGEST_TEXT
from spia_eval.report.outcomes import ComparedDocument, Facet

MOST_DOCUMENTS = 500
# Failed and unchecked documents that there is no room for get a line each.
MOST_LINES = 5_000
# These have room of their own, so that thousands of them neither hide leaks nor hide behind them.
_SET_APART = ("failed", "unchecked")
_WHOLE_APART = 75
_FOR_EACH_FACET = 5
# Labels can have any number of categories.
_MOST_FACETS = 1_000
# Characters of the page: for the worst documents, and for each other reason to keep one.
_ROOM, _SIDE_ROOM = 6_000_000, 1_500_000
_FOR_A_LEAK = 250


class Entry(NamedTuple):
    """A document, as far as choosing needs it."""

    rank: tuple[float, ...]
    # Of its records in the run.
    positions: tuple[int, ...]
    # About what it takes on the page.
    size: int
    clean: bool


@dataclass(frozen=True)
class Selection:
    # In the page's order.
    whole: list[Entry]
    lines: list[Entry]
    seen: int


def entry_of(document: ComparedDocument) -> Entry:
    positions = tuple(sorted(each.position for each in document.outcomes))
    size = min(len(document.record.text), LONGEST_TEXT) + sum(
        min(len(each.record.output or ""), LONGEST_TEXT) + _FOR_A_LEAK * min(len(each.leaks), 200)
        for each in document.outcomes
    )
    clean = not any(each.findings for each in document.usable)
    return Entry((*document.severity(), -positions[0]), positions, size, clean)


class Selector:
    """Keeps the worst documents, and the worst few for whatever can be filtered by."""

    def __init__(self) -> None:
        self._worst = defaultdict[str, Top[Entry]](lambda: Top(MOST_DOCUMENTS))
        self._apart = {finding: Top[Entry](MOST_LINES) for finding in _SET_APART}
        self._by_facet = defaultdict[tuple[str, str], dict[Facet, Top[Entry]]](dict)
        self._seen = 0

    def add(self, document: ComparedDocument, entry: Entry) -> None:
        self._seen += 1
        dataset = document.record.dataset
        for finding, top in self._apart.items():
            if any(finding in each.findings for each in document.outcomes):
                top.add(entry)
        if not all(each.record.errors for each in document.usable):
            self._worst[dataset].add(entry)
        for outcome in document.usable:
            by_facet = self._by_facet[dataset, outcome.record.method]
            for facet in outcome.facets:
                if facet in by_facet:
                    by_facet[facet].add(entry)
                elif len(by_facet) < _MOST_FACETS:
                    by_facet.setdefault(facet, Top(_FOR_EACH_FACET)).add(entry)

    def selection(self, examples: Iterable[Entry]) -> Selection:
        failed, unchecked = (self._apart[finding].items() for finding in _SET_APART)
        worst = list(_in_turn(self._worst.values()))[:MOST_DOCUMENTS]
        kept = dict.fromkeys(
            [*_fitting(failed[:_WHOLE_APART], _SIDE_ROOM), *_fitting(worst, _ROOM)]
        )
        others: dict[Entry, None] = {}
        by_facet = _in_turn(tops[key] for tops in self._by_facet.values() for key in sorted(tops))
        for wanted in (unchecked[:_WHOLE_APART], examples, by_facet):
            new = (each for each in dict.fromkeys(wanted) if not (each in kept or each in others))
            others |= dict.fromkeys(_fitting(new, _SIDE_ROOM))
        kept |= dict.fromkeys(sorted(others, reverse=True))
        lines = [each for each in dict.fromkeys(failed + unchecked) if each not in kept]
        return Selection(sorted(kept, key=lambda each: each.clean), lines, self._seen)


def _in_turn(tops: Iterable[Top[Entry]]) -> Iterator[Entry]:
    """The first of each, the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*(top.items() for top in tops))))


def _fitting(entries: Iterable[Entry], room: int) -> Iterator[Entry]:
    """It stops at the first that is too large: no lesser document slips in for being short."""
    for number, entry in enumerate(entries):
        room -= entry.size
        if room < 0 and number:
            return
        yield entry
