"""The tables of a run as plain cells, which each format then escapes and lays out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spia_eval.evaluators.base import Metric
from spia_eval.report import numbers
from spia_eval.report.groups import groups_of
from spia_eval.report.topics import (
    Part,
    how_to_read,
    in_reading_order,
    is_voided,
    measured,
    parts_of,
)
from spia_eval.stats.intervals import ALPHA
from spia_eval.stats.verdicts import is_reference
from spia_eval.store.schema import Difference, Estimate, Result, RunSummary

# As many figures with intervals as fit across a page.
_MOST_COLUMNS = 8
_MAIN, _CONTROLS, _OTHERS = "Main metrics", "Controls", "Other metrics"
_PARTS, _ADVERSARY = "Where the protection comes from", "adversary"
_CAPTIONS = {
    _CONTROLS: "What this adversary misses anyway.",
    _PARTS: "What became of the facts. Only what was taken away is to the method's credit.",
}


@dataclass(frozen=True)
class Figure:
    """A value as it is written. What is not measured has no Figure, only None."""

    value: str
    interval: tuple[str, str] | None = None
    voided: bool = False
    # A difference's p-value, after Holm's correction.
    test: str | None = None
    significant: bool = False
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Row:
    dataset: str
    method: str
    figures: tuple[Figure | None, ...]
    reference: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    metrics: Sequence[Metric]
    # The rows of each dataset.
    sections: list[list[Row]]
    # The page shows it without being asked.
    prominent: bool = False

    @property
    def headings(self) -> list[str]:
        return ["Dataset", "Method", *(metric.label for metric in self.metrics)]

    @property
    def rows(self) -> list[Row]:
        return [row for section in self.sections for row in section]

    @property
    def full_caption(self) -> str:
        voided = any(figure and figure.voided for row in self.rows for figure in row.figures)
        return self.caption + (" † marks a figure that a warning voids." if voided else "")


def figure_of(result: Result, metric: Metric, adversary: str | None = None) -> Figure | None:
    """With several adversaries the figure is of them all together, unless one is named."""
    estimates = result.breakdowns.get(metric.name, {}).get(_ADVERSARY, {})
    estimate = (
        estimates.get(adversary) if adversary else result.metrics.get(metric.name)
    ) or Estimate()
    if estimate.value is None:
        return None
    low, high = estimate.low, estimate.high
    interval = None if low is None or high is None else (numbers.figure(low), numbers.figure(high))
    figure = Figure(numbers.figure(estimate.value), interval, is_voided(result, metric.name))
    return figure if adversary else replace(figure, parts=tuple(parts_of(result, metric)))


def adversaries_of(results: Sequence[Result], metric: Metric) -> list[str]:
    """Those that the metric is also given for alone. Empty if there was only one."""
    sliced = (result.breakdowns.get(metric.name, {}).get(_ADVERSARY, {}) for result in results)
    names = list(dict.fromkeys(name for slices in sliced for name in slices))
    return names if len(names) > 1 else []


def difference_figure(difference: Difference) -> Figure:
    return Figure(
        numbers.signed(difference.value),
        (numbers.signed(difference.low), numbers.signed(difference.high)),
        test=numbers.p_value(difference.p_holm),
        significant=difference.p_holm < ALPHA,
    )


def method_name(result: Result) -> str:
    """The method, with its failures: its figures cover the other documents only."""
    return f"{result.method} ({result.failed:,} failed)" if result.failed else result.method


def result_tables(summary: RunSummary) -> list[Table]:
    """The main table first, then the other metrics and the controls."""
    groups = groups_of(summary)
    tables = []
    for title, metrics in _sheets(measured(summary.results)):
        sections = [
            [
                Row(group.title, method_name(result), figures, is_reference(result))
                for result in group.results
                for figures in [tuple(figure_of(result, metric) for metric in metrics)]
                if any(figures) or title == _MAIN
            ]
            for group in groups
        ]
        sections = [_merged(rows) if title == _CONTROLS else rows for rows in sections if rows]
        caption = _CAPTIONS.get(title) or how_to_read(metrics)
        if title == _MAIN:
            caption += f" Data: {'; '.join(group.title_and_size for group in groups)}."
        tables.append(Table(title, caption, metrics, sections, prominent=title == _PARTS))
    return [tables[0], *_each_adversary(summary), *tables[1:]]


def _each_adversary(summary: RunSummary) -> list[Table]:
    metrics = [m for m in measured(summary.results) if adversaries_of(summary.results, m)]
    metrics = metrics[:_MOST_COLUMNS]
    sections = [
        [
            Row(
                group.title,
                f"{method_name(result)} against {adversary or 'all together'}",
                tuple(figure_of(result, metric, adversary) for metric in metrics),
                is_reference(result),
            )
            for result in group.results
            for adversary in [None, *adversaries_of([result], metrics[0])]
        ]
        for group in groups_of(summary)
        if metrics and adversaries_of(group.results, metrics[0])
    ]
    caption = "A fact has leaked if any adversary gets it. The other tables count them together."
    return [Table("Each adversary alone", caption, metrics, sections, True)] if sections else []


def difference_tables(summary: RunSummary) -> list[Table]:
    pairs: dict[tuple[str, str], dict[str, dict[str, Figure]]] = {}
    for difference in summary.comparison.differences:
        methods = pairs.setdefault((difference.dataset, difference.baseline), {})
        figures = methods.setdefault(difference.method, {})
        figures[difference.metric] = difference_figure(difference)
    compared = {difference.metric for difference in summary.comparison.differences}
    baselines = {baseline for _, baseline in pairs}
    baseline = next(iter(baselines)) if len(baselines) == 1 else None
    named = f"the baseline ({baseline})" if baseline else "its baseline"
    caption = (
        f"Each method minus {named} on the documents that both scored, with "
        "the paired 95% interval and the Holm-corrected p-value. Bold: p under 0.05."
    )
    tables = []
    for title, metrics in _sheets([m for m in measured(summary.results) if m.name in compared]):
        sections = [
            [
                Row(
                    dataset,
                    method if baseline else f"{method} minus {against}",
                    tuple(figures.get(metric.name) for metric in metrics),
                )
                for method, figures in methods.items()
            ]
            for (dataset, against), methods in pairs.items()
            if any(metric.name in figures for figures in methods.values() for metric in metrics)
        ]
        if sections:
            title = "Differences" if title == _MAIN else f"Differences in {title.lower()}"
            tables.append(Table(title, caption, metrics, sections))
    return tables


def _merged(rows: list[Row]) -> list[Row]:
    """The controls are the same for every method, unless documents failed."""
    if len(rows) > 1 and len({row.figures for row in rows}) == 1:
        return [Row(rows[0].dataset, "each method", rows[0].figures)]
    return rows


def _sheets(metrics: list[Metric]) -> list[tuple[str, list[Metric]]]:
    ordered = in_reading_order(metrics)
    by_name = {metric.name: metric for metric in ordered}
    split = [m for m in ordered if by_name.keys() & m.parts]
    parts = [by_name[name] for metric in split for name in metric.parts if name in by_name]
    ordered = [metric for metric in ordered if metric not in parts]
    others = [metric for metric in ordered if not metric.main and not metric.control]
    controls = [metric for metric in ordered if metric.control]
    sheets = [(_MAIN, [metric for metric in ordered if metric.main])]
    sheets += [(_PARTS, [*split, *parts])] if parts else []
    sheets += [(_CONTROLS, controls)] if controls else []
    sheets += [
        (_OTHERS, others[start : start + _MOST_COLUMNS])
        for start in range(0, len(others), _MOST_COLUMNS)
    ]
    return sheets
