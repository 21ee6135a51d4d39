"""Lays the figures out for a terminal: a metric on each row, a result in each column.

Narrowing gives up the intervals' third decimal or the glosses, then moves intervals under
their values, then carries columns over to a further block. A number is never cut.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from rich.cells import cell_len
from rich.text import Text

from spia_eval.causes.names import in_sentence
from spia_eval.evaluators.base import Metric
from spia_eval.report.groups import ResultGroup, groups_of
from spia_eval.report.tables import Figure, adversaries_of, difference_figure, figure_of
from spia_eval.report.topics import (
    how_to_read,
    in_reading_order,
    measured,
    topics,
)
from spia_eval.stats.verdicts import is_reference
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Result, RunSummary

_VOID_MARK = "!"
_MORE = " --verbose has the other metrics, tests and signatures; the report, a glossary."
_HUNDREDTH = Decimal("0.01")


@dataclass(frozen=True)
class _Column:
    name: str
    result: Result


@dataclass(frozen=True)
class _Row:
    metric: Metric
    label: str
    gloss: str
    # Set where the row is for one adversary alone.
    adversary: str | None = None
    brief: bool = False

    def figure(self, result: Result) -> Figure | None:
        figure = figure_of(result, self.metric, self.adversary)
        return replace(figure, interval=None) if figure and self.brief else figure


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

    def __init__(
        self, summary: RunSummary, width: int, printable: Callable[[str], str], *, verbose: bool
    ) -> None:
        self._verbose = verbose
        self._summary = summary
        self._width = width
        self._printable = printable

    def results(self) -> Iterator[Text | str]:
        results = self._summary.results
        groups = groups_of(self._summary)
        for title, columns in self._blocks(groups):
            yield ""
            yield from self._block(title, columns)
        rows = self._rows(results)
        figures = [row.figure(result) for result in results for row in rows]
        if figures:
            voided = any(figure and figure.voided for figure in figures)
            references = dict.fromkeys(each.method for each in results if is_reference(each))
            yield ""
            yield (
                how_to_read(row.metric for row in rows)
                + f" {_VOID_MARK} marks a figure that a warning voids." * voided
                + f" For reference only: {', '.join(references)}." * bool(references)
                + _MORE * (not self._verbose)
            )

    def differences(self) -> Iterator[Text | str]:
        metrics = metrics_of(self._summary.results)
        every = [d for d in self._summary.comparison.differences if d.metric in metrics]
        leading = [d for d in every if metrics[d.metric].leading]
        shown = (
            leading
            if leading and (self._summary.kind != "comparison" or not self._verbose)
            else every
        )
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
            (
                group.title_and_size if self._verbose else group.title,
                [_Column(result.method, result) for result in group.results],
            )
            for group in groups
        ]

    def _rows(self, results: list[Result]) -> list[_Row]:
        """Under a metric stand its parts, and its value for each adversary alone."""
        having = {metric.name: metric for metric in in_reading_order(measured(results))}
        parts = {name for metric in having.values() for name in metric.parts}
        rows = []
        for metric in having.values():
            if metric.name in parts or not (self._verbose or metric.main):
                continue
            rows.append(_Row(metric, metric.label, metric.gloss))
            own = (having[name] for name in metric.parts if name in having)
            rows += (
                _Row(part, f"  {in_sentence(part.label)}", part.gloss, brief=not self._verbose)
                for part in own
            )
            for name in adversaries_of(results, metric) if self._verbose or metric.leading else ():
                rows.append(_Row(metric, f"  {self._printable(name)[-28:]} alone", "", name))
        return [
            replace(r, label=self._printable(r.label), gloss=self._printable(r.gloss)) for r in rows
        ]

    def _block(self, title: str, columns: list[_Column]) -> Iterator[Text | str]:
        rows = self._rows([column.result for column in columns])
        names = [self._printable(column.name) for column in columns]
        for layout in _LAYOUTS:
            labels = _labels(rows, layout)
            left = max(map(len, [*labels, "  Failed"]))
            least = [_figures_width(column.result, rows, layout) for column in columns]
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
        yield Text(rule * (left + sum(widths) + layout.gap * len(widths)), "dim")
        if any(column.result.failed for column in columns):
            failed = [Text(f"{column.result.failed:,}", "red") for column in columns]
            yield line(Text("  Failed", "red"), failed)
        questions = {t.metrics[0].name: t.question for t in topics(_unindented(rows))}
        for row, words in zip(rows, labels, strict=True):
            if self._verbose and (question := questions.pop(row.metric.name, None)):
                yield Text(self._printable(question), "cyan")
            label = Text(words)
            label.stylize("dim", len(row.label) + 2)
            figures = [row.figure(column.result) for column in columns]
            values = [
                _value(figure, bold=row.metric.leading and not row.adversary) for figure in figures
            ]
            intervals = [_interval(figure, layout) for figure in figures]
            if layout.stacked:
                yield line(label, values)
                yield line(Text(), intervals)
            else:
                yield line(label, [v + i for v, i in zip(values, intervals, strict=True)])


def _unindented(rows: list[_Row]) -> list[Metric]:
    return [row.metric for row in rows if not row.label.startswith(" ")]


def _labels(rows: list[_Row], layout: _Layout) -> list[str]:
    width = max((len(row.label) for row in rows), default=0)
    return [
        f"  {row.label:{width}}  {row.gloss}".rstrip() if layout.glossed else f"  {row.label}"
        for row in rows
    ]


def _figures_width(result: Result, rows: list[_Row], layout: _Layout) -> int:
    figures = [row.figure(result) for row in rows]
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
