"""Label Studio: its JSON export, and the flat rows of its JSON-MIN and CSV exports."""

import re
from collections.abc import Mapping
from typing import Any

from spia_eval.datasets.formats.marks import Mark, Marked, listed, read_marks
from spia_eval.files.fields import (
    Cells,
    field,
    find_field,
    list_field,
    list_quoted,
    object_field,
    parsed_cell,
    quoted,
)

TOOL = "Label Studio"
_WORK = ("annotations", "completions", "predictions")
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_UPLOAD = re.compile(r"(?:/data/|s3://|gs://|azure-blob://)\S+|https?://\S+\.txt")
# Their offsets count within an element or a turn, not within the text.
_UNPLACEABLE = ("hypertextlabels", "paragraphlabels")


def read_task(row: Mapping[str, Any]) -> Marked | None:
    if "data" not in row or not any(key in row for key in _WORK):
        return None
    data = parsed_cell(row["data"]) if isinstance(row, Cells) else row["data"]
    if not isinstance(data, dict):
        return None
    work = list_field(row, "annotations", "completions") or ()
    done = [
        _regions(each)
        for each in map(_object, work)
        if not each.get("was_cancelled") and not each.get("skipped")
    ]
    # An export lists predictions by their ids alone unless it was asked for them in full.
    predictions = [each for each in list_field(row, "predictions") or () if isinstance(each, dict)]
    latest = _regions(predictions[-1]) if predictions else None
    regions = [region for each in (*done, latest or ()) for region in each]
    return Marked(
        TOOL,
        _text(data, regions),
        [_marks(each) for each in done],
        None if latest is None else _marks(latest),
    )


def read_flat(row: Mapping[str, Any]) -> Marked | None:
    """A row for each annotation. The spans are under whatever name the project gave its labels."""
    if find_field(row, "annotation_id", "annotator") is None:
        return None
    values = [item for key in row for item in _labelled_values(row, key)]
    if not values and find_field(row, "annotation_id") is None:
        return None
    data = {key: value for key, value in row.items() if key not in _BOOKKEEPING}
    text = _text(data, [{"value": value} for value in values])
    # These exports leave skipped work out, and give a task that nobody did no annotation's id.
    is_done = values or field(row, "annotation_id") not in (None, "")
    return Marked(TOOL, text, [read_marks(values)] if is_done else [], is_one_of_several=True)


def _labelled_values(row: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    if isinstance(row[key], str) and not row[key].lstrip().startswith("[{"):
        return []
    items = listed(row, key) or ()
    return [item for item in items if isinstance(item, dict) and {"start", "labels"} <= set(item)]


def _object(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise ValueError(f"{quoted(item)} is not Label Studio's work. Export the project as JSON")
    return item


def _regions(work: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those that are spans. A choice or a comment on a span repeats its offsets and its id."""
    regions: dict[object, dict[str, Any]] = {}
    for number, result in enumerate(map(_object, list_field(work, "result") or ())):
        value = object_field(result, "value") or {}
        if result.get("type") in _UNPLACEABLE:
            raise ValueError(
                f"spans of the type {quoted(result['type'])} do not point into one text. "
                "Only those of a <Text> tag are read"
            )
        if value.get("labels") or value.get("start") is not None:
            key = (str(result.get("id") or number), str(value.get("start")), str(value.get("end")))
            if key not in regions or value.get("labels"):
                label = value.get("labels") or value.get("taxonomy")
                regions[key] = {**result, "value": {**value, "labels": label}}
    return list(regions.values())


def _marks(regions: list[dict[str, Any]]) -> list[Mark]:
    return read_marks(region["value"] for region in regions)


def _text(data: Mapping[str, Any], regions: list[dict[str, Any]]) -> object:
    """`to_name` names a tag of the project's layout, which is only often the field's name too."""
    targets = {str(region["to_name"]) for region in regions if region.get("to_name")}
    if len(targets) > 1:
        raise ValueError(
            f"the spans point into several texts, {list_quoted(sorted(targets))}. "
            "Export a project with one text a task"
        )
    quotes = [quote for r in regions if isinstance(quote := r["value"].get("text"), str)]

    def fit(key: str) -> tuple[int, bool, bool, int]:
        text = data[key]
        return (
            sum(quote in text for quote in quotes[:20]),
            key in targets,
            key.lower() == "text",
            len(text),
        )

    texts = [key for key in data if isinstance(data[key], str)]
    plain = [key for key in texts if not data[key].lstrip().startswith("[{")] or texts
    text = data[max(plain, key=fit)] if plain else None
    if text and _UPLOAD.fullmatch(text):
        raise ValueError(
            f"the task has only the address of its text, {quoted(text)}. Put the text in its place"
        )
    return text
