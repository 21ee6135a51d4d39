"""The metrics that results can hold: the built-in ones, and those that they describe."""

from collections.abc import Iterable, Sequence

import numpy as np

from spia_eval.evaluators.base import Metric, Ratio, Totals, Values
from spia_eval.evaluators.registry import METRICS
from spia_eval.store.schema import PluginMetric, Result

_STORED = PluginMetric.model_fields.keys() - {"ratio"}


def metrics_of(results: Iterable[Result]) -> dict[str, Metric]:
    described = {name: each for result in results for name, each in result.plugin_metrics.items()}
    return METRICS | {name: _metric(name, each) for name, each in described.items()}


def measured_metrics(results: Sequence[Result]) -> list[Metric]:
    """Those that some result has a value for, in the catalog's order."""
    known = metrics_of(results).values()
    return [metric for metric in known if any(r.value(metric.name) is not None for r in results)]


def describe_metric(metric: Metric) -> PluginMetric:
    described = PluginMetric(**{name: getattr(metric, name) for name in _STORED})
    if isinstance(formula := metric.compute, Ratio):
        described.ratio = formula.part, formula.whole, formula.complement
    else:
        described._compute = formula
    return described


def _metric(name: str, described: PluginMetric) -> Metric:
    compute = Ratio(*described.ratio) if described.ratio else described._compute or _unknown
    return Metric(name=name, compute=compute, **described.model_dump(include=_STORED))


def _unknown(total: Totals) -> Values:
    return np.full_like(total(""), np.nan)
