"""The formats of labelling tools, one file each. All come out as a `LabelledText`."""

from collections.abc import Callable, Mapping
from typing import Any

from spia_eval.datasets.formats import (
    ai4privacy,
    brat,
    doccano,
    label_studio,
    presidio_research,
    spacy_json,
    token_tags,
)
from spia_eval.datasets.formats.marks import LabelledText

# Each gives None for a row that is not its own. Token tags often come beside spans, so go last.
_READERS: tuple[Callable[[Mapping[str, Any]], LabelledText | None], ...] = (
    brat.read,
    label_studio.read_task,
    presidio_research.read,
    ai4privacy.read,
    label_studio.read_flat,
    spacy_json.read,
    doccano.read,
    token_tags.read,
)


def marked(row: Mapping[str, Any]) -> LabelledText | None:
    """The row as the tool that wrote it means it, or None. Raises ValueError with the cause."""
    if doccano.curated_spans(row) is not None:
        return doccano.read(row)
    return next(filter(None, (read(row) for read in _READERS)), None)
