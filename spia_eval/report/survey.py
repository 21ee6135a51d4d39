"""Counts a run's causes and chooses the documents to show, as its records stream past.

Its memory does not grow with their number.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, compress, zip_longest
from typing import Any, NamedTuple

from spia_eval.causes.collector import EXAMPLES, Collector, Top
from spia_eval.causes.outline import Facet, Outline, outline_of
from spia_eval.causes.samples import Drawn, read_samples
from spia_eval.report.highlights import LONGEST_TEXT
from spia_eval.stats.comparability import REFERENCES
from spia_eval.store.folder import ReadRecords, read_at
from spia_eval.store.schema import Cause, Record, Result, RunSummary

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
# More than a round of the runner, within which all of a document's records come.
_MOST_WAITING = 5_000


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


class Survey:
    """Keeps the worst documents, and the worst few for whatever can be filtered by.

    It keeps only the positions of their records. Those that are shown are read again.
    """

    def __init__(self, kinds: Mapping[str, str | None]) -> None:
        """Takes the kind of each method, by its label."""
        references = {method for method, kind in kinds.items() if kind in REFERENCES}
        # What `none` leaves must not decide the order, unless nothing else was run.
        self.references = references if len(references) < len(kinds) else set()
        self._methods, self._position, self.documents = len(kinds), 0, 0
        self._waiting = defaultdict[tuple[str, str], dict[int, Outline]](dict)
        # By dataset, and by outcome.
        self._worst, self._apart = _tops(MOST_DOCUMENTS), _tops(_MOST_LINES)
        # By dataset and method.
        self._collectors = defaultdict[tuple[str, str], Collector](Collector)
        self._by_method, self._samples = _tops(_FOR_EACH_METHOD), _tops(SAMPLE)
        self._by_facet = defaultdict[Any, dict[Facet, Top[Ranked]]](lambda: _tops(_FOR_EACH_FACET))
        self._passed = defaultdict[tuple[str, str], int](int)

    @classmethod
    def of(cls, summary: RunSummary, records: Iterable[Record] = ()) -> "Survey":
        survey = cls({each.method: each.settings.get("method") for each in summary.results})
        for record in records:
            survey.add(outline_of(record, summary.seed))
        return survey

    def add(self, outline: Outline) -> None:
        """Takes every record of the run, in the order of its file."""
        if not outline.repeat:
            key, waiting = (outline.row[0], outline.id), self._waiting
            waiting[key][self._position] = outline
            if len(waiting[key]) >= self._methods:
                self._count(waiting.pop(key))
            elif len(waiting) > _MOST_WAITING:
                self._count(waiting.pop(next(iter(waiting))))
        self._position += 1

    def fill_in(self, summary: RunSummary, read: ReadRecords) -> None:
        """Gives each result its counts and causes."""
        for key in list(self._waiting):
            self._count(self._waiting.pop(key))
        examples: list[tuple[Cause, Drawn]] = []
        for result in summary.results:
            self._collectors[result.row].fill_in(result)
            examples += ((c, e) for c in result.causes for e in self.drawn(result, c)[:EXAMPLES])
        samples = read_samples((drawn for _, drawn in examples), read)
        for cause, drawn in examples:
            cause.examples.append(samples[drawn].example)

    def drawn(self, result: Result, cause: Cause) -> list[Drawn]:
        return [(at, cause.key) for _, at, _ in self._collectors[result.row].drawn(cause.key)]

    def kept(self) -> tuple[list[Candidate], list[Candidate]]:
        """Those that are shown whole, in the page's order, and those that get a line."""
        failed, unchecked = (list(_in_turn([self._apart[each]])) for each in _SET_APART)
        worst = list(_in_turn(self._worst.values()))[:MOST_DOCUMENTS]
        kept = dict.fromkeys([*_fitting(failed[:_WHOLE_APART]), *_fitting(worst, _ROOM)])
        others: dict[Candidate, None] = {}
        by_facet = _in_turn(tops[key] for tops in self._by_facet.values() for key in sorted(tops))
        by_method = _in_turn(self._by_method.values())
        for wanted in (unchecked[:_WHOLE_APART], self._examples(), by_facet, by_method):
            new = (each for each in dict.fromkeys(wanted) if not (each in kept or each in others))
            others |= dict.fromkeys(_fitting(new))
        kept |= dict.fromkeys(sorted(others, reverse=True))
        lines = [each for each in dict.fromkeys(failed + unchecked) if each not in kept]
        return sorted(kept, key=lambda each: each.clean), lines

    def samples(self, read: ReadRecords) -> list[tuple[int, list[Record]]]:
        """For each result: how many rows passed, and a sample of them in the order drawn."""
        drawn = {
            row: [e.positions[0] for e in _fitting(_in_turn([top]), _ROOM // len(self._samples))]
            for row, top in self._samples.items()
        }
        records = dict(read_at(read, set(chain(*drawn.values()))))
        return [(self._passed[row], [records[at] for at in drawn[row]]) for row in drawn]

    def _examples(self) -> Iterator[Candidate]:
        """Where there is no room for all, every result keeps those of its gravest causes."""
        usable = [each for row, each in self._collectors.items() if row[1] not in self.references]
        for keys in zip_longest(*(collector.gravest() for collector in usable)):
            for collector, key in compress(zip(usable, keys, strict=True), keys):
                yield from (candidate for _, _, candidate in collector.drawn(key)[:EXAMPLES])

    def _count(self, outlines: Mapping[int, Outline]) -> None:
        """Takes one document's records, by their positions."""
        self.documents += 1
        usable = {at: each for at, each in outlines.items() if each.row[1] not in self.references}
        candidate = _candidate(outlines, usable.values())
        ranked = candidate.rank, candidate
        for position, outline in outlines.items():
            self._collectors[outline.row].add(outline, position, candidate)
        for outcome in {o for each in outlines.values() for o in _SET_APART if o in each.outcomes}:
            self._apart[outcome].add(ranked)
        if any("failed" not in each.outcomes for each in usable.values()):
            self._worst[outline.row[0]].add(ranked)
        for position, outline in usable.items():
            row, own = outline.row, (outline.severity, candidate)
            if len(usable) > 1 and outline.leaks:
                self._by_method[row].add(own)
            by_facet = self._by_facet[row]
            for facet in outline.facets:
                if facet in by_facet or len(by_facet) < _MOST_FACETS:
                    by_facet[facet].add(own)
            if outline.passed:
                self._passed[row] += 1
                alone = Candidate((), (position,), outline.lengths[1], True)
                self._samples[row].add(((-outline.lot,), alone))


def _candidate(outlines: Mapping[int, Outline], usable: Collection[Outline]) -> Candidate:
    positions, size = tuple(outlines), 0
    for outline in outlines.values():
        original, output = outline.lengths
        size += min(output, LONGEST_TEXT) + _FOR_A_LEAK * outline.findings
    rank = (*map(sum, zip(*[each.severity for each in usable], strict=True)), -positions[0])
    clean = not any(each.outcomes for each in usable)
    return Candidate(rank, positions, size + min(original, LONGEST_TEXT), clean)


def _tops(most: int) -> defaultdict[Any, Top[Ranked]]:
    return defaultdict(lambda: Top(most))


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
