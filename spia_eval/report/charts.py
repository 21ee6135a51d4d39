"""Charts as files. matplotlib only writes their formats: it would slow the page down."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from spia_eval.report.chart_data import Charts
from spia_eval.report.drawing import WIDTH, Picture
from spia_eval.store.schema import RunSummary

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


def write_chart(summary: RunSummary, path: str | Path) -> None:
    """For each dataset, privacy against utility beside span recall against CPR."""
    path = Path(path)
    format = path.suffix.lower().removeprefix(".")
    if format not in _NO_DATES:
        raise InputError(f"{path}: a chart's file name must end in .svg, .png or .pdf.")
    charts = Charts(summary)
    pairs = (
        (charts.privacy_against_utility(g), charts.recall_against_cpr(g)) for g in charts.groups
    )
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
