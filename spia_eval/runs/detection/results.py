"""From detections to QuasiLeak-Bench's figures, with intervals, slices and a signature."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qlb import Parameters
from qlb.metrics import COUNTS
from qlb.shift import SHIFT_COUNTS, count_shift
from spia_eval.datasets.qlb_corpus import Corpus
from spia_eval.evaluators.base import Caveat, Metric
from spia_eval.evaluators.detection import SHIFT_METRICS, UNREADABLE, Detection, DetectionEvaluator
from spia_eval.stats.counts import CountTable
from spia_eval.stats.statistics import (
    estimate_breakdowns,
    estimate_metrics,
    paired_difference,
    small_sample_caveat,
)
from spia_eval.store.schema import Estimate, RoleUsage, SliceEstimate
from spia_eval.version import __version__

SOLUTION_FORMAT = "qlb.solution.v1"
HEADLINE = "P-GF1"
CHANGE = f"delta_{HEADLINE}"


@dataclass(frozen=True)
class Figures:
    """Estimates run from 0 to 1, as everywhere; QLB's own scale of 100 is for output."""

    dataset: str
    metrics: Sequence[Metric]
    estimates: dict[str, Estimate]
    counts: dict[str, int]
    settings: dict[str, str]
    warnings: list[Caveat]

    @property
    def signature(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in self.settings.items())

    def as_json(self) -> dict[str, Any]:
        scaled = {name: _scaled(estimate) for name, estimate in self.estimates.items()}
        return {
            **{name: estimate.pop("value") for name, estimate in scaled.items()},
            **self.counts,
            "intervals": scaled,
            "signature": self.signature,
            "warnings": [{"code": each.code, "message": each.message} for each in self.warnings],
        }


@dataclass(frozen=True)
class DetectionFigures(Figures):
    # P-GR by dimension and slice.
    slices: dict[str, dict[str, SliceEstimate]]
    table: CountTable

    def as_json(self) -> dict[str, Any]:
        slices = {
            dimension: {name: _scaled(e) | {"count": int(e.count)} for name, e in named.items()}
            for dimension, named in self.slices.items()
        }
        return super().as_json() | {"slices": slices}


@dataclass(frozen=True)
class ShiftFigures(Figures):
    original: DetectionFigures
    reassigned: DetectionFigures
    # Of the change in the headline.
    p_value: float | None

    def as_json(self) -> dict[str, Any]:
        arms = {"original": self.original.as_json(), "reassigned": self.reassigned.as_json()}
        return arms | super().as_json() | {"p_value": self.p_value}


@dataclass(frozen=True)
class DetectorRun:
    figures: DetectionFigures | ShiftFigures
    files: list[Path]
    # Message id -> why it has no answer. It is in no figure, and has no row in its arm's file.
    failures: dict[str, str]
    usage: dict[str, RoleUsage]

    def as_json(self) -> dict[str, Any]:
        return self.figures.as_json() | {
            "settings": self.figures.settings,
            "format": SOLUTION_FORMAT,
            "files": [file.name for file in self.files],
            "failed": len(self.failures),
            "failures": self.failures,
            "usage": {role: usage.model_dump() for role, usage in self.usage.items()},
        }


@dataclass(frozen=True)
class Scorer:
    corpus: Corpus
    parameters: Parameters
    seed: int
    # The signature of the detector, if it was run here.
    detector: Mapping[str, str] | None = None

    def tally(self, detections: Iterable[Detection]) -> CountTable:
        evaluator, table = DetectionEvaluator(self.parameters), CountTable()
        for detection in detections:
            table.add(detection.message.id, evaluator.evaluate(detection).counts)
        return table

    def score(self, detections: Iterable[Detection]) -> DetectionFigures:
        evaluator, table = DetectionEvaluator(self.parameters), self.tally(detections)
        is_model = self.detector is not None and "prompt" in self.detector
        metrics = [*evaluator.metrics, UNREADABLE] if is_model else evaluator.metrics
        totals = table.totals()
        small = small_sample_caveat(table, [m for m in metrics if m.name == HEADLINE])
        notes = [Caveat("dataset", note) for note in self.corpus.notes]
        return DetectionFigures(
            self.corpus.name,
            metrics,
            estimate_metrics(table, metrics, self.seed),
            {name: int(totals.get(count, 0)) for name, count in COUNTS.items()},
            {
                "version": __version__,
                "scorer": DetectionEvaluator.version,
                "data": self.corpus.digest,
                **evaluator.signature(),
                "seed": str(self.seed),
                **(self.detector or {}),
            },
            [*notes, *evaluator.caveats(totals), *filter(None, [small])],
            estimate_breakdowns(table, metrics, self.seed).get("P-GR", {}),
            table,
        )

    def shift(self, original: Iterable[Detection], reassigned: Iterable[Detection]) -> ShiftFigures:
        """Over the messages that have a detection in both arms."""
        after_of = {detection.message.id: detection for detection in reassigned}
        cases = [(d, after_of[d.message.id]) for d in original if d.message.id in after_of]
        table = CountTable()
        for case in cases:
            table.add(case[0].message.id, count_shift(*(d.score(self.parameters) for d in case)))
        before, after = (self.score(case[arm] for case in cases) for arm in (0, 1))
        headline = next(metric for metric in before.metrics if metric.name == HEADLINE)
        paired = paired_difference(after.table, before.table, headline, self.seed)
        change = Estimate(value=paired.value, low=paired.low, high=paired.high) if paired else None
        totals = table.totals()
        return ShiftFigures(
            self.corpus.name,
            SHIFT_METRICS,
            {CHANGE: change or Estimate(), **estimate_metrics(table, SHIFT_METRICS, self.seed)},
            {name: int(totals.get(name, 0)) for name in SHIFT_COUNTS},
            before.settings,
            _of_both_arms(before.warnings, after.warnings),
            before,
            after,
            paired.p_value if paired else None,
        )


def _of_both_arms(original: list[Caveat], reassigned: list[Caveat]) -> list[Caveat]:
    shared = [caveat for caveat in original if caveat in reassigned]
    return shared + [
        Caveat(caveat.code, f"{arm} arm: {caveat.message}")
        for arm, caveats in (("Original", original), ("Reassigned", reassigned))
        for caveat in caveats
        if caveat not in shared
    ]


def _scaled(estimate: Estimate) -> dict[str, float | None]:
    ends = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return {name: None if end is None else round(100 * end, 10) for name, end in ends.items()}
