"""presidio-research: `full_text`, and `spans` with `start_position` and `entity_value`."""

from collections.abc import Mapping
from typing import Any

from spia_eval.datasets.formats.marks import LabelledText, listed, read_marks
from spia_eval.files.fields import field


def read(row: Mapping[str, Any]) -> LabelledText | None:
    text = field(row, "full_text")
    if text is None or (spans := listed(row, "spans")) is None:
        return None
    # Its `masked` is the template that the text was made from, and no tool's output.
    return LabelledText("presidio-research", text, [read_marks(spans)])
