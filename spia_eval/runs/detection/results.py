"""Scores a detector's answers: counts, metrics, the result, and QuasiLeak-Bench's own JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from qlb import Message, Parameters, Prediction, score_message
from qlb.metrics import (
    COUNTS,
    SHARES,
    SHIFT_COUNTS,
    SHIFT_SHARES,
    SLICES,
    count_message,
    count_shift,
    formulas,
    share,
    sliced_credits,
)
from qlb.scoring import MessageScore
from spia_eval.datasets.qlb_corpus import Corpus
from spia_eval.documents import Span
from spia_eval.evaluators.base import Caveat, Counts, Metric, ratio, sliced
from spia_eval.stats.counts import CountTable
from spia_eval.stats.statistics import (
    estimate_metrics,
    fill_in_estimates,
    paired_difference,
    small_sample_caveat,
)
from spia_eval.store.schema import Estimate, Result, ResultWarning
from spia_eval.version import __version__

# Raised when the counts change.
_VERSION = "1"
HEADLINE = "P-GF1"
CHANGE = f"delta_{HEADLINE}"

_STAGES = {"P": "Policy", "B": "Binding", "E": "Evidence"}
_SIDES = {"GP": ("precision", "n_pred"), "GR": ("recall", "n_hide"), "GF1": ("F1", "n_hide")}
_SHARES = {
    "E_C": "Completeness of aligned groups",
    "E_L": "Their spans that are gold cues",
    "B_G": "Their cues that are the group's own",
    "B_A": "Their attributes that are right",
    "E_R": "HIDE cues found by any span",
    "DSR": "Distractors taken (lower is better)",
    "FAR": "False alarms (lower is better)",
    "Suppress": "Of the groups found that are HIDE no longer, the share dropped",
    "Surface": "Of the newly HIDE groups, the share found",
}
_WHY_NULL = {
    "aligned": "nothing is aligned",
    "hide_cues": "no HIDE cues",
    "distractors": "no distractors",
    "n_no_hide": "all have HIDE groups",
    "N_suppress": "no group that was found stopped being HIDE",
    "N_surface": "no group became HIDE",
}
UNREADABLE = Metric(
    "unreadable",
    "Unreadable answers",
    "Answers that could not be read",
    ratio("unreadable", "n_docs"),
    "n_docs",
    "no messages",
)


class Detection(NamedTuple):
    """A message, and what a detector made of it."""

    message: Message
    predictions: Sequence[Prediction]
    # All that a span detector found, before its labels were mapped and filtered.
    raw_spans: Sequence[Span] | None = None
    unreadable: bool = False

    def score(self, parameters: Parameters) -> MessageScore:
        return score_message(self.message, self.predictions, parameters, self.raw_spans)

    def counts(self, parameters: Parameters) -> Counts:
        score = self.score(parameters)
        counts = count_message(score)
        for slices, credit in sliced_credits(score):
            for groups, credits in _sliced_names(slices):
                counts[groups] = counts.get(groups, 0) + 1
                if credit:
                    counts[credits] = counts.get(credits, 0) + credit
        if invalid := sum([not prediction.is_valid() for prediction in self.predictions]):
            counts["invalid"] = invalid
        if self.unreadable:
            counts["unreadable"] = 1
        return counts


@cache
def _sliced_names(slices: tuple[str | None, ...]) -> list[tuple[str, str]]:
    known = [where for where in zip(SLICES, slices, strict=True) if where[1] is not None]
    return [(sliced("n_hide", *where), sliced("c_P", *where)) for where in known]


def _share_metrics(shares: Mapping[str, tuple[str, str]]) -> list[Metric]:
    return [
        Metric(name, name, _SHARES[name], partial(share, part, whole), whole, _WHY_NULL[whole])
        for name, (part, whole) in shares.items()
    ]


SHIFT_METRICS = _share_metrics(SHIFT_SHARES)


def detection_metrics(parameters: Parameters) -> list[Metric]:
    formula = formulas(parameters)
    metrics = []
    for stage, stage_name in _STAGES.items():
        for side, (side_name, over) in _SIDES.items():
            name = f"{stage}-{side}"
            meaning = f"Group {side_name} at the {stage_name.lower()} stage"
            slices = SLICES if name == "P-GR" else ()
            metrics.append(Metric(name, name, meaning, formula[name], over, "no messages", slices))
    return metrics + _share_metrics(SHARES)


def _caveats(totals: Mapping[str, float], parameters: Parameters) -> Iterator[Caveat]:
    if parameters != Parameters():
        message = "The scorer's parameters are not QLB's, so published figures do not compare."
        yield Caveat("own_parameters", message)
    if invalid := totals.get("invalid"):
        message = (
            f"Predicted groups that are not valid: {invalid:,.0f}. They are scored as they "
            "stand. `spia-eval qlb validate` lists them."
        )
        yield Caveat("invalid_predictions", message)
    if unreadable := totals.get("unreadable"):
        message = (
            f"{unreadable:,.0f} of {totals['n_docs']:,.0f} answers could not be read and count "
            "as empty. That costs recall, and flatters FAR and DSR."
        )
        yield Caveat("unreadable_answers", message)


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
        table = CountTable()
        for detection in detections:
            table.add(detection.message.id, detection.counts(self.parameters))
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
        paired = paired_difference(arms[1], arms[0], self._headline, self.seed)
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
    def _headline(self) -> Metric:
        return next(each for each in detection_metrics(self.parameters) if each.name == HEADLINE)

    def _result(self, table: CountTable) -> Result:
        totals, detector = table.totals(), self.detector or {}
        metrics = detection_metrics(self.parameters) + [UNREADABLE] * ("prompt" in detector)
        settings = {"version": __version__, "scorer": _VERSION, "data": self.corpus.digest}
        settings |= {name: f"{value:.12g}" for name, value in asdict(self.parameters).items()}
        settings |= {"seed": str(self.seed), **detector}
        caveats = [
            *(Caveat("dataset", note) for note in self.corpus.notes),
            *_caveats(totals, self.parameters),
            small_sample_caveat(table, [self._headline]),
        ]
        result = Result(
            dataset=self.corpus.name,
            method=settings.get("detector", "predictions"),
            documents=int(totals.get("n_docs", 0)),
            failed=0,
            signature="|".join(f"{name}:{value}" for name, value in settings.items()),
            settings=settings,
            evaluators=["detection"],
            metrics={},
            counts={"detection": {name: totals.get(own, 0) for name, own in COUNTS.items()}},
            warnings=[ResultWarning(code=c.code, message=c.message) for c in caveats if c],
        )
        fill_in_estimates(result, table, metrics, self.seed)
        return result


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
