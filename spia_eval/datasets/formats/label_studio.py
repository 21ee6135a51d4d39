"""Label Studio: its JSON export, and the flat rows of its JSON-MIN and CSV exports."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from adversaries.support.errors import InputError
from spia_eval.datasets.formats.marks import LabelledText, listed, read_marks
from spia_eval.files.base import Table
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

_WORK = ("annotations", "completions", "predictions")
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_UPLOAD = re.compile(r"(?:/data/|s3://|gs://|azure-blob://)\S+|https?://\S+\.txt")
# Their offsets count within an element or a turn, not within the text.
_UNPLACEABLE = ("hypertextlabels", "paragraphlabels")
_LABEL_KINDS = ("labels", "taxonomy", "choices")
_TEXT_FIELD = "label_studio_text_field"
_TASKS_SAMPLED = 200

# A result's `value`, with the `to_name` that says which text it points into.
_Region = dict[str, Any]


class _Task(NamedTuple):
    data: Mapping[str, Any]
    # One list for each annotator.
    done: list[list[_Region]]
    predicted: list[_Region] | None = None

    @property
    def regions(self) -> list[_Region]:
        return [region for each in (*self.done, self.predicted or ()) for region in each]

    @property
    def targets(self) -> set[str]:
        return {str(region["to_name"]) for region in self.regions if region["to_name"]}


def with_one_text_field(table: Table) -> Table:
    """A project labels one field, which a task without spans cannot show. Other tables pass."""
    tasks: list[_Task] = []
    # A row that is at fault is reported when it is read.
    with suppress(InputError, ValueError):
        for row in table:
            if (task := _task(row.value) or _flat_task(row.value)) is None:
                break
            if len(tasks) < _TASKS_SAMPLED or task.regions:
                tasks.append(task)
            if len(tasks) >= _TASKS_SAMPLED and task.regions:
                break
    name = _text_field(tasks)
    return table if name is None else table.with_column(_TEXT_FIELD, lambda _: name)


def read(row: Mapping[str, Any], *, is_flat: bool) -> LabelledText | None:
    if (task := _flat_task(row) if is_flat else _task(row)) is None:
        return None
    if len(task.targets) > 1:
        raise ValueError(
            f"the spans point into several texts, {list_quoted(sorted(task.targets))}. "
            "Export a project with one text a task"
        )
    name = row.get(_TEXT_FIELD, "")
    text = task.data.get(name if name in task.data else _text_field([task]) or "")
    if isinstance(text, str) and _UPLOAD.fullmatch(text):
        raise ValueError(
            f"the task has only the address of its text, {quoted(text)}. Put the text in its place"
        )
    predicted = None if task.predicted is None else read_marks(task.predicted)
    return LabelledText(text, list(map(read_marks, task.done)), predicted, None, is_flat)


def _task(row: Mapping[str, Any]) -> _Task | None:
    if "data" not in row or not any(key in row for key in _WORK):
        return None
    data = parsed_cell(row["data"]) if isinstance(row, Cells) else row["data"]
    if not isinstance(data, dict):
        return None
    work = map(_object, list_field(row, "annotations", "completions") or ())
    done = [_regions(one) for one in work if not (one.get("was_cancelled") or one.get("skipped"))]
    # An export lists predictions by their ids alone unless it was asked for them in full.
    predictions = [each for each in list_field(row, "predictions") or () if isinstance(each, dict)]
    return _Task(data, done, _regions(predictions[-1]) if predictions else None)


def _flat_task(row: Mapping[str, Any]) -> _Task | None:
    """A row for each annotation. The spans are under whatever name the project gave its labels."""
    if find_field(row, "annotation_id", "annotator") is None:
        return None
    values = [item for key in row for item in _labelled_values(row, key)]
    if not values and find_field(row, "annotation_id") is None:
        return None
    data = {key: value for key, value in row.items() if key not in (*_BOOKKEEPING, _TEXT_FIELD)}
    # These exports leave skipped work out, and give a task that nobody did no annotation's id.
    is_done = values or field(row, "annotation_id") not in (None, "")
    results = [{"id": "all", "value": value} for value in values]
    return _Task(data, [_regions({"result": results})] if is_done else [])


def _labelled_values(row: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    if isinstance(row[key], str) and not row[key].lstrip().startswith("[{"):
        return []
    items = listed(row, key) or ()
    spans = (item for item in items if isinstance(item, dict) and "start" in item)
    return [span for span in spans if any(name.endswith(_LABEL_KINDS) for name in span)]


def _object(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise ValueError(f"{quoted(item)} is not Label Studio's work. Export the project as JSON")
    return item


def _regions(work: Mapping[str, Any]) -> list[_Region]:
    """Those that are spans. A choice or a comment on a span repeats its offsets and its id."""
    regions: dict[object, dict[str, Any]] = {}
    for number, result in enumerate(map(_object, list_field(work, "result") or ())):
        value = object_field(result, "value") or {}
        if kind := next((k for k in _UNPLACEABLE if k == result.get("type") or k in value), None):
            raise ValueError(
                f"spans of the type {quoted(kind)} do not point into one text. "
                "Only those of a <Text> tag are read"
            )
        key = (str(result.get("id") or number), str(value.get("start")), str(value.get("end")))
        if value.get("labels") or (value.get("start") is not None and key not in regions):
            # A taxonomy gives the path down to each label that was chosen.
            leaves = [path[-1:] for path in listed(value, "taxonomy") or () if type(path) is list]
            label = value.get("labels") or leaves or value.get("choices")
            regions[key] = {**value, "labels": label, "to_name": result.get("to_name")}
    return list(regions.values())


def _text_field(tasks: list[_Task]) -> str | None:
    """`to_name` names a tag of the project's layout, which is only often the field's name too."""
    fits: dict[str, list[int]] = {}
    for task in tasks:
        quotes = [quote for r in task.regions if isinstance(quote := r.get("text"), str)]
        for key, text in task.data.items():
            if isinstance(text, str) and not text.lstrip().startswith("[{"):
                fit = (
                    sum(quote in text for quote in quotes[:20]),
                    key in task.targets,
                    key.lower() == "text",
                    text.count(" "),
                    len(text),
                )
                fits[key] = [a + b for a, b in zip(fit, fits.get(key, [0] * len(fit)), strict=True)]
    return max(fits, key=fits.__getitem__, default=None)
