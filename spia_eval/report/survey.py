"""Counts a run's causes and chooses the documents to show, as its records stream past."""

from collections import defaultdict
from collections.abc import Iterable

from spia_eval.causes.collector import EXAMPLES, Collector
from spia_eval.report.outcomes import ComparedDocument, Gathering, Lineup
from spia_eval.report.selection import Entry, Selection, Selector, entry_of
from spia_eval.store.schema import Record, Result, RunSummary


class Survey:
    """It keeps only the positions of records. Those that are shown are read again."""

    def __init__(self, lineup: Lineup, seed: int) -> None:
        self._lineup, self._gathering = lineup, Gathering(lineup)
        self._selector, self._position = Selector(), 0
        self._collectors = defaultdict[tuple[str, str], Collector[Entry]](lambda: Collector(seed))

    @classmethod
    def of(cls, summary: RunSummary, records: Iterable[Record]) -> "Survey":
        survey = cls(Lineup.of(summary), summary.seed)
        for record in records:
            survey.add(record)
        return survey

    def add(self, record: Record) -> None:
        if document := self._gathering.add(self._position, record):
            self._count(document)
        self._position += 1

    def collector(self, result: Result) -> Collector[Entry]:
        return self._collectors[result.dataset, result.method]

    def selection(self) -> Selection:
        for document in self._gathering.rest():
            self._count(document)
        # Where there is no room for all, every result keeps the examples of its gravest causes.
        examples = [
            (number, draw.document)
            for (_, method), collector in self._collectors.items()
            if method not in self._lineup.references
            for number, key in enumerate(collector.gravest())
            for draw in collector.drawn(key)[:EXAMPLES]
        ]
        return self._selector.selection(entry for _, entry in sorted(examples, key=lambda e: e[0]))

    def _count(self, document: ComparedDocument) -> None:
        entry = entry_of(document)
        self._selector.add(document, entry)
        for outcome in document.outcomes:
            record = outcome.record
            collector = self._collectors[record.dataset, record.method]
            collector.add(record, outcome.explained, outcome.position, entry)
