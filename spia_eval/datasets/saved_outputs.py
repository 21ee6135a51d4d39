"""Answers that were saved elsewhere, by id: an anonymizer's outputs, an adversary's inferences."""

import hashlib
import logging
from collections.abc import Mapping
from itertools import islice
from typing import Any

from adversaries.attributes import SPIA, Attributes
from adversaries.profile import Subject
from adversaries.support.errors import InputError
from spia_eval.datasets.assembly import repeated_id
from spia_eval.datasets.formats import marked
from spia_eval.datasets.ids import SavedIds, required_id, rows_by_id
from spia_eval.datasets.predictions import PredictedSpans, prediction_of, text_key
from spia_eval.datasets.sources import open_rows
from spia_eval.datasets.subjects import read_subjects
from spia_eval.datasets.synthpai import comments_of, inference_row, is_synthpai_row
from spia_eval.documents import Document
from spia_eval.files import fields
from spia_eval.files.base import Row
from spia_eval.files.fields import ID_FIELDS, field, find_field, list_field, plain_name, quoted
from spia_eval.files.rows import stream_values
from spia_eval.files.source import PathLike, Source
from spia_eval.files.spool import Spool
from spia_eval.files.tables import open_table

log = logging.getLogger(__name__)

TEXT = "anonymized_text"
SPANS = ("entities", "spans")
_COLUMNS = ("id", TEXT, *ID_FIELDS, *SPANS)
_MEMBERS_SAMPLED = 20
_MAY_BE_GOLD = (
    "its labelled spans are taken as what the anonymizer masked. "
    "Check that they are predictions, and not the gold labels."
)
_LOOKS_LIKE_GOLD = (
    "its `entities` look like gold labels, but are taken as what the anonymizer masked. "
    "Remove them if they came with the dataset."
)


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
        self._warnings = dict.fromkeys(table.notes)
        self._sum = 0
        self.is_span_map = table.syntax == "json" and _is_span_map(source)
        rows = (row.converted(_span_row) for row in stream_values(source, None))
        for number, row in enumerate(rows if self.is_span_map else table, 1):
            self._add(row, number)
        if len(self._annotated) < len(self._index):
            # Where a model gave no answer, the annotator's must not stand in for it.
            for id in self._annotated:
                del self._index[id]
        elif self._annotated:
            self._warnings[_MAY_BE_GOLD] = None
        for warning in self._warnings:
            log.warning("%s: %s", self.name, warning)
        if not self._index:
            raise table.no_rows()
        self.ids = SavedIds(self._index, source.name, "outputs")
        # Of the ids and their outputs, whatever their order and format.
        self.digest = hashlib.sha256(str(self._sum).encode()).hexdigest()[:12]

    def find(self, document: Document) -> tuple[str, Row] | None:
        """The document's row, after the id that the file has for it."""
        id = self.ids.find(document.id)
        row = None if id is None else self._row(id)
        if self._by_text and not (row and _is_about(row.value, document.text)):
            other = self._by_text.get(text_key(document.text))
            if other is not None and other in self._index:
                return other, self._row(other)
        return None if id is None or row is None else (id, row)

    def _row(self, id: str) -> Row:
        return Row(*self._spool[self._index[id]])

    def _add(self, row: Row, number: int) -> None:
        answer = row.converted(_answer)
        value = answer.value
        if value is None:
            return
        if isinstance(value, PredictedSpans) and value.text is not None:
            id = row.read(fields.row_id) or str(number)
            self._by_text.setdefault(text_key(value.text), id)
        else:
            id = required_id(answer if isinstance(value, dict) else row)
        if id in self._index:
            raise row.error(repeated_id(id, self._row(id).place))
        if isinstance(value, PredictedSpans) and not value.is_a_models:
            self._annotated.append(id)
        self._index[id] = self._spool.append(answer.packed())
        content = ascii((id, answer.read(self._content))).encode()
        self._sum += int.from_bytes(hashlib.sha256(content).digest())

    def _content(self, value: Mapping[str, Any] | PredictedSpans) -> object:
        if isinstance(value, PredictedSpans):
            return value.masked, [mark[:3] for mark in value.marks]
        spans = list_field(value, *SPANS) or ()
        if any(isinstance(s, dict) and s.get("identifier_type") == "NO_MASK" for s in spans):
            self._warnings[_LOOKS_LIKE_GOLD] = None
        return field(value, TEXT), spans


def _is_about(value: object, text: str) -> bool:
    if not isinstance(value, PredictedSpans) or value.text in (None, text):
        return True
    return text_key(value.text or "") == text_key(text)


def _answer(row: Mapping[str, Any]) -> Mapping[str, Any] | PredictedSpans | None:
    if find_field(row, TEXT):
        return row
    if is_synthpai_row(row):
        return {"id": row["username"], TEXT: comments_of(row)}
    return prediction_of(work) if (work := marked(row)) else row


def _is_span_map(source: Source) -> bool:
    """Whether the file is TAB's `{doc_id: [[start, end], ...]}`."""
    if not source.start().lstrip().startswith("{"):
        return False
    try:
        first = [row.value for row in islice(stream_values(source, None), _MEMBERS_SAMPLED)]
    except InputError:
        return False
    lists = [value for _, value in first if isinstance(value, list)]
    names = map(plain_name, (*_COLUMNS, "text", "data", "tokens", "source_text"))
    is_row = not set(names).isdisjoint(plain_name(str(key)) for key, _ in first)
    return bool(lists) and not is_row and all(isinstance(i, list) for v in lists for i in v)


def _span_row(member: tuple[str, object]) -> dict[str, object]:
    id, spans = member
    if not isinstance(spans, list):
        raise ValueError(f"id {quoted(id)} has {quoted(spans)}. Give a list of [start, end]")
    return {"id": id, "entities": spans}


def read_inferences(path: PathLike, attributes: Attributes = SPIA) -> dict[str, list[Subject]]:
    """The people found in each document, by its id, with their guesses in the order given."""
    table = open_table(path, ("id", "subjects", *ID_FIELDS))
    rows = (row.converted(inference_row) if is_synthpai_row(row.value) else row for row in table)
    if not (by_id := rows_by_id(rows)):
        raise table.no_rows()
    return {id: row.read(_subjects, attributes) for id, row in by_id.items()}


def _subjects(row: Mapping[str, Any], attributes: Attributes) -> list[Subject]:
    if (subjects := list_field(row, "subjects")) is None:
        # An adversary that failed has not found nobody.
        raise ValueError("`subjects` is null or missing. Give [] if nobody was found")
    return read_subjects(subjects, attributes)
