"""What became of one result's documents, beside their counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from adversaries.identifiers.kinds import plural
from adversaries.support.errors import first_few
from spia_eval.evaluators.base import Caveat, Metric, is_sliced
from spia_eval.store.schema import FAILED, Coverage, Record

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
        # Documents by evaluator, why it did not judge them, and the counts that hold even so.
        self._not_judged = Counter[tuple[str, str, frozenset[str]]]()
        # Documents with strays, and with each kind of them: in the output (True) or in the id.
        self._with_strays = Counter[bool]()
        self._stray_kinds: dict[bool, Counter[str]] = defaultdict(Counter)

    def add(self, record: Record) -> None:
        self.reused += record.reused
        if record.strays:
            self._add_strays(record)
        if not (record.errors or record.unchecked):
            return
        for name, forfeit in record.forfeits.items():
            if why := record.unchecked.get(name) or (record.errors and FAILED):
                kept = (n for n in record.counts_of(name) if n not in forfeit and not is_sliced(n))
                self._not_judged[name, why, frozenset(kept)] += 1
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

    def coverage(
        self, evaluator: str, metric: Metric, documents: int, unjudged: Mapping[str, float]
    ) -> Coverage:
        """`unjudged` is what the evaluator itself declares."""
        not_judged = Counter({why: round(number) for why, number in unjudged.items()})
        for (name, why, kept), number in self._not_judged.items():
            if name == evaluator and metric.over not in kept:
                not_judged[why] += number
        judged = max(0, documents - not_judged.total())
        return Coverage(judged=judged, not_judged=dict((+not_judged).most_common()))

    def caveats(self, documents: int) -> Iterator[Caveat]:
        for in_output, number in self._with_strays.items():
            kinds = sorted(self._stray_kinds[in_output].items())
            listed = ", ".join(f"{plural(kind)}: {count:,}" for kind, count in kinds)
            if in_output:
                yield Caveat(
                    "identifiers_of_others",
                    f"For {number:,} of {documents:,} documents the output holds an identifier "
                    f"from another document's original ({listed}). Each counts as leaked.",
                )
            else:
                yield Caveat(
                    "identifiers_in_ids",
                    f"{number:,} of {documents:,} ids hold an identifier ({listed}). An id travels "
                    "with its output, so each counts as left. Name a neutral column with "
                    "--id-column, or remove the ids.",
                )
        if self.unchecked:
            reasons = first_few(f"{n:,} {reason}" for reason, n in self._reasons.most_common())
            yield Caveat(
                "unchecked_documents",
                f"{self.unchecked:,} of {documents:,} documents were not checked by "
                f"{' and '.join(self.unchecked_by)}: {reasons}. Those metrics say little or "
                "nothing of them, so they count as fully leaked in their gates.",
            )

    def _add_strays(self, record: Record) -> None:
        found = {(each.span is not None, each.kind) for each in record.strays}
        self._with_strays.update({in_output for in_output, _ in found})
        for in_output, kind in found:
            self._stray_kinds[in_output][kind] += 1
