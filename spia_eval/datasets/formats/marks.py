"""Labelled spans in one spelling or another, and the tools whose rows simply list them.

A tool's reader gives None for a row that is not its own.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from spia_eval.files.base import Table
from spia_eval.files.fields import field, find_field, list_field, quoted, read_each, whole_number

UNLABELLED = "MISC"
_LABEL_KEYS = ("label", "labels", "entity_group", "entity", "type", "tag")
_START_KEYS = ("start", "start_offset", "start_position", "begin")
_END_KEYS = ("end", "end_offset", "end_position")
_QUOTE_KEYS = ("text", "span_text", "entity_value", "value")
# Where spaCy's span categorizer keeps its spans.
SPAN_GROUP = "sc"
_ANNOTATOR = "doccano_annotator"


class ToolSpan(NamedTuple):
    """A span with the offsets that the tool wrote, which need not count code points."""

    start: int
    end: int
    label: str
    # The words that the tool says it covers.
    quote: str | None = None
    # Shared by the pieces of one entity.
    entity: str | None = None


@dataclass(frozen=True)
class LabelledText:
    # Not checked yet.
    text: Any
    # One list for each annotator. There is none if the task was skipped or never done.
    annotations: list[list[ToolSpan]]
    # A model's spans, where the format keeps them apart.
    predicted: list[ToolSpan] | None = None
    # The text with its spans replaced, where the format has one.
    masked: str | None = None
    # Whether other rows may hold other annotators' work on the same text.
    is_one_of_several: bool = False
    # Whether a task that nobody annotated looks like one with nothing to mask.
    empty_may_be_undone: bool = False


def listed(row: Mapping[str, Any], *names: str) -> list[Any] | None:
    """The field if it holds a list. Other kinds of data use the same names for other things."""
    value = field(row, *names)
    if isinstance(value, dict) and looks_like_spans([value]):
        # Hugging Face turns a list of objects into an object of lists.
        columns = [column if isinstance(column, list) else [column] for column in value.values()]
        return [dict(zip(value, item, strict=True)) for item in zip(*columns, strict=True)]
    if isinstance(value, list) or (isinstance(value, str) and value.lstrip().startswith("[")):
        return list_field(row, *names)
    return None


def looks_like_spans(items: list[Any]) -> bool:
    """True of an empty list too."""
    return not items or any(
        isinstance(item, list | tuple)
        or (isinstance(item, dict) and field(item, *_START_KEYS) is not None)
        for item in items
    )


def read_marks(items: Iterable[Any]) -> list[ToolSpan]:
    return read_each(items, "span", _mark)


def _mark(item: object) -> ToolSpan:
    if isinstance(item, list | tuple) and len(item) in (2, 3, 4):
        item = dict(zip(("start", "end", "label"), item, strict=False))
    if not isinstance(item, dict):
        raise ValueError(f"{quoted(item)} is not a span. Give `start`, `end` and `label`")
    label = field(item, *_LABEL_KEYS, "entity_type")
    while isinstance(label, list):
        label = label[0] if label else None
    quote = field(item, *_QUOTE_KEYS)
    return ToolSpan(
        whole_number(field(item, *_START_KEYS), "start"),
        whole_number(field(item, *_END_KEYS), "end"),
        UNLABELLED if label is None else str(label).strip() or UNLABELLED,
        quote if isinstance(quote, str) else None,
    )


def read_presidio_research(row: Mapping[str, Any]) -> LabelledText | None:
    text = field(row, "full_text")
    if text is None or (spans := listed(row, "spans")) is None:
        return None
    # Its `masked` is the template that the text was made from, and no tool's output.
    return LabelledText(text, [read_marks(spans)])


def read_ai4privacy(row: Mapping[str, Any]) -> LabelledText | None:
    text = field(row, "source_text", "unmasked_text")
    if text is None:
        return None
    spans = listed(row, "privacy_mask")
    # The first sets have offsets only in `span_labels`, which also tags what lies between.
    if spans is None and (spans := listed(row, "span_labels")) is None:
        return None
    marks = [mark for mark in read_marks(spans) if mark.label != "O"]
    masked = field(row, "target_text", "masked_text")
    return LabelledText(text, [marks], masked=masked if isinstance(masked, str) else None)


def read_spacy(row: Mapping[str, Any]) -> LabelledText | None:
    """`spans` as Prodigy has them, or the `ents` and span groups of `Doc.to_json`."""
    if find_field(row, "text") is None:
        return None
    spans = listed(row, "ents") or _spacy_spans(row)
    # Prodigy leaves `spans` out where there are none.
    answer = row.get("answer") if "_input_hash" in row or spans is not None else None
    if spans is None and answer is None and listed(row, "ents") is None:
        return None
    annotations = [] if answer in ("reject", "ignore") else [read_marks(spans or ())]
    is_shared = "_annotator_id" in row or "_session_id" in row
    return LabelledText(field(row, "text"), annotations, is_one_of_several=is_shared)


def _spacy_spans(row: Mapping[str, Any]) -> list[Any] | None:
    spans, groups = listed(row, "spans"), field(row, "spans")
    if spans is not None or not isinstance(groups, dict):
        return spans
    names = [SPAN_GROUP] if SPAN_GROUP in groups else groups
    return [span for name in names for span in listed(groups, name) or ()]


def read_doccano(row: Mapping[str, Any]) -> LabelledText | None:
    """`label` as [start, end, label], or `entities` where a project has relations."""
    if find_field(row, "text", "data") is None:
        return None
    lists = [listed(row, key) for key in ("entities", "label", "labels", "annotations")]
    found = [items for items in lists if items is not None and looks_like_spans(items)]
    spans = curated_spans(row)
    if spans is None:
        if not found or are_spias(lists[0] or []):
            return None
        has_label = lists[1] and lists[1] in found and "relations" not in row
        spans = lists[1] if has_label and lists[1] else max(found, key=len)
    # Its first releases listed everyone's spans together.
    by_user: dict[str, list[Any]] = {}
    for item in spans:
        by_user.setdefault(str(item.get("user") if isinstance(item, dict) else ""), []).append(item)
    annotations = [read_marks(items) for items in by_user.values()] or [[]]
    text, is_shared = field(row, "text", "data"), _ANNOTATOR in row or "annotator" in row
    return LabelledText(text, annotations, is_one_of_several=is_shared)


def curated_spans(row: Mapping[str, Any]) -> list[Any] | None:
    """For a row that doccano wrote. It also has the unused columns of the import, gone stale."""
    if "Comments" not in row:
        return None
    spans = listed(row, "entities" if "relations" in row else "label")
    return spans if spans is not None and looks_like_spans(spans) else None


def are_spias(entities: list[Any]) -> bool:
    """SPIA's rows have `entities` too. One that lacks `identifier_type` is an error there."""
    objects = [entity for entity in entities if isinstance(entity, dict)]
    if any(field(entity, "identifier_type") is not None for entity in objects):
        return True
    return bool(objects) and find_field(objects[0], *_LABEL_KEYS, "score", "start") is None


def by_annotator(shards: Table) -> Table:
    """doccano exports a file for each, unless a project is collaborative. Other tables pass."""
    first = next(iter(shards), None)
    with suppress(ValueError):
        if shards.format in ("json", "jsonl") and first and read_doccano(first.value):
            return shards.with_column(_ANNOTATOR, lambda row: row.file)
    return shards
