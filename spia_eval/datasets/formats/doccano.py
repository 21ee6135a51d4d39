"""doccano: `label` as [start, end, label], or `entities` where a project has relations."""

from collections.abc import Iterator, Mapping
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.datasets.formats.marks import (
    LABEL_KEYS,
    Marked,
    listed,
    looks_like_spans,
    read_marks,
)
from spia_eval.files.base import Row, Table
from spia_eval.files.fields import field, find_field
from spia_eval.files.records import Records
from spia_eval.files.source import Source

_TOOL = "doccano"
_ANNOTATOR = "annotator"


def read(row: Mapping[str, Any]) -> Marked | None:
    if find_field(row, "text", "data") is None:
        return None
    lists = [listed(row, key) for key in ("entities", "label", "labels", "annotations")]
    found = [items for items in lists if items is not None and looks_like_spans(items)]
    if not found or are_spias(lists[0] or []):
        return None
    # Its first releases listed everyone's spans together.
    by_user: dict[str, list[Any]] = {}
    for item in max(found, key=len):
        by_user.setdefault(str(item.get("user") if isinstance(item, dict) else ""), []).append(item)
    annotations = [read_marks(items) for items in by_user.values()] or [[]]
    return Marked(
        _TOOL, field(row, "text", "data"), annotations, is_one_of_several=_ANNOTATOR in row
    )


def are_spias(entities: list[Any]) -> bool:
    """SPIA's rows have `entities` too. One that lacks `identifier_type` is an error there."""
    objects = [entity for entity in entities if isinstance(entity, dict)]
    if any(field(entity, "identifier_type") is not None for entity in objects):
        return True
    return bool(objects) and find_field(objects[0], *LABEL_KEYS, "score", "start") is None


class Export(Table):
    """The archive of a project that is not collaborative: a file for each annotator."""

    def __init__(self, name: str, files: Mapping[str, Source]) -> None:
        self.name = name
        self._files = files

    def __iter__(self) -> Iterator[Row]:
        for annotator, source in self._files.items():
            for row in Records(source, ()):
                row.value[_ANNOTATOR] = annotator
                yield row

    def is_of_one_project(self) -> bool:
        """Not so `train.jsonl` and `test.jsonl`, whose first texts differ."""
        try:
            firsts = [read(next(iter(Records(each, ()))).value) for each in self._files.values()]
        except (InputError, ValueError, StopIteration):
            return False
        return all(firsts) and len({str(first.text) for first in firsts if first}) == 1
