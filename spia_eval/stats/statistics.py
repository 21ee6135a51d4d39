"""Values, intervals and paired tests for any metric, from per-document counts.

Documents are the unit of resampling, since the labels of one document stand or fall together.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from adversaries.support.errors import first_few
from spia_eval.evaluators.base import Caveat, Metric, Totals, Values, is_sliced, sliced
from spia_eval.stats.counts import CountTable
from spia_eval.stats.intervals import TOLERANCE, difference_interval, rate_interval
from spia_eval.stats.resampling import bootstrap_sums, swapped_sums
from spia_eval.store.schema import Difference, Estimate, Result, SliceEstimate

SMALL_SAMPLE = 30
# The least p-value is 1 / (SWAPS + 1).
SWAPS = 9_999

# metric -> dimension -> slice
Breakdowns = dict[str, dict[str, dict[str, SliceEstimate]]]


class PairedDifference(NamedTuple):
    """One table's value minus the baseline's, over the documents that both scored."""

    documents: int
    value: float
    low: float
    high: float
    p_value: float


class _ColumnSums:
    """The total of each count, and the documents that it comes from."""

    def __init__(self, names: Sequence[str], blocks: Iterable[Values]) -> None:
        moments = np.zeros((3, len(names)))
        for block in blocks:
            moments += block.sum(axis=0), (block**2).sum(axis=0), (block > 0).sum(axis=0)
        self.sums, self.totals = moments[0], _totals(names, moments[:1])
        self._moments = _totals(names, moments)

    def documents(self, count: str) -> int:
        return int(self._moments(count)[2])

    def effective_documents(self, count: str) -> float:
        """Kish's effective sample size: fewer when some documents hold most of the count."""
        total, squares, documents = self._moments(count)
        return float(total**2 / squares) if documents else 0


class _Bootstrap:
    """Some of a table's counts, as they are and as they are redrawn."""

    def __init__(self, table: CountTable, names: Sequence[str], seed: int) -> None:
        self._names, self._observed = names, _ColumnSums(names, table.blocks(names))
        redrawn = bootstrap_sums(table.blocks(names), len(table), len(names), seed)
        self._draws, self._is_empty = _totals(names, redrawn), not len(table)

    def estimates(self, metrics: Iterable[Metric]) -> dict[str, Estimate]:
        return {metric.name: self._estimate(metric, lambda name: name) for metric in metrics}

    def breakdowns(self, metrics: Iterable[Metric]) -> Breakdowns:
        """Slices with no denominator are left out."""
        breakdowns: Breakdowns = {}
        for metric, dimension in ((m, dimension) for m in metrics for dimension in m.slices):
            prefix = sliced(metric.over, dimension, "")
            for over in (name for name in self._names if name.startswith(prefix)):
                key, count = over.removeprefix(prefix), float(self._observed.totals(over)[0])
                estimate = self._estimate(metric, partial(sliced, dimension=dimension, value=key))
                if self._observed.documents(over) and estimate.value is not None:
                    slices = breakdowns.setdefault(metric.name, {}).setdefault(dimension, {})
                    slices[key] = SliceEstimate(**estimate.model_dump(), count=count)
        return breakdowns

    def _estimate(self, metric: Metric, column: Callable[[str], str]) -> Estimate:
        """`column` gives the name here of each count that the metric reads."""
        if self._is_empty:
            return Estimate()
        value = float(metric.compute(lambda name: self._observed.totals(column(name)))[0])
        if not math.isfinite(value):
            return Estimate()
        draws = metric.compute(lambda name: self._draws(column(name)))
        size = self._observed.effective_documents(column(metric.over))
        low, high = rate_interval(value, draws, size)
        return Estimate(value=value, low=low, high=high)


def value_of(metric: Metric, totals: Mapping[str, float]) -> float | None:
    (value,) = metric.compute(lambda name: np.array([float(totals.get(name, 0))]))
    return None if np.isnan(value) else float(value)


def estimate_metrics(
    table: CountTable, metrics: Iterable[Metric], seed: int
) -> dict[str, Estimate]:
    return _Bootstrap(table, _unsliced(table), seed).estimates(metrics)


def fill_in_estimates(
    result: Result, table: CountTable, metrics: Sequence[Metric], seed: int
) -> None:
    """Gives the result these metrics and their breakdowns, from one set of draws."""
    bootstrap = _Bootstrap(table, table.names(), seed)
    result.metrics |= bootstrap.estimates(metrics)
    result.breakdowns |= bootstrap.breakdowns(metrics)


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
    baseline: CountTable,
    metrics: Sequence[Metric],
    seed: int,
    swaps: int = SWAPS,
    without: Collection[str] = (),
) -> dict[str, PairedDifference]:
    """`paired_difference` for several metrics, which share their draws. `without` are ids."""
    ids = table.ids()
    if without or ids != baseline.ids():
        shared = set(baseline.ids()).difference(without)
        ids = [id for id in ids if id in shared]
    metrics_without = defaultdict[frozenset[str], list[Metric]](list)
    for metric in metrics:
        metrics_without[table.unscored(metric.over) | baseline.unscored(metric.over)].append(metric)
    differences: dict[str, PairedDifference] = {}
    for unscored, group in metrics_without.items():
        if both := [id for id in ids if id not in unscored]:
            differences.update(_differences(table, baseline, both, group, seed, swaps))
    return differences


def corrected(tests: Sequence[tuple[Result, Result, str, PairedDifference]]) -> list[Difference]:
    """One family of tests, each with its result, its baseline and its metric."""
    p_values = holm([test.p_value for *_, test in tests])
    return [
        Difference(
            dataset=result.dataset,
            metric=metric,
            method=result.method,
            baseline=baseline.method,
            p_holm=p_holm,
            **test._asdict(),
        )
        for (result, baseline, metric, test), p_holm in zip(tests, p_values, strict=True)
    ]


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
        value = metric.compute(_totals(names, sums))
        return value - metric.compute(_totals(names, baseline_sums))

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


def _unsliced(table: CountTable) -> list[str]:
    return [name for name in table.names() if not is_sliced(name)]


def _totals(names: Sequence[str], sums: Values) -> Totals:
    """What a metric reads, from a matrix of draws by `names`."""
    column_of = {name: column for column, name in enumerate(names)}
    return lambda name: sums[:, column_of[name]] if name in column_of else np.zeros(len(sums))
