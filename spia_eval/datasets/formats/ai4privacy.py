"""ai4privacy's pii-masking sets: `source_text`, `target_text` and `privacy_mask`."""

from collections.abc import Mapping
from typing import Any

from spia_eval.datasets.formats.marks import LabelledText, listed, read_marks
from spia_eval.files.fields import field


def read(row: Mapping[str, Any]) -> LabelledText | None:
    text = field(row, "source_text", "unmasked_text")
    if text is None:
        return None
    spans = listed(row, "privacy_mask")
    # The first sets have offsets only in `span_labels`, which also tags what lies between.
    if spans is None and (spans := listed(row, "span_labels")) is None:
        return None
    marks = [mark for mark in read_marks(spans) if mark.label != "O"]
    masked = field(row, "target_text", "masked_text")
    return LabelledText(
        "ai4privacy", text, [marks], masked=masked if isinstance(masked, str) else None
    )
