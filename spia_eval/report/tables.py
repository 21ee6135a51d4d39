"""The tables of a run as plain cells."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from adversaries.support.errors import unknown_name
from spia_eval.evaluators.base import Metric
from spia_eval.report import numbers
from spia_eval.report.blocks import Figure, FigureRow, FigureTable, Remarks
from spia_eval.report.groups import ResultGroup, groups_of
from spia_eval.report.published import published_notes, published_on
from spia_eval.report.topics import how_to_read, in_reading_order, is_voided, measured, parts_of
from spia_eval.stats.comparability import is_reference
from spia_eval.stats.intervals import ALPHA
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Difference, Estimate, Result, RunSummary

# As many figures with intervals as fit across a page.
_MOST_COLUMNS = 9
_MAIN, _CONTROLS, _OTHERS = "Main metrics", "Controls", "Other metrics"
_PARTS, _ADVERSARY = "Where the protection comes from", "adversary"
_CAPTIONS = {
    _CONTROLS: "What this adversary misses anyway.",
    _PARTS: "What became of the facts. Only what was taken away is to the method's credit.",
}
_PAIRED = "with the paired 95% interval and the Holm-corrected p-value"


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
    published = [published_on(group.results[0].dataset, summary) for group in groups]
    having = {metric.name for metric in measured(summary.results)}
    having.update(name for rows in published for row in rows for name in row.figures)
    usual = in_reading_order(each for each in known.values() if each.main and each.name in having)
    metrics = [known[name] for name in chosen] or usual
    rows = [
        _rows(group, metrics)
        + [
            FigureRow(group.title, row.name, _bare(row.figures, metrics), "published")
            for row in theirs
            if any(metric.name in row.figures for metric in metrics)
        ]
        for group, theirs in zip(groups, published, strict=True)
    ]
    sizes = "; ".join(group.title_and_size for group in groups)
    caption = " ".join([how_to_read(metrics), f"Data: {sizes}.", *published_notes(summary)])
    return FigureTable(_MAIN if not chosen else "Results", caption, metrics, rows, True)


def further_tables(summary: RunSummary) -> Iterator[FigureTable]:
    for title, metrics in _by_table(measured(summary.results))[1:]:
        groups = ([r for r in _rows(g, metrics) if any(r.figures)] for g in groups_of(summary))
        shown = [_as_one(rows) if title == _CONTROLS else rows for rows in groups if rows]
        yield FigureTable(title, _CAPTIONS.get(title) or how_to_read(metrics), metrics, shown)


def adversary_tables(summary: RunSummary) -> Iterator[FigureTable]:
    metrics = [m for m in measured(summary.results) if m.main and _adversaries(summary.results, m)]
    groups = [
        [
            FigureRow(
                group.title,
                f"{method_name(result)} against {adversary}",
                tuple(_figure(result, metric, adversary) for metric in metrics),
            )
            for result in group.results
            for adversary in _adversaries([result], metrics[0])
        ]
        for group in groups_of(summary)
        if metrics and _adversaries(group.results, metrics[0])
    ]
    caption = "A fact has leaked if any adversary gets it. The other tables count them together."
    if groups:
        yield FigureTable("Each adversary alone", caption, metrics, groups, True)


def difference_tables(summary: RunSummary) -> Iterator[FigureTable]:
    pairs = defaultdict[str, dict[str, dict[str, Figure]]](lambda: defaultdict(dict))
    for each in summary.comparison.differences:
        pairs[each.dataset][f"{each.method} minus {each.baseline}"][each.metric] = _difference(each)
    compared = {difference.metric for difference in summary.comparison.differences}
    caption = f"On the documents that both methods scored, {_PAIRED}. Bold: p under 0.05."
    for title, metrics in _by_table([m for m in measured(summary.results) if m.name in compared]):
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
        FigureRow(
            group.title,
            method_name(result),
            tuple(_figure(result, metric) for metric in metrics),
            "reference" if is_reference(result) else "method",
        )
        for result in group.results
    ]


def _figure(result: Result, metric: Metric, adversary: str | None = None) -> Figure | None:
    """With several adversaries the figure is of them all together, unless one is named."""
    alone = result.breakdowns.get(metric.name, {}).get(_ADVERSARY, {})
    estimate = (
        alone.get(adversary) if adversary else result.metrics.get(metric.name)
    ) or Estimate()
    if estimate.value is None:
        return None
    low, high = estimate.low, estimate.high
    interval = None if low is None or high is None else (numbers.figure(low), numbers.figure(high))
    figure = Figure(numbers.figure(estimate.value), interval, is_voided(result, metric.name))
    if adversary:
        return figure
    spread = numbers.spread(result.by_seed.get(metric.name, ()))
    note = "" if spread is None else f"SD {spread:.3f} over {result.repeats} seeds"
    return replace(figure, note=note, parts=tuple(parts_of(result, metric)))


def _bare(values: dict[str, float], metrics: Sequence[Metric]) -> tuple[Figure | None, ...]:
    return tuple(
        Figure(numbers.figure(values[m.name])) if m.name in values else None for m in metrics
    )


def _difference(difference: Difference) -> Figure:
    return Figure(
        numbers.signed(difference.value),
        (numbers.signed(difference.low), numbers.signed(difference.high)),
        note=numbers.p_value(difference.p_holm),
        significant=difference.p_holm < ALPHA,
    )


def _adversaries(results: Sequence[Result], metric: Metric) -> list[str]:
    """Those that the metric is also given for alone. Empty if there was only one."""
    sliced = (result.breakdowns.get(metric.name, {}).get(_ADVERSARY, {}) for result in results)
    names = list(dict.fromkeys(name for slices in sliced for name in slices))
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
    further = [
        (_PARTS, parts),
        (_CONTROLS, [metric for metric in ordered if metric.control]),
        *(
            (_OTHERS, others[at : at + _MOST_COLUMNS])
            for at in range(0, len(others), _MOST_COLUMNS)
        ),
    ]
    return [(_MAIN, [m for m in ordered if m.main]), *(each for each in further if each[1])]
