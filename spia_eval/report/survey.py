"""Counts a run's causes and chooses the documents to show, as its records stream past.

Its memory does not grow with their number.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from spia_eval.causes.collector import EXAMPLES, Collector, Top
from spia_eval.causes.outline import Facet, Outline, outline_of
from spia_eval.causes.samples import Drawn, read_samples
from spia_eval.report.highlights import LONGEST_TEXT
from spia_eval.stats.comparability import REFERENCES
from spia_eval.store.folder import ReadRecords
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


class KeptDocuments(NamedTuple):
    # In the page's order.
    whole: list[Candidate]
    lines: list[Candidate]
    seen: int
    # For each dataset and method: how many records passed, and the positions of a sample.
    samples: list[tuple[int, list[int]]]


class _Selector:
    """Keeps the worst documents, and the worst few for whatever can be filtered by."""

    def __init__(self, references: Collection[str]) -> None:
        self._references, self._seen = references, 0
        # By dataset, and by outcome.
        self._worst, self._apart = _tops(MOST_DOCUMENTS), _tops(_MOST_LINES)
        # By dataset and method.
        self._by_method, self._samples = _tops(_FOR_EACH_METHOD), _tops(SAMPLE)
        self._by_facet = defaultdict[Any, dict[Facet, Top[Ranked]]](lambda: _tops(_FOR_EACH_FACET))
        self._passed = defaultdict[tuple[str, str], int](int)

    def add(self, outlines: Mapping[int, Outline]) -> Candidate:
        """Takes one document's records, by their positions."""
        self._seen += 1
        usable, size, outcomes = [], 0, set[str]()
        for position, outline in outlines.items():
            original, output = outline.lengths
            size += min(output, LONGEST_TEXT) + _FOR_A_LEAK * outline.findings
            outcomes |= outline.outcomes
            if outline.row[1] not in self._references:
                usable.append((position, outline))
        positions = tuple(outlines)
        rank = (*map(sum, zip(*[each.severity for _, each in usable], strict=True)), -positions[0])
        clean = not any(each.outcomes for _, each in usable)
        candidate = Candidate(rank, positions, size + min(original, LONGEST_TEXT), clean)
        for outcome in outcomes.intersection(_SET_APART):
            self._apart[outcome].add((rank, candidate))
        if any("failed" not in each.outcomes for _, each in usable):
            self._worst[outline.row[0]].add((rank, candidate))
        for position, outline in usable:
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
        samples = []
        for row, top in self._samples.items():
            drawn = _fitting(_in_turn([top]), _ROOM // len(self._samples))
            samples.append((self._passed[row], [each.positions[0] for each in drawn]))
        return KeptDocuments(sorted(kept, key=lambda each: each.clean), lines, self._seen, samples)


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


class Survey:
    """It keeps only the positions of records. Those that are shown are read again."""

    def __init__(self, kinds: Mapping[str, str | None]) -> None:
        """Takes the kind of each method, by its label."""
        self._methods = len(kinds)
        # What `none` leaves must not decide the order, unless nothing else was run.
        self.references = {method for method, kind in kinds.items() if kind in REFERENCES}
        if len(self.references) == self._methods:
            self.references = set()
        self._selector, self._position = _Selector(self.references), 0
        self._collectors = defaultdict[tuple[str, str], Collector](Collector)
        self._waiting: dict[tuple[str, str], dict[int, Outline]] = {}

    @classmethod
    def of(cls, summary: RunSummary, records: Iterable[Record] = ()) -> "Survey":
        survey = cls({each.method: each.settings.get("method") for each in summary.results})
        for record in records:
            survey.add(outline_of(record, summary.seed))
        return survey

    def add(self, outline: Outline) -> None:
        """Takes every record of the run, in the order of its file."""
        if not outline.repeat:
            key = outline.row[0], outline.id
            self._waiting.setdefault(key, {})[self._position] = outline
            if len(self._waiting[key]) >= self._methods:
                self._count(key)
            elif len(self._waiting) > _MOST_WAITING:
                self._count(next(iter(self._waiting)))
        self._position += 1

    def fill_in(self, summary: RunSummary, read: ReadRecords) -> None:
        """Gives each result its counts and causes. Masking trials that it has are kept."""
        for key in list(self._waiting):
            self._count(key)
        examples: list[tuple[Cause, Drawn]] = []
        for result in summary.results:
            collector = self._collectors[result.row]
            trials = {cause.key: cause.trial for cause in result.causes}
            result.causes, result.leaks = collector.causes(), collector.leaks()
            result.documents_with = dict(sorted(collector.documents_with.items()))
            for cause in result.causes:
                cause.trial = trials.get(cause.key)
                examples += ((cause, each) for each in self.drawn(result, cause)[:EXAMPLES])
        samples = read_samples((drawn for _, drawn in examples), read)
        for cause, drawn in examples:
            cause.examples.append(samples[drawn].example)

    def drawn(self, result: Result, cause: Cause) -> list[Drawn]:
        return [(at, cause.key) for _, at, _ in self._collectors[result.row].drawn(cause.key)]

    def kept(self) -> KeptDocuments:
        # Where there is no room for all, every result keeps the examples of its gravest causes.
        examples = [
            (number, candidate)
            for (_, method), collector in self._collectors.items()
            if method not in self.references
            for number, key in enumerate(collector.gravest())
            for _, _, candidate in collector.drawn(key)[:EXAMPLES]
        ]
        return self._selector.kept(each for _, each in sorted(examples, key=lambda pair: pair[0]))

    def _count(self, key: tuple[str, str]) -> None:
        outlines = self._waiting.pop(key)
        candidate = self._selector.add(outlines)
        for position, outline in outlines.items():
            self._collectors[outline.row].add(outline, position, candidate)
