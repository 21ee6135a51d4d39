"""Draws charts for files, with matplotlib. Import it only when there is something to draw.

Margins are worked out from the labels, since matplotlib's own layout draws everything twice.
"""

import io
import math
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from spia_eval.report.chart_data import Chart, Series

# Okabe and Ito's colours, which stay apart for colour-blind readers; the shapes do so in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
_SHAPES = ("o", "s", "^", "D", "v", "P", "X", "<")
_GREY = "#666666"
_FAINT = "#e6e6e6"
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "text.parse_math": False,
    "text.color": "#222222",
    "axes.edgecolor": "#999999",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "svg.hashsalt": "spia-eval",
    "pdf.fonttype": 42,
}
_NO_DATES: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
# Inches.
_WIDTH = 4.6
_TOP, _BOTTOM, _RIGHT = 0.3, 0.48, 0.15
_LETTER, _LEGEND_LINE = 0.068, 0.19


def draw(grid: Sequence[Sequence[Chart]], format: str) -> bytes:
    """Rows of charts as one picture."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # The user's own settings would change the picture, or send labels through TeX.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        picture = io.BytesIO()
        _figure(grid).savefig(picture, format=format, dpi=200, metadata=_NO_DATES[format])
    return picture.getvalue()


def _figure(grid: Sequence[Sequence[Chart]]) -> Figure:
    keyed = {s.name: s for row in grid for chart in row if chart.legend for s in chart.series}
    handles = [Line2D([], [], **_marker(series)) for series in keyed.values()]
    # matplotlib hides a label that starts with an underscore.
    labels = [f" {name}" for name in keyed]
    if any(p.voided for row in grid for chart in row for s in chart.series for p in s.points):
        handles.append(Line2D([], [], **_marker(Series("", None, []), voided=True)))
        labels.append(" hollow: voided")
    width = _WIDTH * max(map(len, grid))
    entry = 0.4 + _LETTER * max(map(len, labels), default=0)
    per_line = max(1, int(width / entry))
    legend_height = _LEGEND_LINE * math.ceil(len(labels) / per_line) + 0.05
    heights = [max(map(_height, row)) for row in grid]
    height = sum(heights) + legend_height
    figure = Figure((width, height))
    for number, row in enumerate(grid):
        bottom = height - sum(heights[: number + 1]) + _BOTTOM
        for column, chart in enumerate(row):
            left = 0.15 + _LETTER * max(map(len, chart.rows)) if chart.rows else 0.55
            box = (
                (column * _WIDTH + left) / width,
                bottom / height,
                (_WIDTH - left - _RIGHT) / width,
                (heights[number] - _TOP - _BOTTOM) / height,
            )
            _plot(figure.add_axes(box), chart)
    if labels:
        figure.legend(
            handles,
            labels,
            loc="lower center",
            ncols=per_line,
            frameon=False,
            handletextpad=0,
            columnspacing=1.2,
            borderaxespad=0,
        )
    return figure


def _height(chart: Chart) -> float:
    if not chart.rows:
        return 3.3
    per_row = len(chart.series) if chart.legend else 1
    return _TOP + _BOTTOM + len(chart.rows) * (0.14 + 0.075 * per_row)


def _plot(axes: Axes, chart: Chart) -> None:
    axes.set_title(chart.title, loc="left", y=1, pad=6, fontsize=9, fontweight="bold")
    axes.set_xlabel(chart.x_label)
    margin = 0.03 * (1 - chart.x_from)
    axes.set_xlim(chart.x_from - margin, 1 + margin)
    axes.set_xticks(chart.x_ticks)
    axes.set_axisbelow(True)
    axes.grid(axis="x" if chart.rows else "both", color=_FAINT, linewidth=0.6)
    if chart.rows:
        _label_rows(axes, chart)
    else:
        axes.set_ylabel(chart.y_label)
        axes.set_ylim(-0.03, 1.03)
        axes.set_yticks([fifth / 5 for fifth in range(6)])
    close = len(chart.levels) > 1 and abs(chart.levels[0][1] - chart.levels[1][1]) < 0.08
    for number, (name, level) in enumerate(reversed(chart.levels)):
        axes.axhline(level, color=_GREY, linewidth=0.7, linestyle=(0, (4, 3)))
        x, y = 0.07 + 0.18 * number * close, level + (0.015 if level < 0.05 else -0.05)
        axes.text(x, y, name, color=_GREY, fontsize=7.5, transform=axes.get_yaxis_transform())
    if len(chart.frontier) > 1:
        axes.plot(*zip(*chart.frontier, strict=True), color="#bbbbbb", linewidth=1.2)
    for style, steps in chart.sweeps:
        colour = _colour(Series("", style, []))
        axes.plot(*zip(*steps, strict=True), color=colour, linewidth=1.2, linestyle=":")
    for series in chart.series:
        _plot_series(axes, series, small=bool(chart.rows))


def _label_rows(axes: Axes, chart: Chart) -> None:
    axes.set_ylim(len(chart.rows) - 0.5, -0.5)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    beside = axes.get_yaxis_transform()
    for row, name in enumerate(chart.rows):
        axes.text(-0.02, row, name, ha="right", va="center_baseline", transform=beside)
    if chart.legend and len(chart.series) > 1:
        between = [row + 0.5 for row in range(len(chart.rows) - 1)]
        axes.hlines(between, 0, 1, transform=beside, color=_FAINT, linewidth=0.6)


def _plot_series(axes: Axes, series: Series, *, small: bool) -> None:
    # One broken line holds every interval of the series.
    xs: list[float] = []
    ys: list[float] = []
    for point in series.points:
        (x, x_low, x_high), (y, y_low, y_high) = point.x, point.y
        xs += [x_low, x_high, math.nan, x, x, math.nan]
        ys += [y, y, math.nan, y_low, y_high, math.nan]
    axes.plot(xs, ys, color=_colour(series), linewidth=1, solid_capstyle="butt")
    for voided in (False, True):
        points = [point for point in series.points if point.voided == voided]
        if points:
            marker = _marker(series, voided=voided, size=4 if small else 5)
            axes.plot([p.x[0] for p in points], [p.y[0] for p in points], zorder=3, **marker)


def _colour(series: Series) -> str:
    return (
        _GREY
        if series.style is None or series.reference
        else _COLOURS[series.style % len(_COLOURS)]
    )


def _marker(series: Series, *, voided: bool = False, size: int = 5) -> dict[str, Any]:
    return {
        "linestyle": "none",
        "marker": "d" if series.style is None else _SHAPES[series.style % len(_SHAPES)],
        "markersize": size,
        "markeredgecolor": _colour(series),
        "markerfacecolor": "white" if voided else _colour(series),
    }
