"""Chooses the documents that the report keeps, in memory that does not grow with their number."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from spia_eval.causes.outline import Facet, Outline
from spia_eval.causes.top import Top
from spia_eval.report.highlights import LONGEST_TEXT

MOST_DOCUMENTS = 500
# With none of this many leaking, under 1% do, at 95% confidence.
SAMPLE = 300
# Failed and unchecked documents that there is no room for get a line each.
_MOST_LINES = 5_000
# These have room of their own, so that thousands of them neither hide leaks nor hide behind them.
_SET_APART = ("failed", "unchecked")
_WHOLE_APART = 75
_FOR_EACH_METHOD, _FOR_EACH_FACET = 100, 5
# Labels can have any number of categories.
_MOST_FACETS = 1_000
# Characters of the page: for the worst documents, and for each other reason to keep one.
_ROOM, _SIDE_ROOM = 6_000_000, 1_500_000
_FOR_A_LEAK = 300


class Candidate(NamedTuple):
    """A document, as far as choosing needs it."""

    rank: tuple[float, ...]
    # Of its records in the run.
    positions: tuple[int, ...]
    # About what it takes on the page.
    size: int
    clean: bool


# With what it is ranked by in one list.
Ranked = tuple[tuple[float, ...], Candidate]


@dataclass(frozen=True)
class KeptDocuments:
    # In the page's order.
    whole: list[Candidate]
    lines: list[Candidate]
    seen: int
    # For each dataset and method: how many records passed, and the positions of a sample.
    samples: dict[tuple[str, str], tuple[int, list[int]]]


class Selector:
    """Keeps the worst documents, and the worst few for whatever can be filtered by."""

    def __init__(self, references: Collection[str]) -> None:
        self._references, self._seen = references, 0
        self._worst = defaultdict[str, Top[Ranked]](lambda: Top(MOST_DOCUMENTS))
        self._apart = {outcome: Top[Ranked](_MOST_LINES) for outcome in _SET_APART}
        self._by_method = defaultdict[tuple[str, str], Top[Ranked]](lambda: Top(_FOR_EACH_METHOD))
        self._by_facet = defaultdict[tuple[str, str], dict[Facet, Top[Ranked]]](dict)
        self._samples = defaultdict[tuple[str, str], Top[Ranked]](lambda: Top(SAMPLE))
        self._passed = defaultdict[tuple[str, str], int](int)

    def add(self, outlines: Mapping[int, Outline]) -> Candidate:
        """Takes one document's records, by their positions."""
        self._seen += 1
        usable = {at: o for at, o in outlines.items() if o.method not in self._references}
        candidate = _candidate(outlines, usable.values())
        ranked = candidate.rank, candidate
        for outcome, top in self._apart.items():
            if any(outcome in each.outcomes for each in outlines.values()):
                top.add(ranked)
        if scored := [each for each in usable.values() if "failed" not in each.outcomes]:
            self._worst[scored[0].dataset].add(ranked)
        for position, outline in usable.items():
            result, own = (outline.dataset, outline.method), (outline.severity, candidate)
            if len(usable) > 1 and outline.leaks:
                self._by_method[result].add(own)
            by_facet = self._by_facet[result]
            for facet in outline.facets:
                if facet in by_facet:
                    by_facet[facet].add(own)
                elif len(by_facet) < _MOST_FACETS:
                    by_facet.setdefault(facet, Top(_FOR_EACH_FACET)).add(own)
            if outline.passed:
                self._passed[result] += 1
                alone = Candidate((), (position,), outline.lengths[1], True)
                self._samples[result].add(((-outline.lot,), alone))
        return candidate

    def kept(self, examples: Iterable[Candidate]) -> KeptDocuments:
        failed, unchecked = (list(_in_turn([self._apart[each]])) for each in _SET_APART)
        worst = list(_in_turn(self._worst.values()))[:MOST_DOCUMENTS]
        kept = dict.fromkeys([*_fitting(failed[:_WHOLE_APART]), *_fitting(worst, _ROOM)])
        others: dict[Candidate, None] = {}
        by_facet = _in_turn(tops[key] for tops in self._by_facet.values() for key in sorted(tops))
        by_method = _in_turn(self._by_method.values())
        for wanted in (unchecked[:_WHOLE_APART], examples, by_facet, by_method):
            new = (each for each in dict.fromkeys(wanted) if not (each in kept or each in others))
            others |= dict.fromkeys(_fitting(new))
        kept |= dict.fromkeys(sorted(others, reverse=True))
        lines = [each for each in dict.fromkeys(failed + unchecked) if each not in kept]
        samples = {
            result: (self._passed[result], [each.positions[0] for each in drawn])
            for result, top in self._samples.items()
            for drawn in [_fitting(_in_turn([top]), _ROOM // len(self._samples))]
        }
        return KeptDocuments(sorted(kept, key=lambda each: each.clean), lines, self._seen, samples)


def _candidate(outlines: Mapping[int, Outline], usable: Collection[Outline]) -> Candidate:
    size = 0
    for outline in outlines.values():
        original, output = outline.lengths
        size += min(output, LONGEST_TEXT) + _FOR_A_LEAK * sum(map(len, outline.leaks.values()))
    positions = tuple(outlines)
    severity = map(sum, zip(*(each.severity for each in usable), strict=True))
    clean = not any(each.outcomes for each in usable)
    return Candidate(
        (*severity, -positions[0]), positions, size + min(original, LONGEST_TEXT), clean
    )


def _in_turn(tops: Iterable[Top[Ranked]]) -> Iterator[Candidate]:
    """The first of each, the second of each, and so on."""
    turns = chain.from_iterable(zip_longest(*(top.items() for top in tops)))
    return (candidate for _, candidate in filter(None, turns))


def _fitting(candidates: Iterable[Candidate], room: int = _SIDE_ROOM) -> Iterator[Candidate]:
    """It stops at the first that is too large: no lesser document slips in for being short."""
    for number, candidate in enumerate(candidates):
        room -= candidate.size
        if room < 0 and number:
            return
        yield candidate
