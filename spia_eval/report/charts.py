"""Charts as files."""

from pathlib import Path

from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from spia_eval.report.chart_data import Charts
from spia_eval.store.schema import RunSummary

_FORMATS = ("svg", "png", "pdf")


def write_chart(summary: RunSummary, path: str | Path) -> None:
    """For each dataset, privacy against utility beside span recall against CPR."""
    path = Path(path)
    format = path.suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise InputError(f"{path}: a chart's file name must end in .svg, .png or .pdf.")
    charts = Charts(summary)
    rows = [
        list(filter(None, [charts.privacy_against_utility(g), charts.recall_against_cpr(g)]))
        for g in charts.groups
    ]
    if not any(rows):
        raise InputError(
            "This run has nothing to chart. A chart needs two of the evaluators spans, "
            "inference and utility, or cues and utility."
        )
    from spia_eval.report.drawing import draw

    picture = draw([row for row in rows if row], format)
    with replacing(path) as file:
        file.buffer.write(picture)
