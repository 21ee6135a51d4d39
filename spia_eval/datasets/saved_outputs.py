"""The rows of a file of saved outputs, by id. They wait on disk once they are many."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.datasets.entries import repeated_id
from spia_eval.datasets.formats import marked
from spia_eval.datasets.ids import SavedIds, required_id
from spia_eval.datasets.predictions import PredictedSpans, prediction_of, text_key
from spia_eval.datasets.sources import open_rows
from spia_eval.datasets.synthpai import comments_of, is_synthpai_row
from spia_eval.documents import Document
from spia_eval.files.base import Row
from spia_eval.files.fields import (
    ID_FIELDS,
    field,
    find_field,
    list_field,
    plain_name,
    quoted,
    row_id,
)
from spia_eval.files.records import Records
from spia_eval.files.rows import read_members
from spia_eval.files.source import PathLike, Source
from spia_eval.files.spool import Spool

log = logging.getLogger(__name__)

TEXT = "anonymized_text"
SPANS = ("entities", "spans")
_COLUMNS = ("id", TEXT, *ID_FIELDS, *SPANS)
_MEMBERS_SAMPLED = 20


class SavedRows:
    """A row's value is its fields, or a PredictedSpans if a labelling tool wrote it."""

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        # What `export` wrote is UTF-8, whatever the dataset's own encoding.
        source = Source(path, legacy=encoding)
        self.name = source.name
        table = open_rows(source, _COLUMNS, document_field=TEXT)
        self._spool = Spool()
        self._index: dict[str, int] = {}
        # Predictions bring their texts, and often no ids or those of another project.
        self._by_text: dict[int, str] = {}
        self._annotated: list[str] = []
        self._has_gold = False
        self._sum = 0
        self.is_span_map = isinstance(table, Records) and table.is_json and _is_span_map(source)
        for number, row in enumerate(_span_rows(source) if self.is_span_map else table, 1):
            self._add(row, number)
        self._tell(table.notes)
        if not self._index:
            raise table.no_rows()
        self.ids = SavedIds(self._index, source.name, "outputs")

    @property
    def digest(self) -> str:
        """Of the ids and their outputs, whatever their order and format."""
        return hashlib.sha256(str(self._sum).encode()).hexdigest()[:12]

    def find(self, document: Document) -> tuple[str, Row] | None:
        """The document's row, after the id that the file has for it."""
        id = self.ids.find(document.id)
        row = None if id is None else self._spool[self._index[id]]
        if self._by_text and not (row and _is_about(row.value, document.text)):
            other = self._by_text.get(text_key(document.text))
            if other is not None and other in self._index:
                return other, self._spool[self._index[other]]
        return None if id is None or row is None else (id, row)

    def _add(self, row: Row, number: int) -> None:
        answer = row.converted(_answer)
        value = answer.value
        if value is None:
            return
        if isinstance(value, PredictedSpans) and value.text is not None:
            id = row.converted(row_id).value or str(number)
            self._by_text.setdefault(text_key(value.text), id)
        else:
            id = required_id(answer if isinstance(value, dict) else row)
        if id in self._index:
            raise row.error(repeated_id(id, self._spool[self._index[id]].place))
        if isinstance(value, PredictedSpans) and not value.is_a_models:
            self._annotated.append(id)
        self._index[id] = len(self._spool)
        self._spool.append(answer)
        content = ascii((id, answer.converted(self._content).value)).encode()
        self._sum += int.from_bytes(hashlib.sha256(content).digest())

    def _content(self, value: Mapping[str, Any] | PredictedSpans) -> object:
        if isinstance(value, PredictedSpans):
            return value.masked, [mark[:3] for mark in value.marks]
        spans = list_field(value, *SPANS) or ()
        self._has_gold |= any(
            isinstance(span, dict) and span.get("identifier_type") == "NO_MASK" for span in spans
        )
        return field(value, TEXT), spans

    def _tell(self, notes: Iterable[str]) -> None:
        for note in notes:
            log.warning("%s: %s", self.name, note)
        if len(self._annotated) < len(self._index):
            # Where a model gave no answer, the annotator's must not stand in for it.
            for id in self._annotated:
                del self._index[id]
        elif self._annotated:
            log.warning(
                "%s: its labelled spans are taken as what the anonymizer masked. "
                "Check that they are predictions, and not the gold labels.",
                self.name,
            )
        if self._has_gold:
            log.warning(
                "%s: its `entities` look like gold labels, but are taken as what the anonymizer "
                "masked. Remove them if they came with the dataset.",
                self.name,
            )


def _is_about(value: object, text: str) -> bool:
    if not isinstance(value, PredictedSpans) or value.text in (None, text):
        return True
    return text_key(value.text or "") == text_key(text)


def _answer(fields: Mapping[str, Any]) -> Mapping[str, Any] | PredictedSpans | None:
    if find_field(fields, TEXT):
        return fields
    if is_synthpai_row(fields):
        return {"id": fields["username"], TEXT: comments_of(fields)}
    work = marked(fields)
    return prediction_of(work) if work else fields


def _is_span_map(source: Source) -> bool:
    """Whether the file is TAB's `{doc_id: [[start, end], ...]}`."""
    with source.open() as stream:
        if not stream.read(1 << 16).lstrip().startswith("{"):
            return False
    try:
        first = [row.value for row in islice(read_members(source), _MEMBERS_SAMPLED)]
    except InputError:
        return False
    lists = [value for _, value in first if isinstance(value, list)]
    fields = map(plain_name, (*_COLUMNS, "text", "data", "tokens", "source_text"))
    is_row = not set(fields).isdisjoint(plain_name(str(key)) for key, _ in first)
    return bool(lists) and not is_row and all(isinstance(i, list) for v in lists for i in v)


def _span_rows(source: Source) -> Iterator[Row]:
    for row in read_members(source):
        id, spans = row.value
        if not isinstance(spans, list):
            raise row.error(f"id {quoted(id)} has {quoted(spans)}. Give a list of [start, end]")
        yield replace(row, value={"id": id, "entities": spans})
