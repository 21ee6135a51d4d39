"""Lays the figures out for a terminal: a metric on each row, a result in each column.

Narrowing gives up the intervals' third decimal or the glosses, then moves intervals under
their values, then carries columns over to a further block. A number is never cut.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from rich.cells import cell_len
from rich.text import Text

from spia_eval.evaluators.base import Metric
from spia_eval.report.groups import ResultGroup, groups_of
from spia_eval.report.tables import Figure, difference_figure, figure_of
from spia_eval.report.topics import (
    how_to_read,
    in_reading_order,
    measured,
    topics,
)
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Result, RunSummary

_VOID_MARK = "!"
_HUNDREDTH = Decimal("0.01")


@dataclass(frozen=True)
class _Column:
    name: str
    result: Result


@dataclass(frozen=True)
class _Layout:
    glossed: bool
    stacked: bool
    # Intervals in hundredths.
    coarse: bool = False
    gap: int = 2


# Roomiest first.
_LAYOUTS = (
    _Layout(glossed=True, stacked=False),
    _Layout(glossed=True, stacked=False, coarse=True),
    _Layout(glossed=False, stacked=False),
    _Layout(glossed=False, stacked=False, coarse=True),
    _Layout(glossed=True, stacked=True),
    _Layout(glossed=False, stacked=True),
    _Layout(glossed=False, stacked=True, gap=1),
)


class TerminalTable:
    """Yields finished lines as Text, and captions, which may be wrapped, as str."""

    def __init__(self, summary: RunSummary, width: int, printable: Callable[[str], str]) -> None:
        self._summary = summary
        self._width = width
        self._printable = printable

    def results(self) -> Iterator[Text | str]:
        results = self._summary.results
        groups = groups_of(self._summary)
        for title, columns in self._blocks(groups):
            yield ""
            yield from self._block(title, columns)
        figures = [figure_of(result, metric) for result in results for metric in measured(results)]
        if figures:
            voided = any(figure and figure.voided for figure in figures)
            yield how_to_read(measured(results)) + (
                f" {_VOID_MARK} marks a figure that a warning voids." if voided else ""
            )

    def differences(self) -> Iterator[Text | str]:
        metrics = metrics_of(self._summary.results)
        every = [d for d in self._summary.comparison.differences if d.metric in metrics]
        leading = [d for d in every if metrics[d.metric].leading]
        shown = leading if leading and self._summary.kind != "comparison" else every
        order = [metric.name for metric in in_reading_order(metrics.values())]
        for dataset, baseline in dict.fromkeys((d.dataset, d.baseline) for d in shown):
            block = [d for d in shown if (d.dataset, d.baseline) == (dataset, baseline)]
            yield ""
            yield Text(self._printable(f"Differences from {baseline} on {dataset}"), "bold")
            block.sort(key=lambda d: order.index(d.metric))
            labels = [metrics[d.metric].label for d in block]
            label_width = max(map(len, labels))
            for number, (label, difference) in enumerate(zip(labels, block, strict=True)):
                figure = difference_figure(difference)
                label = "" if number and label == labels[number - 1] else label
                yield Text.assemble(
                    f"  {label:{label_width}}  ",
                    _difference(figure),
                    f"  {self._printable(difference.method)}",
                )
        if shown:
            yield "Paired 95% intervals and Holm-corrected p-values; * is p under 0.05." + (
                " The report has the other metrics." if len(shown) < len(every) else ""
            )

    def _blocks(self, groups: list[ResultGroup]) -> list[tuple[str, list[_Column]]]:
        """One method gets its datasets side by side; several get a block for each dataset."""
        results = self._summary.results
        methods = {result.method for result in results}
        alike = len({tuple(result.evaluators) for result in results}) == 1
        if alike and len(methods) == 1 and 1 < len(results) == len({r.dataset for r in results}):
            return [(methods.pop(), [_Column(result.dataset, result) for result in results])]
        return [
            (group.title_and_size, [_Column(result.method, result) for result in group.results])
            for group in groups
        ]

    def _block(self, title: str, columns: list[_Column]) -> Iterator[Text | str]:
        metrics = measured([column.result for column in columns])
        names = [self._printable(column.name) for column in columns]
        for layout in _LAYOUTS:
            labels = _labels(metrics, layout)
            left = max(map(len, [*labels.values(), "  Failed"]))
            least = [_figures_width(column.result, metrics, layout) for column in columns]
            room = self._width - left - layout.gap * len(columns)
            if sum(least) <= room:
                break
        else:
            if len(columns) > 1:
                half = (len(columns) + 1) // 2
                yield from self._block(title, columns[:half])
                yield ""
                yield from self._block(title, columns[half:])
                return
        headings, widths = _fitted(names, least, room)

        def line(label: Text, cells: Sequence[Text]) -> Text:
            padded = [_padded(c, w) for c, w in zip([label, *cells], [left, *widths], strict=True)]
            joined = Text(" " * layout.gap).join(padded)
            joined.rstrip()
            return joined

        corner = Text(self._printable(title), "bold")
        if corner.cell_len > left:
            yield corner
            corner = Text()
        yield from (f"{h} is {name}" for h, name in zip(headings, names, strict=True) if h != name)
        yield line(corner, [Text(heading, "bold") for heading in headings])
        rule = "─" if self._printable("─") == "─" else "-"
        ruled = Text(rule * (left + sum(widths) + layout.gap * len(widths)), "dim")
        yield ruled
        if any(column.result.failed for column in columns):
            failed = [Text(f"{column.result.failed:,}", "red") for column in columns]
            yield line(Text("  Failed", "red"), failed)
        for topic in topics(metrics):
            yield Text(topic.question, "cyan")
            for metric in topic.metrics:
                label = Text(labels[metric.name])
                label.stylize("dim", len(metric.label) + 2)
                figures = [figure_of(column.result, metric) for column in columns]
                values = [_value(figure, bold=metric.leading) for figure in figures]
                intervals = [_interval(figure, layout) for figure in figures]
                if layout.stacked:
                    yield line(label, values)
                    yield line(Text(), intervals)
                else:
                    yield line(label, [v + i for v, i in zip(values, intervals, strict=True)])
        yield ruled


def _labels(metrics: list[Metric], layout: _Layout) -> dict[str, str]:
    width = max((len(metric.label) for metric in metrics), default=0)
    return {
        metric.name: (
            f"  {metric.label:{width}}  {metric.gloss}".rstrip()
            if layout.glossed
            else f"  {metric.label}"
        )
        for metric in metrics
    }


def _figures_width(result: Result, metrics: list[Metric], layout: _Layout) -> int:
    figures = [figure_of(result, metric) for metric in metrics]
    sizes = [(len(_value(figure)), len(_interval(figure, layout))) for figure in figures]
    needed = [max(size) if layout.stacked else sum(size) for size in sizes]
    return max([*needed, len(f"{result.failed:,}"), len("#10")])


def _fitted(names: list[str], least: list[int], room: int) -> tuple[list[str], list[int]]:
    """Headings and column widths. The longest names give way to numbers until all fit."""
    headings = list(names)
    while True:
        widths = [max(cell_len(name), width) for name, width in zip(headings, least, strict=True)]
        if sum(widths) <= room or widths == least:
            return headings, widths
        longest = max(range(len(names)), key=lambda index: widths[index] - least[index])
        headings[longest] = f"#{longest + 1}"


def _value(figure: Figure | None, *, bold: bool = False) -> Text:
    if figure is None:
        return Text("n/a", "dim")
    if figure.voided:
        return Text(figure.value + _VOID_MARK, "yellow")
    return Text(figure.value, "bold" if bold else "") + " "


def _interval(figure: Figure | None, layout: _Layout) -> Text:
    if figure is None or figure.interval is None:
        return Text()
    low, high = figure.interval
    if layout.coarse:
        # Rounded outwards, so that an interval never looks tighter than it is.
        low = str(Decimal(low).quantize(_HUNDREDTH, ROUND_FLOOR))
        high = str(Decimal(high).quantize(_HUNDREDTH, ROUND_CEILING))
    written = "-".join("1" if float(end) == 1 else end.removeprefix("0") for end in (low, high))
    return Text(written if layout.stacked or layout.coarse else f"({written})", "dim")


def _difference(figure: Figure) -> Text:
    mark = "*" if figure.significant else " "
    low, high = figure.interval or ("", "")
    return Text.assemble(
        (f"{figure.value:>6}{mark}", "bold" if figure.significant else ""),
        (f" ({low:>6}, {high:>6})  {figure.test}", "dim"),
    )


def _padded(text: Text, width: int) -> Text:
    return text + " " * (width - text.cell_len)
