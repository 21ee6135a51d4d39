"""Values, intervals and paired tests for any metric, from per-document counts.

Documents are the unit of resampling, since the labels of one document stand or fall together.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from adversaries.support.errors import first_few
from spia_eval.evaluators.base import Caveat, Metric, Totals, Values, is_sliced, sliced
from spia_eval.stats.counts import CountTable
from spia_eval.stats.intervals import TOLERANCE, difference_interval, rate_interval
from spia_eval.stats.resampling import as_totals, bootstrap_sums, swapped_sums
from spia_eval.store.schema import Estimate, SliceEstimate

SMALL_SAMPLE = 30
# The least p-value is 1 / (SWAPS + 1).
SWAPS = 9_999


@dataclass(frozen=True)
class PairedDifference:
    """One table's value minus the baseline's, over the documents that both scored."""

    documents: int
    value: float
    low: float
    high: float
    p_value: float


class _ColumnSums:
    """The total of each count, and the documents that it comes from."""

    def __init__(self, names: Sequence[str], blocks: Iterable[Values]) -> None:
        self._column_of = {name: column for column, name in enumerate(names)}
        self.sums, self._squares, self._documents = np.zeros((3, len(names)))
        for block in blocks:
            self.sums += block.sum(axis=0)
            self._squares += (block**2).sum(axis=0)
            self._documents += (block > 0).sum(axis=0)
        self.totals = as_totals(names, self.sums[np.newaxis])

    def documents(self, count: str) -> int:
        return int(self._documents[self._column_of[count]]) if count in self._column_of else 0

    def effective_documents(self, count: str) -> float:
        """Kish's effective sample size: fewer when some documents hold most of the count."""
        if not self.documents(count):
            return 0
        column = self._column_of[count]
        return float(self.sums[column] ** 2 / self._squares[column])


def estimate_metrics(
    table: CountTable, metrics: Iterable[Metric], seed: int
) -> dict[str, Estimate]:
    if not len(table):
        return {metric.name: Estimate() for metric in metrics}
    columns, draws = _resample(table, _unsliced(table), seed)
    return {
        metric.name: _estimate(
            metric, columns.totals, draws, columns.effective_documents(metric.over)
        )
        for metric in metrics
    }


def estimate_breakdowns(
    table: CountTable, metrics: Iterable[Metric], seed: int
) -> dict[str, dict[str, dict[str, SliceEstimate]]]:
    """metric -> dimension -> slice. Slices with no denominator are left out."""
    names = [name for name in table.names() if is_sliced(name)]
    if not names:
        return {}
    columns, draws = _resample(table, names, seed)
    breakdowns: dict[str, dict[str, dict[str, SliceEstimate]]] = {}
    for metric in metrics:
        for dimension, key in _slices(metric, names):
            observed = _within(columns.totals, dimension, key)
            size = columns.effective_documents(sliced(metric.over, dimension, key))
            estimate = _estimate(metric, observed, _within(draws, dimension, key), size)
            if size and estimate.value is not None:
                slices = breakdowns.setdefault(metric.name, {}).setdefault(dimension, {})
                count = float(observed(metric.over)[0])
                slices[key] = SliceEstimate(**estimate.model_dump(), count=count)
    return breakdowns


def small_sample_caveat(table: CountTable, metrics: Iterable[Metric]) -> Caveat | None:
    """For a small table the message is the same whatever the metrics, so it is shown once."""
    names = _unsliced(table)
    columns = _ColumnSums(names, table.blocks(names))
    sizes = {metric.name: columns.documents(metric.over) for metric in metrics}
    thin = [f"{name} ({size})" for name, size in sizes.items() if 0 < size < SMALL_SAMPLE]
    if not thin:
        return None
    where = "" if len(table) < SMALL_SAMPLE else f" count toward {first_few(thin)}"
    return Caveat(
        "small_sample",
        f"Small sample: fewer than {SMALL_SAMPLE} documents{where}. "
        "Intervals are rough, and a real difference can go unnoticed.",
    )


