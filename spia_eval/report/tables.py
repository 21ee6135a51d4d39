"""The tables of a run as plain cells, with SPIA's own results where they are asked for."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from adversaries.support.errors import unknown_name
from spia_eval.evaluators.base import Metric
from spia_eval.report.blocks import (
    Figure,
    FigureRow,
    FigureTable,
    Remarks,
    as_decimal,
    p_value,
    signed,
    spread,
)
from spia_eval.report.results import ResultGroup, groups_of, in_reading_order, parts_of
from spia_eval.stats.comparability import is_reference, voided
from spia_eval.stats.intervals import ALPHA
from spia_eval.store.catalog import measured_metrics, metrics_of
from spia_eval.store.schema import Difference, Result, RunSummary

# As many figures with intervals as fit across a page.
_MOST_COLUMNS = 9
_MAIN, _CONTROLS, _OTHERS = "Main metrics", "Controls", "Other metrics"
_PARTS, _ADVERSARY = "Where the protection comes from", "adversary"
_CAPTIONS = {
    _CONTROLS: "What this adversary misses anyway.",
    _PARTS: "What became of the facts. Only what was taken away is to the method's credit.",
}
_PAIRED = "with the paired 95% interval and the Holm-corrected p-value"
_NOT_PUBLISHED = "SPIA published results only for the datasets tab and panorama."
CAUTION = (
    "Published figures are from Table 4 of SPIA (Oh et al., 2026), on all of each dataset, under "
    "the paper protocol and with another adversary (Claude Sonnet 4.5). They are not ranked or "
    "tested against this run's."
)


class Published(NamedTuple):
    """It comes from another adversary, so it is shown and never tested."""

    method: str
    # With its model.
    name: str
    figures: dict[str, float]


def published_on(dataset: str, summary: RunSummary) -> Iterator[Published]:
    """None unless they were asked for."""
    if summary.published:
        table = _published_table()
        for method, models in table["datasets"].get(dataset, {}).items():
            for model, figures in models.items():
                name = f"{method}{f', {model}' * bool(model)} (published)"
                yield Published(method, name, dict(zip(table["metrics"], figures, strict=True)))


@cache
def _published_table() -> Any:
    return yaml.safe_load(Path(__file__).with_name("published.yaml").read_text("utf-8"))


def metric_names(given: str | Sequence[str] | None, known: Collection[str]) -> list[str]:
    """Reads `--metrics`."""
    parts = given.split(",") if isinstance(given, str) else given or ()
    names = list(dict.fromkeys(name.strip().lower() for name in parts if name.strip()))
    spelt = {name.lower(): name for name in known}
    for name in names:
        if name not in spelt:
            raise unknown_name("metric", name, known)
    return [spelt[name] for name in names]


def method_name(result: Result) -> str:
    """The method, with its failures: its figures cover the other documents only."""
    return f"{result.method} ({result.failed:,} failed)" if result.failed else result.method


def main_table(summary: RunSummary, chosen: Sequence[str] = ()) -> FigureTable:
    groups, known = groups_of(summary), metrics_of(summary.results)
    published = [list(published_on(group.results[0].dataset, summary)) for group in groups]
    having = {metric.name for metric in measured_metrics(summary.results)}
    having.update(name for rows in published for row in rows for name in row.figures)
    usual = in_reading_order(each for each in known.values() if each.main and each.name in having)
    metrics = [known[name] for name in chosen] or usual
    rows = [_rows(group, metrics) for group in groups]
    for group, ours, theirs in zip(groups, rows, published, strict=True):
        for _, name, values in theirs:
            bare = {metric: Figure(as_decimal(value)) for metric, value in values.items()}
            if any(figures := tuple(bare.get(metric.name) for metric in metrics)):
                ours.append(FigureRow(group.title, name, figures, is_published=True))
    caption = f"{_how_to_read(metrics)} Data: {'; '.join(g.title_and_size for g in groups)}."
    if summary.published:
        caption += f" {CAUTION if any(published) else _NOT_PUBLISHED}"
    return FigureTable("Results" if chosen else _MAIN, caption, metrics, rows, True)


def further_tables(summary: RunSummary) -> Iterator[FigureTable]:
    for title, metrics in _by_table(measured_metrics(summary.results))[1:]:
        groups = ([r for r in _rows(g, metrics) if any(r.figures)] for g in groups_of(summary))
        shown = [_as_one(rows) if title == _CONTROLS else rows for rows in groups if rows]
        yield FigureTable(title, _CAPTIONS.get(title) or _how_to_read(metrics), metrics, shown)


def adversary_tables(summary: RunSummary) -> Iterator[FigureTable]:
    main = (metric for metric in measured_metrics(summary.results) if metric.main)
    metrics = [metric for metric in main if _adversaries(summary.results, metric)]
    groups = []
    for group in groups_of(summary) if metrics else ():
        rows = [
            FigureRow(group.title, f"{method_name(r)} against {name}", _figures(r, metrics, name))
            for r in group.results
            for name in _adversaries([r], metrics[0])
        ]
        groups += [rows] if rows else []
    caption = "A fact has leaked if any adversary gets it. The other tables count them together."
    if groups:
        yield FigureTable("Each adversary alone", caption, metrics, groups, True)


def difference_tables(summary: RunSummary) -> Iterator[FigureTable]:
    pairs = defaultdict[str, dict[str, dict[str, Figure]]](lambda: defaultdict(dict))
    for each in summary.comparison.differences:
        pairs[each.dataset][f"{each.method} minus {each.baseline}"][each.metric] = _difference(each)
    compared = {difference.metric for difference in summary.comparison.differences}
    caption = f"On the documents that both methods scored, {_PAIRED}. Bold: p under 0.05."
    tested = [metric for metric in measured_metrics(summary.results) if metric.name in compared]
    for title, metrics in _by_table(tested):
        groups = [
            [
                FigureRow(dataset, pair, tuple(figures.get(metric.name) for metric in metrics))
                for pair, figures in of_pair.items()
            ]
            for dataset, of_pair in pairs.items()
            if any(metric.name in figures for figures in of_pair.values() for metric in metrics)
        ]
        if groups:
            named = "Differences" if title == _MAIN else f"Differences in {title.lower()}"
            yield FigureTable(named, caption, metrics, groups, title == _MAIN)


def main_differences(summary: RunSummary, chosen: Sequence[str] = ()) -> Remarks:
    """A line for each evaluator's first metric, or for each chosen one."""
    known = metrics_of(summary.results)
    wanted = chosen or [name for name, metric in known.items() if metric.leading]
    lines = [
        f"{known[each.metric].label} on {each.dataset}, {each.method} minus {each.baseline}: "
        f"{figure.value} {', '.join(figure.small_print)}"
        for each in summary.comparison.differences
        if each.metric in wanted and (figure := _difference(each))
    ]
    return Remarks(f"Differences, {_PAIRED}", lines)


