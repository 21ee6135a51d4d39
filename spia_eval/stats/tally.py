"""What is kept of one result's records: their counts, and what their failures forfeit."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from adversaries.support.errors import InputError
from spia_eval.stats.counts import CountTable
from spia_eval.stats.repeats import Repeats
from spia_eval.store.folder import RECORDS_FILE, SUMMARY_FILE, SavedRun
from spia_eval.store.schema import Record, Result


class Tally:
    def __init__(self) -> None:
        self.documents = 0
        self.failed = 0
        # By evaluator. One that scored nothing reads as an empty table.
        self.tables: dict[str, CountTable] = defaultdict(CountTable)
        self.forfeits: dict[str, CountTable] = defaultdict(CountTable)
        # (evaluator, count) -> the documents that forfeit some of it
        self.forfeited = Counter[tuple[str, str]]()

    def add(self, record: Record) -> None:
        self.documents += 1
        self.failed += bool(record.errors)
        for evaluator, evaluation in record.evaluations.items():
            partial = evaluator in record.errors or evaluator in record.forfeits
            self.tables[evaluator].add(record.id, evaluation.counts, partial=partial)
        for evaluator, forfeit in record.forfeits.items():
            self.forfeited.update((evaluator, count) for count in forfeit if forfeit[count])
            self.forfeits[evaluator].add(record.id, record.charged(evaluator))

    def charged(self, evaluator: str) -> CountTable:
        """The evaluator's table, with whatever could not be scored counted as fully leaked."""
        table, forfeits = self.tables[evaluator], self.forfeits[evaluator]
        return table.overridden_by(forfeits) if len(forfeits) else table


TalliedResult = tuple[Result, Tally]


def scored_results(run: SavedRun, records: Iterable[Record] | None = None) -> list[TalliedResult]:
    """Each result of a saved run, with the tally of its records, which a caller may pass on."""
    if run.summary.kind == "comparison":
        raise InputError(f"{run.folder} holds a comparison. Give the runs that it was made from.")
    mismatch = InputError(
        f"{run.folder / RECORDS_FILE} does not hold the records of its {SUMMARY_FILE}. "
        "Repeat the run."
    )
    tallies = {result.row: Tally() for result in run.summary.results}
    repeats = {each.row: Repeats(each.repeats) for each in run.summary.results}
    try:
        for record in records or run.records():
            if joined := repeats[record.row].joined(record):
                tallies[record.row].add(joined)
        for tally in tallies.values():
            for table in (*tally.tables.values(), *tally.forfeits.values()):
                table.ids()
    except (LookupError, ValueError) as error:
        raise mismatch from error
    scored = [(result, tallies[result.row]) for result in run.summary.results]
    if any(result.documents != tally.documents for result, tally in scored):
        raise mismatch
    return scored