def paired_difference(
    table: CountTable, baseline_table: CountTable, metric: Metric, seed: int
) -> PairedDifference | None:
    """None if either has no value on the documents that both scored."""
    return paired_differences(table, baseline_table, [metric], seed).get(metric.name)


def paired_differences(
    table: CountTable,
    baseline_table: CountTable,
    metrics: Sequence[Metric],
    seed: int,
    swaps: int = SWAPS,
) -> dict[str, PairedDifference]:
    """`paired_difference` for several metrics, which share their draws."""
    ids = table.ids()
    if ids != baseline_table.ids():
        ids = [id for id in ids if id in baseline_table]
    metrics_without: dict[frozenset[str], list[Metric]] = {}
    for metric in metrics:
        unscored = table.unscored(metric.over) | baseline_table.unscored(metric.over)
        metrics_without.setdefault(unscored, []).append(metric)
    differences: dict[str, PairedDifference] = {}
    for unscored, group in metrics_without.items():
        if both := [id for id in ids if id not in unscored]:
            differences.update(_differences(table, baseline_table, both, group, seed, swaps))
    return differences


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values for one family of tests, in the order given."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def swaps_for(family: int) -> int:
    """Enough swaps that a clear difference still reaches 0.01 after Holm's correction."""
    return max(SWAPS, 100 * family)


def _differences(
    table: CountTable,
    baseline: CountTable,
    ids: Sequence[str],
    metrics: Sequence[Metric],
    seed: int,
    swaps: int,
) -> Iterator[tuple[str, PairedDifference]]:
    names = sorted({*_unsliced(table), *_unsliced(baseline)})

    def pairs() -> Iterator[tuple[Values, Values]]:
        return zip(table.blocks(names, ids), baseline.blocks(names, ids), strict=True)

    def gap(metric: Metric, sums: Values, baseline_sums: Values) -> Values:
        value = metric.compute(as_totals(names, sums))
        return value - metric.compute(as_totals(names, baseline_sums))

    ours, theirs = (_ColumnSums(names, side.blocks(names, ids)) for side in (table, baseline))
    resampled = bootstrap_sums(map(np.hstack, pairs()), len(ids), 2 * len(names), seed)
    # If the methods are alike, it is chance which of a document's two rows is whose.
    moved = swapped_sums((other - own for own, other in pairs()), len(ids), len(names), swaps, seed)
    swapped = ours.sums + moved, theirs.sums - moved
    for metric in metrics:
        value = float(gap(metric, ours.sums[np.newaxis], theirs.sums[np.newaxis])[0])
        if not math.isfinite(value):
            continue
        # Ties, and swaps that leave no denominator, count against a difference.
        smaller = np.abs(gap(metric, *swapped)) < abs(value) - TOLERANCE
        p_value = (swaps + 1 - int(smaller.sum())) / (swaps + 1)
        size = min(side.effective_documents(metric.over) for side in (ours, theirs))
        draws = gap(metric, *np.hsplit(resampled, 2))
        low, high = difference_interval(value, draws, size, p_value)
        yield metric.name, PairedDifference(len(ids), value, low, high, p_value)


def _resample(table: CountTable, names: Sequence[str], seed: int) -> tuple[_ColumnSums, Totals]:
    sums = bootstrap_sums(table.blocks(names), len(table), len(names), seed)
    return _ColumnSums(names, table.blocks(names)), as_totals(names, sums)


def _estimate(metric: Metric, observed: Totals, draws: Totals, size: float) -> Estimate:
    value = float(metric.compute(observed)[0])
    if not math.isfinite(value):
        return Estimate()
    low, high = rate_interval(value, metric.compute(draws), size)
    return Estimate(value=value, low=low, high=high)


def _unsliced(table: CountTable) -> list[str]:
    return [name for name in table.names() if not is_sliced(name)]


def _slices(metric: Metric, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    for dimension in metric.slices:
        prefix = sliced(metric.over, dimension, "")
        yield from ((dimension, name[len(prefix) :]) for name in names if name.startswith(prefix))


def _within(totals: Totals, dimension: str, key: str) -> Totals:
    return lambda name: totals(sliced(name, dimension, key))
