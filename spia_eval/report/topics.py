"""How the metrics are grouped and introduced to a reader who has not read the papers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spia_eval.evaluators.base import Metric
from spia_eval.evaluators.registry import METRICS
from spia_eval.stats.comparability import voided
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Result

_CONTROLS_QUESTION = "Controls: how much does this adversary miss anyway?"
_SLICE_NAMES = {
    "target": "Main person",
    "others": "Everyone else",
    "IDENTIFICATION_NUMBER": "ID number",
    "DRIVER_LICENSE_NUMBER": "Driving licence",
    "iban": "IBAN",
    "ip_address": "IP address",
    "mac_address": "MAC address",
}


@dataclass(frozen=True)
class Topic:
    question: str
    metrics: list[Metric]


def measured(results: Sequence[Result]) -> list[Metric]:
    """The metrics that some result has a value for, in the catalog's order."""
    return [
        metric
        for metric in metrics_of(results).values()
        if any(value_of(result, metric.name) is not None for result in results)
    ]


def value_of(result: Result, metric: str) -> float | None:
    return result.metrics[metric].value if metric in result.metrics else None


def is_voided(result: Result, metric: str) -> bool:
    return voided(result, metric) is not None


def slice_name(name: str) -> str:
    """`PHONE_NUMBER` as "Phone number"."""
    return _SLICE_NAMES.get(name) or name.replace("_", " ").capitalize()


def how_to_read(metrics: Iterable[Metric]) -> str:
    lower = [metric.label for metric in metrics if metric.lower_is_better]
    exception = f", except for {', '.join(lower)}" if lower else ""
    return f"Shares from 0 to 1, with 95% intervals. Higher is better{exception}."


def topics(metrics: Iterable[Metric]) -> list[Topic]:
    """The metrics under the question that they answer, with the controls last."""
    grouped: dict[str, list[Metric]] = {}
    # What a method costs is read after what it protects.
    costs = {
        metric.evaluator for metric in METRICS.values() if metric.leading and metric.utility_axis
    }
    for metric in sorted(
        metrics,
        key=lambda metric: (metric.control, not metric.control and metric.evaluator in costs),
    ):
        grouped.setdefault(_CONTROLS_QUESTION if metric.control else metric.question, []).append(
            metric
        )
    return [Topic(*each) for each in grouped.items()]


def in_reading_order(metrics: Iterable[Metric]) -> list[Metric]:
    return [metric for topic in topics(metrics) for metric in topic.metrics]
