"""doccano: `label` as [start, end, label], or `entities` where a project has relations."""

from collections.abc import Iterator, Mapping
from typing import Any

from spia_eval.datasets.formats.marks import (
    LABEL_KEYS,
    LabelledText,
    listed,
    looks_like_spans,
    read_marks,
)
from spia_eval.files.base import Row, Table
from spia_eval.files.fields import field, find_field

_TOOL = "doccano"
_ANNOTATOR = "annotator"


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
        _TOOL, field(row, "text", "data"), annotations, is_one_of_several=_ANNOTATOR in row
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


def is_export(shards: Table) -> bool:
    first = next(iter(shards), None)
    try:
        return shards.format in ("json", "jsonl") and bool(first and read(first.value))
    except ValueError:
        return False


class Export(Table):
    """The archive of a project that is not collaborative: a file for each annotator."""

    def __init__(self, shards: Table) -> None:
        self.name, self.notes = shards.name, shards.notes
        self._shards = shards

    def __iter__(self) -> Iterator[Row]:
        for row in self._shards:
            row.value[_ANNOTATOR] = row.file
            yield row
