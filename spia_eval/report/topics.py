"""How the metrics are grouped and introduced to a reader who has not read the papers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spia_eval.causes.names import IDENTIFIER_NAMES, attribute_name, identifier_name, in_sentence
from spia_eval.evaluators.base import Metric
from spia_eval.evaluators.registry import METRICS
from spia_eval.report.numbers import percent
from spia_eval.stats.comparability import voided
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Result

_CONTROLS_QUESTION = "Controls: how much does this adversary miss anyway?"
_ROLES = {"target": "Main person", "others": "Everyone else"}


@dataclass(frozen=True)
class Part:
    """One of the shares that a metric splits into."""

    label: str
    number: int
    # The sum of those before it.
    start: float
    share: float
    leaked: bool

    def __str__(self) -> str:
        return f"{percent(self.share)} {in_sentence(self.label)}"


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
    plain = identifier_name if name in IDENTIFIER_NAMES else attribute_name
    return _ROLES.get(name) or plain(name)


def plain_title(metric: Metric) -> str:
    """Words that need no table around them."""
    return metric.axis_title or metric.label


def parts_of(result: Result, metric: Metric) -> list[Part]:
    """Empty unless it is known where the protection comes from."""
    known, parts, start = metrics_of([result]) if metric.parts else {}, [], 0.0
    for number, name in enumerate(metric.parts):
        if (share := value_of(result, name)) is not None:
            parts.append(Part(known[name].label, number, start, share, name == metric.parts[-1]))
            start += share
    return parts if len(parts) > 1 else []


def how_to_read(metrics: Iterable[Metric]) -> str:
    metrics = list(metrics)
    parts = {name for metric in metrics for name in metric.parts}
    lower = [each.label for each in metrics if each.lower_is_better and each.name not in parts]
    exception = f", except for {', '.join(lower)}" if lower else ""
    return f"Shares from 0 to 1, with 95% intervals. Higher is better{exception}."


def topics(metrics: Iterable[Metric]) -> dict[str, list[Metric]]:
    """The metrics under the question that they answer."""
    grouped: dict[str, list[Metric]] = {}
    for metric in in_reading_order(metrics):
        question = _CONTROLS_QUESTION if metric.control else metric.question
        grouped.setdefault(question, []).append(metric)
    return grouped


def in_reading_order(metrics: Iterable[Metric]) -> list[Metric]:
    """What a method protects, then what it costs, then the controls."""
    costs = {each.evaluator for each in METRICS.values() if each.leading and each.utility_axis}
    return sorted(metrics, key=lambda metric: (metric.control, metric.evaluator in costs))
