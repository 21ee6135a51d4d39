"""A run as flat rows, one for each dataset and method: the pandas frame and the CSV file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from spia_eval.report.numbers import spread
from spia_eval.report.published import CAUTION, published_on
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Estimate, Result, RunSummary

if TYPE_CHECKING:
    from pandas import DataFrame

Value = str | float | bool | None


def to_frame(summary: RunSummary) -> DataFrame:
    import pandas

    frame = pandas.DataFrame(flat_rows(summary))
    # A column of nothing but nulls would otherwise hold objects, and refuse arithmetic.
    return frame.astype({name: float for name in frame if frame[name].isna().all()})


def flat_rows(summary: RunSummary, chosen: Sequence[str] = ()) -> list[dict[str, Value]]:
    """Every row has the same keys, in the same order."""
    ran = {evaluator for result in summary.results for evaluator in result.evaluators}
    metrics = [name for name, each in metrics_of(summary.results).items() if each.evaluator in ran]
    metrics = list(chosen) or metrics
    repeated = any(result.repeats > 1 for result in summary.results)
    rows: list[dict[str, Value]] = [
        {
            "dataset": result.dataset,
            "method": result.method,
            "documents": result.documents,
            "failed": result.failed,
            **_estimates(result, metrics),
            **{f"{m}_sd": spread(result.by_seed.get(m, ())) for m in metrics if repeated},
            **_comparison(result, metrics, summary),
            "voided": " ".join(dict.fromkeys(name for w in result.warnings for name in w.voids)),
            "warnings": " ".join(warning.message for warning in result.warnings),
            "signature": result.signature,
        }
        for result in summary.results
    ]
    published: Iterable[dict[str, Value]] = (
        {"dataset": dataset, "method": row.name, "warnings": CAUTION, **row.figures}
        for dataset in dict.fromkeys(result.dataset for result in summary.results)
        for row in published_on(dataset, summary)
    )
    return rows + [{column: each.get(column) for column in rows[0]} for each in published]


def _estimates(result: Result, metrics: list[str]) -> dict[str, Value]:
    columns: dict[str, Value] = {}
    for name in metrics:
        estimate = result.metrics.get(name, Estimate())
        columns |= {
            name: estimate.value,
            f"{name}_low": estimate.low,
            f"{name}_high": estimate.high,
        }
    return columns


def _comparison(result: Result, metrics: list[str], summary: RunSummary) -> dict[str, Value]:
    differences, frontiers = summary.comparison.differences, summary.comparison.frontiers
    if not differences and not frontiers:
        return {}
    own = {
        difference.metric: difference
        for difference in differences
        if (difference.dataset, difference.method) == (result.dataset, result.method)
    }
    columns: dict[str, Value] = {
        "on_frontier": any(
            frontier.dataset == result.dataset and result.method in frontier.methods
            for frontier in frontiers
        ),
        "baseline": next((difference.baseline for difference in own.values()), ""),
    }
    compared = {difference.metric for difference in differences}
    for name in (name for name in metrics if name in compared):
        found = own.get(name)
        columns |= {
            f"{name}_diff": found.value if found else None,
            f"{name}_diff_low": found.low if found else None,
            f"{name}_diff_high": found.high if found else None,
            f"{name}_p_value": found.p_value if found else None,
            f"{name}_p_holm": found.p_holm if found else None,
        }
    return columns
