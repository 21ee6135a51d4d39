"""The one chart drawer. It gives strokes and labels, which the page and the files only copy.

matplotlib only writes the files' formats: it would slow the page down.
"""

import warnings
from collections.abc import Iterable, Sequence
from math import cos, radians, sin
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from rich.cells import cell_len

from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from spia_eval.report.blocks import as_decimal
from spia_eval.report.chart_data import Chart, Charts, Series
from spia_eval.store.schema import RunSummary

Pixel = tuple[float, float]

WIDTH = 440
_TOP, _BOTTOM, _RIGHT = 26, 42, WIDTH - 12
_LETTER, _LEGEND_LINE = 6.4, 18
# Okabe and Ito's colours, which stay apart for colour-blind readers; the shapes do so in grey.
# Colours that have a name follow the page's theme.
_COLOURS = ("#0a7cc0", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "ink")
# Regular polygons: the number of corners, and the angle of the first.
_SHAPES = ((12, 0), (4, 45), (3, -90), (4, 0), (3, 90), (5, -90), (3, 180), (3, 0))

# By format: the metadata that would make two files of one run differ.
_NO_DATES: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
_STYLE: dict[Any, Any] = {
    "font.size": 7.8,
    "text.parse_math": False,
    "svg.hashsalt": "spia-eval",
    "pdf.fonttype": 42,
}
_THEME = {"ink": "#222", "quiet": "#666", "unseen": "#bbb", "rule": "#ddd", "paper": "#fff"}
_ANCHORS = {"start": "left", "middle": "center", "end": "right"}
_PIXELS_AN_INCH = 96


class Stroke(NamedTuple):
    points: Sequence[Pixel]
    colour: str
    width: float = 1.3
    dashed: bool = False
    # With one, it is a closed shape.
    fill: str = ""
    tooltip: str = ""


