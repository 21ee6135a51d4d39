"""The built-in evaluators and their metrics. A new evaluator is one entry here."""

from dataclasses import replace

from spia_eval.documents import Mode
from spia_eval.evaluators.base import Evaluator, Metric
from spia_eval.evaluators.cues import CueEvaluator
from spia_eval.evaluators.inference import InferenceEvaluator, StandInInferenceEvaluator
from spia_eval.evaluators.linkage import LinkageEvaluator
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.evaluators.sensitive import SensitiveEvaluator, StandInSensitiveEvaluator
from spia_eval.evaluators.spans import SpanEvaluator
from spia_eval.evaluators.utility import UtilityEvaluator

EVALUATORS: tuple[type[Evaluator], ...] = (
    SpanEvaluator,
    InferenceEvaluator,
    StandInInferenceEvaluator,
    SensitiveEvaluator,
    StandInSensitiveEvaluator,
    UtilityEvaluator,
    CueEvaluator,
    ScanEvaluator,
    LinkageEvaluator,
)


def offered(mode: Mode) -> dict[str, type[Evaluator]]:
    return {each.name: each for each in EVALUATORS if mode in each.modes}


def declared_metrics(evaluator: Evaluator | type[Evaluator]) -> list[Metric]:
    question = evaluator.question or evaluator.name
    first, *rest = evaluator.metrics
    metrics = [replace(first, leading=True, main=True), *rest]
    return [replace(metric, evaluator=evaluator.name, question=question) for metric in metrics]


METRICS_OF = {each.name: declared_metrics(each) for each in EVALUATORS}
METRICS = {metric.name: metric for metrics in METRICS_OF.values() for metric in metrics}
