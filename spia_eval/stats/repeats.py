"""`--repeats`: a document's records under several seeds count as one document.

Their counts are summed, so intervals and tests redraw documents, and never outputs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from spia_eval.store.schema import Record, StoredEvaluation


class Repeats:
    """Of one result."""

    def __init__(self, repeats: int) -> None:
        self._repeats = repeats
        self._waiting: dict[str, list[Record]] = defaultdict(list)
        # For each seed: evaluator -> its summed counts.
        self.totals = [defaultdict[str, Counter[str]](Counter) for _ in range(repeats)]

    def joined(self, record: Record) -> Record | None:
        """One record for the document, once its last has come."""
        if self._repeats == 1:
            return record
        for name, evaluation in record.evaluations.items():
            self.totals[record.repeat][name].update(evaluation.counts)
        self._waiting[record.id].append(record)
        whole = len(self._waiting[record.id]) == self._repeats
        return _joined(self._waiting.pop(record.id)) if whole else None


def _joined(records: Sequence[Record]) -> Record:
    joined = Record(dataset=records[0].dataset, method=records[0].method, id=records[0].id, text="")
    for record in records:
        joined.errors |= record.errors
        joined.unchecked |= record.unchecked
        joined.strays += record.strays
        joined.reused |= record.reused
    for name in dict.fromkeys(name for each in records for name in each.evaluations):
        counts = _summed(each.counts_of(name) for each in records)
        joined.evaluations[name] = StoredEvaluation(counts=counts)
    for name in dict.fromkeys(name for each in records for name in each.forfeits):
        joined.forfeits[name] = _summed(each.charged(name) for each in records)
    return joined


def _summed(counts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    total = Counter[str]()
    for each in counts:
        total.update(each)
    return dict(total)
