"""From detections to a result, and from a result to QuasiLeak-Bench's own JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from qlb import Parameters
from qlb.metrics import COUNTS
from qlb.shift import SHIFT_COUNTS, count_shift
from spia_eval.datasets.qlb_corpus import Corpus
from spia_eval.evaluators.base import Caveat
from spia_eval.evaluators.detection import (
    CHANGE,
    HEADLINE,
    SHIFT_METRICS,
    Detection,
    DetectionEvaluator,
)
from spia_eval.stats.counts import CountTable
from spia_eval.stats.statistics import (
    estimate_breakdowns,
    estimate_metrics,
    paired_difference,
    small_sample_caveat,
)
from spia_eval.store.schema import Estimate, Result, ResultWarning
from spia_eval.version import __version__


@dataclass(frozen=True)
class Shift:
    """The same messages under two policies."""

    original: Result
    reassigned: Result
    change: Result
    p_value: float | None


@dataclass(frozen=True)
class Scorer:
    corpus: Corpus
    parameters: Parameters
    seed: int
    # The signature of the detector, if it was run here.
    detector: Mapping[str, str] | None = None

    def tally(self, detections: Iterable[Detection]) -> CountTable:
        evaluator, table = self._evaluator, CountTable()
        for detection in detections:
            table.add(detection.message.id, evaluator.evaluate(detection).counts)
        return table

    def score(self, detections: Iterable[Detection]) -> Result:
        return self._result(self.tally(detections))

    def shift(self, original: Iterable[Detection], reassigned: Iterable[Detection]) -> Shift:
        """Over the messages that have a detection in both arms."""
        after_of = {detection.message.id: detection for detection in reassigned}
        cases = [(d, after_of[d.message.id]) for d in original if d.message.id in after_of]
        table = CountTable()
        for case in cases:
            table.add(case[0].message.id, count_shift(*(d.score(self.parameters) for d in case)))
        arms = [self.tally(case[arm] for case in cases) for arm in (0, 1)]
        before, after = map(self._result, arms)
        paired = paired_difference(arms[1], arms[0], self._evaluator.headline, self.seed)
        change = Estimate(value=paired.value, low=paired.low, high=paired.high) if paired else None
        figures = {
            "metrics": {CHANGE: change or Estimate()}
            | estimate_metrics(table, SHIFT_METRICS, self.seed),
            "breakdowns": {},
            "counts": {"shift": {name: table.totals().get(name, 0) for name in SHIFT_COUNTS}},
            "warnings": _of_both_arms(before.warnings, after.warnings),
        }
        p_value = paired.p_value if paired else None
        return Shift(before, after, before.model_copy(update=figures), p_value)

    @property
    def _evaluator(self) -> DetectionEvaluator:
        return DetectionEvaluator(self.parameters, of_model="prompt" in (self.detector or {}))

    def _result(self, table: CountTable) -> Result:
        evaluator, totals = self._evaluator, table.totals()
        settings = {"version": __version__, "scorer": evaluator.version, "data": self.corpus.digest}
        settings |= {**evaluator.signature(), "seed": str(self.seed), **(self.detector or {})}
        caveats = [
            *(Caveat("dataset", note) for note in self.corpus.notes),
            *evaluator.caveats(totals),
            small_sample_caveat(table, [evaluator.headline]),
        ]
        return Result(
            dataset=self.corpus.name,
            method=settings.get("detector", "predictions"),
            documents=int(totals.get("n_docs", 0)),
            failed=0,
            signature="|".join(f"{name}:{value}" for name, value in settings.items()),
            settings=settings,
            evaluators=[evaluator.name],
            metrics=estimate_metrics(table, evaluator.metrics, self.seed),
            breakdowns=estimate_breakdowns(table, evaluator.metrics, self.seed),
            counts={evaluator.name: {name: totals.get(own, 0) for name, own in COUNTS.items()}},
            warnings=[ResultWarning(code=c.code, message=c.message) for c in caveats if c],
        )


def as_json(scored: Result | Shift) -> dict[str, Any]:
    """Flat, and on QLB's scale of 100."""
    if isinstance(scored, Shift):
        arms = {"original": as_json(scored.original), "reassigned": as_json(scored.reassigned)}
        return arms | as_json(scored.change) | {"p_value": scored.p_value}
    scaled = {name: _scaled(estimate) for name, estimate in scored.metrics.items()}
    slices = {
        dimension: {name: _scaled(e) | {"count": int(e.count)} for name, e in named.items()}
        for dimension, named in scored.breakdowns.get("P-GR", {}).items()
    }
    return {
        **{name: estimate.pop("value") for name, estimate in scaled.items()},
        **{name: int(n) for counts in scored.counts.values() for name, n in counts.items()},
        "intervals": scaled,
        "signature": scored.signature,
        "warnings": [each.model_dump(exclude={"voids"}) for each in scored.warnings],
        **({"slices": slices} if HEADLINE in scaled else {}),
    }


def _of_both_arms(before: list[ResultWarning], after: list[ResultWarning]) -> list[ResultWarning]:
    shared = [warning for warning in before if warning in after]
    return shared + [
        ResultWarning(code=warning.code, message=f"{arm} arm: {warning.message}")
        for arm, warnings in (("Original", before), ("Reassigned", after))
        for warning in warnings
        if warning not in shared
    ]


def _scaled(estimate: Estimate) -> dict[str, float | None]:
    ends = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return {name: None if end is None else round(100 * end, 10) for name, end in ends.items()}
