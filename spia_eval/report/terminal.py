"""The report on a terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from textwrap import wrap

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from spia_eval.causes.names import in_sentence
from spia_eval.report.blocks import Figure, FigureRow, FigureTable, Remarks, as_decimal
from spia_eval.report.escaping import one_line, shortened
from spia_eval.report.remarks import model_usage
from spia_eval.report.sections import ReportView, blocks_of
from spia_eval.report.verdicts import headline
from spia_eval.store.schema import RoleUsage

# Prose is hard to read on longer lines, and a label with one figure fits no shorter ones.
_PROSE_WIDTH, _NARROWEST = 100, 56
_STYLES = {"plain": "bold", "caution": "bold yellow", "alarm": "bold red"}
_MORE = " --verbose has the other metrics, tests and signatures; the report, a glossary."
_GAP = 2


def print_summary(view: ReportView, console: Console | None = None) -> None:
    screen = Screen(console)
    screen.paragraph(headline(view.summary), style="bold")
    for block in blocks_of(view):
        if isinstance(block, Remarks):
            screen.remarks(block)
            continue
        for header, rows in _grids(block, screen.width):
            screen.grid(header, rows)
        references = dict.fromkeys(row.method for row in block.rows if row.is_reference)
        caption = block.full_caption.replace("†", "!").replace("Bold", "*")
        caption += f" For reference only: {', '.join(references)}." * bool(references)
        screen.paragraph(f"{block.title}. {caption}{_MORE * view.brief}", style="dim")


def print_usage(usage: Mapping[str, RoleUsage], console: Console | None = None) -> None:
    for line in model_usage(usage).lines:
        Screen(console).paragraph(line, bullet=True)


class Screen:
    """Prints text as text: no markup, no control codes, nothing that the encoding lacks."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console = console or Console()
        self.width = console.width = max(console.width, _NARROWEST)

    def printable(self, text: str) -> str:
        encoding = self._console.encoding
        return one_line(text).encode(encoding, "backslashreplace").decode(encoding)

    def paragraph(self, text: str, *, style: str = "", bullet: bool = False) -> None:
        width = min(self.width, _PROSE_WIDTH) - 2 * bullet
        # A long word, such as a signature, is left whole so that it can be copied.
        lines = wrap(self.printable(text), width, break_long_words=False, break_on_hyphens=False)
        for number, line in enumerate(lines or [""]):
            indent = "" if not bullet else "  " if number else "- "
            self._console.print(Text(indent + line, style), soft_wrap=True)

    def remarks(self, section: Remarks) -> None:
        if section.lines:
            self.paragraph("")
        if section.lines and section.title:
            self.paragraph(section.title, style=_STYLES[section.tone])
        for line in section.lines:
            self.paragraph(line, bullet=bool(section.title))

    def grid(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        """The first column is never wrapped, and the others only between words."""
        first, *others = (Text(self.printable(name)) for name in header)
        table = Table(
            Column(first, no_wrap=True),
            *(Column(name, overflow="fold") for name in others),
            box=box.SIMPLE_HEAD,
            show_edge=False,
            padding=(0, 1, 0, 0),
            pad_edge=False,
        )
        for row in rows:
            table.add_row(*(Text(self.printable(cell)) for cell in row))
        self.paragraph("")
        self._console.print(table)


def _grids(table: FigureTable, width: int) -> Iterator[tuple[list[str], list[list[str]]]]:
    """A metric on each row and a method in each column, in as many grids as the width needs."""
    rows = table.rows
    if not table.metrics:
        return
    if len(table.groups) == len(rows) > 1 and len({row.method for row in rows}) == 1:
        yield from _by_metric(table, rows[0].method, {row.dataset: row for row in rows}, width)
        return
    for group in table.groups:
        own = {row.method: row for row in group if not row.is_published}
        yield from _by_metric(table, group[0].dataset, own, width)
        if published := [row for row in group if row.is_published]:
            having = [n for n, figure in enumerate(published[0].figures) if figure]
            lines = [
                [row.method.removesuffix(" (published)"), *(_cell(row.figures[n]) for n in having)]
                for row in published
            ]
            labels = (table.metrics[n].label for n in having)
            yield [f"Published on {group[0].dataset}", *labels], lines


def _by_metric(
    table: FigureTable, corner: str, columns: Mapping[str, FigureRow], width: int
) -> Iterator[tuple[list[str], list[list[str]]]]:
    lines: dict[tuple[str, str], dict[str, str]] = {}
    for number, metric in enumerate(table.metrics):
        figures = {name: row.figures[number] for name, row in columns.items()}
        if any(figures.values()):
            lines[metric.label, metric.gloss] = {name: _cell(f) for name, f in figures.items()}
        for name, figure in figures.items():
            for part in figure.parts if figure and table.prominent else ():
                line = lines.setdefault((f"  {in_sentence(part.label)}", ""), {})
                line[name] = as_decimal(part.share)
    cells = [cell for line in lines.values() for cell in line.values()] or [""]
    corner = shortened(corner)
    labels = max(map(cell_len, [corner, *(label for label, _ in lines)]))
    glosses = _GAP + max((cell_len(gloss) for _, gloss in lines), default=0)
    roomy = sum(_GAP + max(map(cell_len, [name, *cells])) for name in columns)
    glossed = labels + glosses + roomy <= width
    narrowest = _GAP + 1 + max(len(word) for cell in cells for word in cell.split(" "))
    grids = ceil(len(columns) / max((width - labels) // narrowest, 1))
    names, size = list(columns), ceil(len(columns) / grids)
    for start in range(0, len(names), size):
        shown = names[start : start + size]
        rows = [
            [label, *[gloss] * glossed, *(line.get(name, "") for name in shown)]
            for (label, gloss), line in lines.items()
        ]
        yield [corner, *[""] * glossed, *shown], rows


def _cell(figure: Figure | None) -> str:
    if figure is None:
        return "n/a"
    interval = ""
    if figure.note.startswith("p "):
        interval = figure.small_print[0]
    elif figure.interval:
        ends = ("1" if float(end) == 1 else end.removeprefix("0") for end in figure.interval)
        interval = f"({'-'.join(ends)})"
    value = figure.value + "!" * figure.voided + "*" * figure.significant
    return " ".join(filter(None, [value, interval, figure.note]))
