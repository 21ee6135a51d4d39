"""The formats of labelling tools. All come out as a `LabelledText`."""

from collections.abc import Mapping
from typing import Any

from spia_eval.datasets.formats import brat, label_studio, span_lists, token_tags
from spia_eval.datasets.formats.marks import LabelledText


def marked(row: Mapping[str, Any]) -> LabelledText | None:
    """The row as the tool that wrote it means it, or None. Raises ValueError with the cause."""
    if span_lists.curated_spans(row) is not None:
        return span_lists.read_doccano(row)
    # Token tags often come beside spans, so they go last.
    return (
        brat.read(row)
        or label_studio.read_task(row)
        or span_lists.read_presidio_research(row)
        or span_lists.read_ai4privacy(row)
        or label_studio.read_flat(row)
        or span_lists.read_spacy(row)
        or span_lists.read_doccano(row)
        or token_tags.read(row)
    )
