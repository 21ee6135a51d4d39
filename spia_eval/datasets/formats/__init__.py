"""The formats of labelling tools. All come out as a `LabelledText`."""

from collections.abc import Mapping
from typing import Any

from spia_eval.datasets.formats import brat, label_studio, marks, token_tags
from spia_eval.datasets.formats.marks import LabelledText


def marked(row: Mapping[str, Any]) -> LabelledText | None:
    """The row as the tool that wrote it means it, or None. Raises ValueError with the cause."""
    if marks.curated_spans(row) is not None:
        return marks.read_doccano(row)
    # Token tags often come beside spans, so they go last.
    return (
        brat.read(row)
        or label_studio.read(row, is_flat=False)
        or marks.read_presidio_research(row)
        or marks.read_ai4privacy(row)
        or label_studio.read(row, is_flat=True)
        or marks.read_spacy(row)
        or marks.read_doccano(row)
        or token_tags.read(row)
    )
