"""QuasiLeak-Bench's detector scoring: counts for each message, and the metrics over them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import NamedTuple

from qlb import Message, Parameters, Prediction, score_message
from qlb.metrics import SHARES, SLICES, count_message, formulas, sliced_credits
from qlb.scoring import MessageScore
from qlb.shift import SHIFT_FORMULAS
from spia_eval.documents import Span
from spia_eval.evaluators.base import Caveat, Evaluation, Metric, ratio, sliced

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
}
_WHY_NULL = {
    "aligned": "nothing is aligned",
    "hide_cues": "no HIDE cues",
    "distractors": "no distractors",
    "n_no_hide": "all have HIDE groups",
}
UNREADABLE = Metric(
    "unreadable",
    "Unreadable answers",
    "Answers that could not be read",
    ratio("unreadable", "n_docs"),
    "n_docs",
    "no messages",
)
SHIFT_METRICS = (
    Metric(
        "Suppress",
        "Suppress",
        "Of the groups found that are HIDE no longer, the share dropped",
        SHIFT_FORMULAS["Suppress"],
        "N_suppress",
        "no group that was found stopped being HIDE",
    ),
    Metric(
        "Surface",
        "Surface",
        "Of the newly HIDE groups, the share found",
        SHIFT_FORMULAS["Surface"],
        "N_surface",
        "no group became HIDE",
    ),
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


class DetectionEvaluator:
    name = "detection"
    # Raised when its counts change.
    version = "1"

    def __init__(self, parameters: Parameters, *, of_model: bool = True) -> None:
        self._parameters = parameters
        self.metrics = _metrics(parameters) + [UNREADABLE] * of_model
        self.headline = next(metric for metric in self.metrics if metric.name == HEADLINE)

    def signature(self) -> Mapping[str, str]:
        return {name: f"{value:.12g}" for name, value in asdict(self._parameters).items()}

    def evaluate(self, case: Detection) -> Evaluation:
        score = case.score(self._parameters)
        counts = count_message(score)
        for slices, credit in sliced_credits(score):
            for groups, credits in _sliced_names(slices):
                counts[groups] = counts.get(groups, 0) + 1
                if credit:
                    counts[credits] = counts.get(credits, 0) + credit
        if invalid := sum([not prediction.is_valid() for prediction in case.predictions]):
            counts["invalid"] = invalid
        if case.unreadable:
            counts["unreadable"] = 1
        return Evaluation(counts)

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = []
        if self._parameters != Parameters():
            message = "The scorer's parameters are not QLB's, so published figures do not compare."
            caveats.append(Caveat("own_parameters", message))
        if invalid := totals.get("invalid"):
            message = (
                f"Predicted groups that are not valid: {invalid:,.0f}. They are scored as they "
                "stand. `spia-eval qlb validate` lists them."
            )
            caveats.append(Caveat("invalid_predictions", message))
        if unreadable := totals.get("unreadable"):
            message = (
                f"{unreadable:,.0f} of {totals['n_docs']:,.0f} answers could not be read and count "
                "as empty. That costs recall, and flatters FAR and DSR."
            )
            caveats.append(Caveat("unreadable_answers", message))
        return caveats


@cache
def _sliced_names(slices: tuple[str | None, ...]) -> list[tuple[str, str]]:
    known = [where for where in zip(SLICES, slices, strict=True) if where[1] is not None]
    return [(sliced("n_hide", *where), sliced("c_P", *where)) for where in known]


def _metrics(parameters: Parameters) -> list[Metric]:
    formula = formulas(parameters)
    metrics = []
    for stage, stage_name in _STAGES.items():
        for side, (side_name, over) in _SIDES.items():
            name = f"{stage}-{side}"
            meaning = f"Group {side_name} at the {stage_name.lower()} stage"
            slices = SLICES if name == "P-GR" else ()
            metrics.append(Metric(name, name, meaning, formula[name], over, "no messages", slices))
    for name, meaning in _SHARES.items():
        over = SHARES[name][1]
        metrics.append(Metric(name, name, meaning, formula[name], over, _WHY_NULL[over]))
    return metrics
