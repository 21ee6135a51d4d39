"""Turns labelled rows into documents: SPIA's, TAB's, QLB's, SynthPAI's and the tools'."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from adversaries.profile import Subject
from spia_eval.datasets.assembly import Entry, checked_text
from spia_eval.datasets.columns import Column, id_at
from spia_eval.datasets.formats import marked
from spia_eval.datasets.formats.marks import LabelledText, ToolSpan, are_spias, curated_spans
from spia_eval.datasets.identifier_types import TYPES, IdentifierTypes
from spia_eval.datasets.offsets import Offsets, place_marks
from spia_eval.datasets.qlb_rows import is_qlb_row, qlb_document
from spia_eval.datasets.subjects import read_gold_subjects
from spia_eval.datasets.synthpai import gold_row, is_synthpai_row
from spia_eval.documents import Document, Mention
from spia_eval.files.base import Row
from spia_eval.files.fields import (
    ID_FIELDS,
    as_id,
    field,
    find_field,
    list_field,
    list_quoted,
    plain_name,
    quoted,
    read_each,
    row_id,
)
from spia_eval.settings import Settings

COLUMNS = (
    *("text", "entities", "subjects", *ID_FIELDS),
    *("label", "spans", "full_text", "source_text", "privacy_mask", "tokens", "ner_tags"),
)


class LabelReader:
    """Only the id, the text and the labels are taken: `metadata` can give the answers away."""

    def __init__(self, settings: Settings, person: Column = ()) -> None:
        self._settings = settings
        self._types = IdentifierTypes(settings.identifier_types)
        self._person = person
        self._notices: set[str] = set()

    def notes(self) -> list[str]:
        return [*self._types.notes(), *sorted(self._notices)]

    def entries(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Entry]]:
        # Annotators' rows of one text can lie anywhere, so from the first of them all are held.
        tasks: dict[object, tuple[Row, Entry]] = {}
        for row in rows:
            entry, task = row.read(self._entry)
            if task is None and not tasks:
                yield row, entry
            elif task in tasks:
                tasks[task] = _pooled(tasks[task], (row, entry))
            else:
                tasks[task or len(tasks)] = row, entry
        yield from tasks.values()

    def _entry(self, fields: dict[str, Any]) -> tuple[Entry, tuple[str, str] | None]:
        """With the id and the text, if other rows may hold other annotators' work on them."""
        work = None if is_qlb_row(fields) or _is_spias(fields) else marked(fields)
        entry = self._tools_entry(fields, work) if work else self._own_document(fields)
        if self._person and isinstance(entry, Document):
            entry = replace(entry, person=id_at(fields, self._person))
        if work and work.is_one_of_several:
            return entry, (row_id(fields) or "", str(work.text))
        return entry, None

    def _own_document(self, fields: dict[str, Any]) -> Document:
        if is_qlb_row(fields):
            return qlb_document(fields)
        fields = gold_row(fields) if is_synthpai_row(fields) else fields
        if find_field(fields, "text") is None:
            raise ValueError(_not_a_dataset(fields))
        text, protocol = checked_text(field(fields, "text"), "text"), self._settings.protocol
        offsets = Offsets(text, protocol)
        annotations = tuple(
            tuple(read_each(items, kind, _mention, offsets, self._types))
            for kind, items in _annotators_lists(fields)
        )
        repaired = offsets.in_utf16 if protocol == "strict" else 0
        id, subjects = row_id(fields) or "", self._subjects(fields)
        return Document(id, text, annotations or None, subjects, repaired=repaired)

    def _tools_entry(self, fields: dict[str, Any], work: LabelledText) -> Entry:
        if not work.annotations:
            return "being skipped, rejected or not annotated"
        if work.empty_may_be_undone and not any(work.annotations):
            return "having no spans, which in this export may mean not annotated"
        text = checked_text(work.text, "text")
        if not text.strip() and not any(work.annotations):
            return "having no text"
        annotations = tuple(
            tuple(self._mention(text, mark) for mark in place_marks(text, marks, self._notices))
            for marks in work.annotations
        )
        return Document(row_id(fields) or "", text, annotations, self._subjects(fields))

    def _mention(self, text: str, mark: ToolSpan) -> Mention:
        words = text[mark.start : mark.end]
        entity = mark.entity or f"text:{words}"
        return Mention(mark.start, mark.end, words, entity, mark.label, self._types.of(mark.label))

    def _subjects(self, fields: dict[str, Any]) -> tuple[Subject, ...] | None:
        given, attributes = list_field(fields, "subjects"), self._settings.chosen_attributes
        return None if given is None else read_gold_subjects(given, attributes)


def _is_spias(fields: Mapping[str, Any]) -> bool:
    """Its other fields are then not looked at, whatever they are called."""
    if curated_spans(fields) is not None:
        return False
    entities = list_field(fields, "entities")
    if entities:
        return are_spias(entities)
    return isinstance(field(fields, "annotations"), dict) or field(fields, "subjects") is not None


def _pooled(first: tuple[Row, Entry], other: tuple[Row, Entry]) -> tuple[Row, Entry]:
    (row, kept), (_, added) = first, other
    if isinstance(kept, str) or isinstance(added, str):
        return first if isinstance(added, str) else other
    both = (*(kept.annotations or ()), *(added.annotations or ()))
    # doccano gives each annotator every text, and no spans for those that they never opened.
    return row, replace(kept, annotations=tuple(filter(None, both)) or both[:1])


def _not_a_dataset(fields: Mapping[str, Any]) -> str:
    if find_field(fields, "anonymized_text"):
        return "this row is an anonymizer's output, not a document. Give it as --method file:PATH"
    return (
        f"the row has no `text`, only {list_quoted(fields, 8) or 'nothing'}. A dataset's rows have "
        "`text` with `entities` or `subjects`, or are a labelling tool's export; for unlabelled "
        "text, use `spia-eval audit`"
    )


def _annotators_lists(fields: Mapping[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each annotator's mentions, after what a message calls one of them."""
    if (entities := list_field(fields, "entities")) is not None:
        yield "entity", entities
        return
    layout = "`annotations` is not in TAB's layout. Give {annotator: {entity_mentions: [...]}}"
    if not isinstance(annotators := field(fields, "annotations") or {}, dict):
        raise ValueError(layout)
    for name, work in sorted(annotators.items()):
        if not isinstance(work, dict) or (items := list_field(work, "entity_mentions")) is None:
            raise ValueError(layout)
        yield f"annotator {quoted(name)}, mention", items


def _mention(item: object, offsets: Offsets, types: IdentifierTypes) -> Mention:
    if not isinstance(item, dict):
        raise ValueError(f"found {quoted(item)}. Give an object with offsets and `identifier_type`")
    (start, end), text = offsets.place(item)
    if not text:
        raise ValueError(f"the span {start}-{end} is empty. Mend or remove it")
    given = field(item, "identifier_type")
    identifier_type = TYPES.get(plain_name(str(given)))
    if identifier_type is None:
        found = "missing" if given is None else quoted(given)
        raise ValueError(f"`identifier_type` is {found}. Give DIRECT, QUASI or NO_MASK")
    # Without ids, mentions with the same words are one entity.
    entity_id = as_id(field(item, "entity_id")) or f"text:{text}"
    entity_type = str(field(item, "entity_type") or "MISC").strip()
    return Mention(start, end, text, entity_id, entity_type, types.of(entity_type, identifier_type))
