"""spaCy's JSON: `spans` as Prodigy has them, or the `ents` and span groups of `Doc.to_json`."""

from collections.abc import Mapping
from typing import Any

from spia_eval.datasets.formats.marks import LabelledText, listed, read_marks
from spia_eval.files.fields import field, find_field

_TOOL = "spaCy"
# Where spaCy's span categorizer keeps its spans.
SPAN_GROUP = "sc"


def read(row: Mapping[str, Any]) -> LabelledText | None:
    if find_field(row, "text") is None:
        return None
    spans = listed(row, "ents") or _spans(row)
    # Prodigy leaves `spans` out where there are none.
    answer = row.get("answer") if "_input_hash" in row or spans is not None else None
    if spans is None and answer is None and listed(row, "ents") is None:
        return None
    done = answer not in ("reject", "ignore")
    return LabelledText(
        _TOOL,
        field(row, "text"),
        [read_marks(spans or ())] if done else [],
        is_one_of_several="_annotator_id" in row or "_session_id" in row,
    )


def _spans(row: Mapping[str, Any]) -> list[Any] | None:
    spans, groups = listed(row, "spans"), field(row, "spans")
    if spans is not None or not isinstance(groups, dict):
        return spans
    names = [SPAN_GROUP] if SPAN_GROUP in groups else groups
    return [span for name in names for span in listed(groups, name) or ()]
