"""Counts a run's causes and chooses the documents to show, as its records stream past."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from spia_eval.causes.collector import EXAMPLES, Collector
from spia_eval.causes.outline import Outline, outline_of
from spia_eval.causes.samples import Drawn, read_samples
from spia_eval.report.selection import Candidate, KeptDocuments, Selector
from spia_eval.stats.comparability import is_reference
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import Cause, Record, Result, RunSummary

# More than a round of the runner, within which all of a document's records come.
_MOST_WAITING = 5_000


class Survey:
    """It keeps only the positions of records. Those that are shown are read again."""

    def __init__(self, is_reference_line: Mapping[str, bool]) -> None:
        self._methods = len(is_reference_line)
        # What `none` leaves must not decide the order, unless nothing else was run.
        self.references = {method for method, is_one in is_reference_line.items() if is_one}
        if len(self.references) == self._methods:
            self.references = set()
        self._selector, self._position = Selector(self.references), 0
        self._collectors = defaultdict[tuple[str, str], Collector[Candidate]](Collector)
        self._waiting: dict[tuple[str, str], dict[int, Outline]] = {}

    @classmethod
    def of(cls, summary: RunSummary, records: Iterable[Record]) -> "Survey":
        survey = cls({each.method: is_reference(each) for each in summary.results})
        for record in records:
            survey.add(outline_of(record, summary.seed))
        return survey

    def add(self, outline: Outline) -> None:
        """Takes every record of the run, in the order of its file."""
        if not outline.repeat:
            key = outline.dataset, outline.id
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
            collector = self._collectors[result.dataset, result.method]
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
        draws = self._collectors[result.dataset, result.method].drawn(cause.key)
        return [(draw.position, cause.key) for draw in draws]

    def kept(self) -> KeptDocuments:
        # Where there is no room for all, every result keeps the examples of its gravest causes.
        examples = [
            (number, draw.document)
            for (_, method), collector in self._collectors.items()
            if method not in self.references
            for number, key in enumerate(collector.gravest())
            for draw in collector.drawn(key)[:EXAMPLES]
        ]
        return self._selector.kept(each for _, each in sorted(examples, key=lambda pair: pair[0]))

    def _count(self, key: tuple[str, str]) -> None:
        outlines = self._waiting.pop(key)
        candidate = self._selector.add(outlines)
        for position, outline in outlines.items():
            self._collectors[outline.dataset, outline.method].add(outline, position, candidate)
