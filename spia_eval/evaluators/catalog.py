"""Every metric, by evaluator and by name. Saved runs are read through it too."""

from adversaries.support.errors import unknown_name
from spia_eval.evaluators import cues, inference, scan, spans, utility
from spia_eval.evaluators.base import Metric

METRICS_OF: dict[str, tuple[Metric, ...]] = {
    "spans": spans.METRICS,
    "inference": inference.METRICS,
    "utility": utility.METRICS,
    "cues": cues.METRICS,
    "scan": scan.METRICS,
}
METRICS = {metric.name: metric for metrics in METRICS_OF.values() for metric in metrics}
EVALUATOR_OF = {metric.name: name for name, metrics in METRICS_OF.items() for metric in metrics}


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise unknown_name("metric", name, METRICS)
    return METRICS[name]