class ChartLabel(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "start"
    colour: str = "ink"
    bold: bool = False
    upright: bool = False
    link: str = ""


class Picture:
    """In pixels from the top left."""

    def __init__(self, chart: Chart) -> None:
        self.chart, self.width = chart, WIDTH
        self._left = min(14 + _width_of(chart.rows), WIDTH * 2 // 3) if chart.rows else 50
        for_a_row = 13 + 7 * len(chart.series)
        self._bottom = _TOP + (for_a_row * len(chart.rows) or 240)
        self.strokes: list[Stroke] = []
        self.labels = [ChartLabel(self._left, 14, chart.title, bold=True)]
        self._axes()
        self._guides()
        # What is there to be measured against lies under the methods.
        for series in sorted(chart.series, key=lambda each: not each.reference):
            self._series(series)
        self.height = self._legend()

    def _x(self, value: float) -> float:
        share = (value - self.chart.x_from) / (1 - self.chart.x_from)
        return round(self._left + (_RIGHT - self._left) * (share + 0.03) / 1.06, 1)

    def _y(self, value: float) -> float:
        rows = len(self.chart.rows)
        down = (value + 0.5) / rows if rows else (1.03 - value) / 1.06
        return round(_TOP + (self._bottom - _TOP) * down, 1)

    def _across(self, value: float) -> list[Pixel]:
        return [(self._left, self._y(value)), (_RIGHT, self._y(value))]

    def _axes(self) -> None:
        chart, left, bottom = self.chart, self._left, self._bottom
        step = 1 if chart.x_from >= 0.3 else 2
        for tick in (tenth / 10 for tenth in range(10, round(chart.x_from * 10) - 1, -step)):
            self.strokes.append(Stroke([(self._x(tick), y) for y in (_TOP, bottom)], "rule", 0.6))
            self.labels.append(ChartLabel(self._x(tick), bottom + 15, f"{tick:.1f}", "middle"))
        self.labels.append(ChartLabel((left + _RIGHT) / 2, bottom + 32, chart.x_label, "middle"))
        for number, name in enumerate(chart.rows or [f"{n / 5:.1f}" for n in range(6)]):
            tick = number if chart.rows else number / 5
            link = chart.links[number] if chart.links else ""
            self.labels.append(ChartLabel(left - 6, self._y(tick) + 4, name, "end", link=link))
            self.strokes.append(Stroke(self._across(tick + 0.5 * bool(chart.rows)), "rule", 0.6))
        if chart.y_label:
            middle = (_TOP + bottom) / 2
            self.labels.append(ChartLabel(16, middle, chart.y_label, "middle", upright=True))

    def _guides(self) -> None:
        for number, (name, level) in enumerate(self.chart.levels):
            self.strokes.append(Stroke(self._across(level), "quiet", 0.8, dashed=True))
            x, y = self._left + 24 + 100 * number, self._y(level) + (-4 if level < 0.05 else 12)
            self.labels.append(ChartLabel(x, y, name, colour="quiet"))
        joined = [(_COLOURS[style % len(_COLOURS)], steps) for style, steps in self.chart.sweeps]
        for colour, points in (("unseen", self.chart.frontier), *joined):
            pixels = [(self._x(x), self._y(y)) for x, y in points]
            self.strokes += [Stroke(pixels, colour, dashed=colour != "unseen")] * bool(pixels[1:])

    def _series(self, series: Series) -> None:
        for point in series.points:
            (x, *across), (y, *up) = map(self._x, point.x), map(self._y, point.y)
            for interval in ([(end, y) for end in across], [(x, end) for end in up]):
                self.strokes += [Stroke(interval, _colour(series))] * (interval[0] != interval[1])
            values = [point.x[0]] if self.chart.rows else [point.x[0], point.y[0]]
            tooltip = f"{point.name or series.name}: {', '.join(map(as_decimal, values))}"
            self.strokes.append(_marker(series, x, y, hollow=point.voided, tooltip=tooltip))

    def _legend(self) -> float:
        """Gives the picture's height."""
        series = self.chart.series
        hollow = Series("hollow: voided", 3, [], reference=True)
        has_hollow = any(point.voided for one in series for point in one.points)
        x, y = WIDTH, self._bottom + _BOTTOM + 8 - _LEGEND_LINE
        for one in series + [hollow] * has_hollow:
            width = 28 + _width_of([one.name])
            if x + width > WIDTH:
                x, y = 10, y + _LEGEND_LINE
            self.strokes.append(_marker(one, x, y, hollow=one is hollow))
            self.labels.append(ChartLabel(x + 9, y + 4, one.name))
            x += width
        return y + 12


def _colour(series: Series) -> str:
    return "quiet" if series.reference else _COLOURS[series.style % len(_COLOURS)]


def _marker(series: Series, x: float, y: float, *, hollow: bool, tooltip: str = "") -> Stroke:
    corners, first = _SHAPES[series.style % len(_SHAPES)]
    radius = 2.6 + 6 / corners
    angles = (radians(first + 360 * corner / corners) for corner in range(corners))
    points = [(round(x + radius * cos(a), 1), round(y + radius * sin(a), 1)) for a in angles]
    colour = _colour(series)
    return Stroke(points, colour, fill="paper" if hollow else colour, tooltip=tooltip)


def _width_of(names: Iterable[str]) -> int:
    return round(_LETTER * max(map(cell_len, names)))


def write_chart(summary: RunSummary, path: str | Path) -> None:
    """For each dataset, privacy against utility beside span recall against CPR."""
    path = Path(path)
    format = path.suffix.lower().removeprefix(".")
    if format not in _NO_DATES:
        raise InputError(f"{path}: a chart's file name must end in .svg, .png or .pdf.")
    charts = Charts(summary)
    kinds = charts.privacy_against_utility, charts.recall_against_cpr
    pairs = ([chart_of(group) for chart_of in kinds] for group in charts.groups)
    rows = [[Picture(chart) for chart in pair if chart] for pair in pairs if any(pair)]
    if not rows:
        raise InputError(
            "This run has nothing to chart. A chart needs two of the evaluators spans, "
            "inference and utility, or cues and utility."
        )
    import matplotlib

    with replacing(path) as file, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # The user's own settings would change the picture, or send labels through TeX.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        _save(rows, file.buffer, format)


def _save(rows: Sequence[Sequence[Picture]], file: BinaryIO, format: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.patches import Polygon

    width, height = WIDTH * max(map(len, rows)), max(each.height for row in rows for each in row)
    figure = Figure((width / _PIXELS_AN_INCH, height * len(rows) / _PIXELS_AN_INCH))
    grid = figure.add_gridspec(len(rows), width // WIDTH)
    grid.update(left=0, bottom=0, right=1, top=1, wspace=0, hspace=0)
    for place, picture in (((r, c), p) for r, row in enumerate(rows) for c, p in enumerate(row)):
        axes = figure.add_subplot(grid[place], xlim=(0, WIDTH), ylim=(height, 0))
        axes.set_axis_off()
        for stroke in picture.strokes:
            shape = Polygon(
                stroke.points,
                closed=bool(stroke.fill),
                edgecolor=_THEME.get(stroke.colour, stroke.colour),
                facecolor=_THEME.get(stroke.fill, stroke.fill or "none"),
                linewidth=stroke.width * 72 / _PIXELS_AN_INCH,
                linestyle="--" if stroke.dashed else "-",
            )
            axes.add_patch(shape)
        for label in picture.labels:
            axes.text(
                *label[:3],
                ha=_ANCHORS[label.anchor],
                color=_THEME[label.colour],
                weight="bold" if label.bold else "normal",
                rotation=90 * label.upright,
                rotation_mode="anchor",
            )
    figure.savefig(file, format=format, dpi=200, metadata=_NO_DATES[format])
