"""What became of one result's documents, beside their counts."""

from collections import Counter, defaultdict

from adversaries.support.errors import first_few
from spia_eval.evaluators.base import Caveat
from spia_eval.store.schema import Record

_DISTINCT_FAILURES = 1_000
_FAILURES_SHOWN = 5
_IDS_KEPT = 100


class Outcomes:
    def __init__(self) -> None:
        self.reused = self.unchecked = 0
        self.unchecked_ids: dict[str, list[str]] = defaultdict(list)
        self.unchecked_by = Counter[str]()
        self._reasons = Counter[str]()
        self._failures = Counter[str]()

    def add(self, record: Record) -> None:
        self.reused += record.reused
        self.unchecked += bool(record.unchecked)
        self.unchecked_by.update(record.unchecked.keys())
        for reason in dict.fromkeys(record.unchecked.values()):
            self._reasons[reason] += 1
            if self._reasons[reason] <= _IDS_KEPT:
                self.unchecked_ids[reason].append(record.id)
        for stage, reason in record.errors.items():
            if len(self._failures) < _DISTINCT_FAILURES:
                self._failures[f"{stage}: {reason}"] += 1

    def commonest_failures(self) -> dict[str, int]:
        return dict(sorted(self._failures.items(), key=lambda f: (-f[1], f[0]))[:_FAILURES_SHOWN])

    def caveat(self, documents: int) -> Caveat | None:
        if not self.unchecked:
            return None
        reasons = first_few(f"{count:,} {reason}" for reason, count in self._reasons.most_common())
        message = (
            f"{self.unchecked:,} of {documents:,} documents were not checked by "
            f"{' and '.join(self.unchecked_by)}: {reasons}. They are left out of those metrics, "
            "and count as fully leaked in their gates."
        )
        return Caveat("unchecked_documents", message)
