"""doccano: `label` as [start, end, label], or `entities` where a project has relations."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from spia_eval.datasets.formats.marks import (
    LABEL_KEYS,
    LabelledText,
    listed,
    looks_like_spans,
    read_marks,
)
from spia_eval.files.base import Table, WithColumn
from spia_eval.files.fields import field, find_field

_TOOL = "doccano"
_ANNOTATOR = "doccano_annotator"


def read(row: Mapping[str, Any]) -> LabelledText | None:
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
    return LabelledText(
        _TOOL,
        field(row, "text", "data"),
        annotations,
        is_one_of_several=_ANNOTATOR in row or "annotator" in row,
    )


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
    return bool(objects) and find_field(objects[0], *LABEL_KEYS, "score", "start") is None


def by_annotator(shards: Table) -> Table:
    """The archive of a project that is not collaborative has a file for each. Other tables pass."""
    first = next(iter(shards), None)
    with suppress(ValueError):
        if shards.format in ("json", "jsonl") and first and read(first.value):
            return WithColumn(shards, _ANNOTATOR, lambda row: row.file)
    return shards