def _rows(group: ResultGroup, metrics: Sequence[Metric]) -> list[FigureRow]:
    return [
        FigureRow(group.title, method_name(r), _figures(r, metrics), is_reference(r))
        for r in group.results
    ]


def _figures(
    result: Result, metrics: Sequence[Metric], adversary: str = ""
) -> tuple[Figure | None, ...]:
    return tuple(_figure(result, metric, adversary) for metric in metrics)


def _figure(result: Result, metric: Metric, adversary: str) -> Figure | None:
    """With several adversaries the figure is of them all together, unless one is named."""
    alone = result.slices(metric.name, _ADVERSARY)
    estimate = alone.get(adversary) if adversary else result.metrics.get(metric.name)
    if estimate is None or estimate.value is None:
        return None
    low, high = estimate.low, estimate.high
    interval = None if low is None or high is None else (as_decimal(low), as_decimal(high))
    figure = Figure(as_decimal(estimate.value), interval, bool(voided(result, metric.name)))
    if adversary:
        return figure
    sd = spread(result.by_seed.get(metric.name, ()))
    note = "" if sd is None else f"SD {sd:.3f} over {result.repeats} seeds"
    return figure._replace(note=note, parts=tuple(parts_of(result, metric)))


def _difference(difference: Difference) -> Figure:
    value, low, high = map(signed, (difference.value, difference.low, difference.high))
    note = p_value(difference.p_holm)
    return Figure(value, (low, high), note=note, significant=difference.p_holm < ALPHA)


def _adversaries(results: Sequence[Result], metric: Metric) -> list[str]:
    """Those that the metric is also given for alone. Empty if there was only one."""
    names = list(dict.fromkeys(name for r in results for name in r.slices(metric.name, _ADVERSARY)))
    return names if len(names) > 1 else []


def _as_one(rows: list[FigureRow]) -> list[FigureRow]:
    """The controls are the same for every method, unless documents failed."""
    if len(rows) > 1 and len({row.figures for row in rows}) == 1:
        return [FigureRow(rows[0].dataset, "each method", rows[0].figures)]
    return rows


def _by_table(metrics: list[Metric]) -> list[tuple[str, list[Metric]]]:
    ordered = in_reading_order(metrics)
    by_name = {metric.name: metric for metric in ordered}
    parts = [by_name[name] for metric in ordered for name in metric.parts if name in by_name]
    ordered = [metric for metric in ordered if metric not in parts]
    others = [metric for metric in ordered if not metric.main and not metric.control]
    further = [(_PARTS, parts), (_CONTROLS, [metric for metric in ordered if metric.control])]
    for start in range(0, len(others), _MOST_COLUMNS):
        further.append((_OTHERS, others[start : start + _MOST_COLUMNS]))
    return [(_MAIN, [m for m in ordered if m.main]), *(each for each in further if each[1])]


def _how_to_read(metrics: Sequence[Metric]) -> str:
    parts = {name for metric in metrics for name in metric.parts}
    lower = [each.label for each in metrics if each.lower_is_better and each.name not in parts]
    exception = f", except for {', '.join(lower)}" if lower else ""
    return f"Shares from 0 to 1, with 95% intervals. Higher is better{exception}."
