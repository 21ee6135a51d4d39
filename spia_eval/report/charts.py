"""Charts as files, and as SVG for the HTML report."""

import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

from adversaries.support.cache import Store, digest, source_digest
from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from spia_eval.report.chart_data import Chart, Charts
from spia_eval.store.schema import RunSummary

_FORMATS = ("svg", "png", "pdf")
_DRAWING = "spia_eval.report.drawing"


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


def inline_svg(chart: Chart) -> str:
    """Kept in the cache, so that a repeated run does not import matplotlib."""
    store = Store("charts")
    key = [asdict(chart), source_digest(__name__, _DRAWING)]
    svg: str | None = store.get(key)
    if svg is None:
        from spia_eval.report.drawing import draw

        svg = _for_page(draw([[chart]], "svg", live_text=True), prefix=digest(key)[:8])
        # A report can be written without a cache.
        with suppress(OSError):
            store.put(key, svg)
    return svg


def _for_page(drawn: bytes, prefix: str) -> str:
    """Rids the SVG of inline styles, which the page forbids, and of ids that others share."""
    root = ElementTree.fromstring(drawn)
    for element in root.iter():
        element.tag = _local(element.tag)
        element[:] = [child for child in element if _local(child.tag) not in ("style", "metadata")]
        attributes = {_local(name): value for name, value in element.attrib.items()}
        attributes |= _style_attributes(attributes.pop("style", ""))
        if element.tag == "g":
            attributes.pop("id", None)
        if "id" in attributes:
            attributes["id"] = f"c{prefix}{attributes['id']}"
        if element.tag == "a":
            attributes.pop("target", None)
        for link in {"href", "clip-path"} & attributes.keys() if element.tag != "a" else ():
            attributes[link] = attributes[link].replace("#", f"#c{prefix}")
        element.attrib = attributes
    root.attrib = {"viewBox": root.attrib["viewBox"]}
    return ElementTree.tostring(root, encoding="unicode")


def _style_attributes(style: str) -> dict[str, str]:
    declared = dict(re.findall(r"([\w-]+): *([^;]+)", style))
    declared.pop("font-family", None)
    # Older releases of matplotlib write this shorthand, which has no attribute of its own.
    if font := re.match(r"(?:(\d+) )?([\d.]+px)", declared.pop("font", "")):
        declared |= {"font-weight": font[1] or "400", "font-size": font[2]}
    return declared


def _local(name: str) -> str:
    return name.rpartition("}")[2]
