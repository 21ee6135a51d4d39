"""Turns labelled rows into documents: SPIA's rows, TAB's original ones, and QLB's."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from spia_eval.datasets.assembly import Entry, checked_text
from spia_eval.datasets.offsets import Offsets
from spia_eval.datasets.qlb_rows import is_qlb_row, qlb_document
from spia_eval.datasets.subjects import read_gold_subjects
from spia_eval.datasets.synthpai import gold_row, is_synthpai_row
from spia_eval.documents import Document, Mention, ProtocolName
from spia_eval.files.fields import (
    ID_FIELDS,
    as_id,
    field,
    find_field,
    list_field,
    list_quoted,
    plain_name,
    quoted,
    row_id,
)
from spia_eval.files.rows import Row

COLUMNS = ("text", "entities", "subjects", *ID_FIELDS)

_IDENTIFIER_TYPES: dict[str, Literal["DIRECT", "QUASI", "NO_MASK"]] = {
    "direct": "DIRECT",
    "quasi": "QUASI",
    "nomask": "NO_MASK",
}


def labelled_entries(rows: Iterable[Row], protocol: ProtocolName) -> Iterator[Entry]:
    """Only the id, the text and the labels are taken: `metadata` can give the answers away."""
    for row in rows:
        try:
            yield _entry(row, protocol)
        except ValueError as error:
            raise row.error(error) from None


def _entry(row: Row, protocol: ProtocolName) -> Entry:
    fields = row.value
    if not isinstance(fields, dict):
        raise ValueError(f"expected a JSON object, not {quoted(fields)}")
    if is_qlb_row(fields):
        document = qlb_document(fields)
        checked_text(document.text, "document")
        return Entry(row.place, document)
    if is_synthpai_row(fields):
        fields = gold_row(fields)
    if find_field(fields, "text") is None:
        raise ValueError(_not_a_dataset(fields))
    text = checked_text(field(fields, "text"), "text")
    offsets = Offsets(text, protocol)
    subjects = list_field(fields, "subjects")
    document = Document(
        row_id(fields) or "",
        text,
        annotations=_annotations(fields, offsets),
        subjects=None if subjects is None else read_gold_subjects(subjects),
    )
    return Entry(row.place, document, repaired=offsets.in_utf16 if protocol == "strict" else 0)


def _not_a_dataset(fields: Mapping[str, Any]) -> str:
    if find_field(fields, "anonymized_text"):
        return "this row is an anonymizer's output, not a document. Give it as --method file:PATH"
    return (
        f"the row has no `text`, only {list_quoted(fields, 8) or 'nothing'}. A dataset's rows have "
        "`text` with `entities` or `subjects`; for unlabelled text, use `spia-eval audit`"
    )


def _annotations(
    fields: Mapping[str, Any], offsets: Offsets
) -> tuple[tuple[Mention, ...], ...] | None:
    if (entities := list_field(fields, "entities")) is not None:
        return (_mentions(entities, offsets, "entity"),)
    annotators = field(fields, "annotations")
    if not annotators:
        return None
    layout = "`annotations` is not in TAB's layout. Give {annotator: {entity_mentions: [...]}}"
    if not isinstance(annotators, dict):
        raise ValueError(layout)
    annotations = []
    for name, work in sorted(annotators.items()):
        mentions = list_field(work, "entity_mentions") if isinstance(work, dict) else None
        if mentions is None:
            raise ValueError(layout)
        annotations.append(_mentions(mentions, offsets, f"annotator {quoted(name)}, mention"))
    return tuple(annotations)


def _mentions(items: list[Any], offsets: Offsets, kind: str) -> tuple[Mention, ...]:
    mentions = []
    for number, item in enumerate(items, 1):
        try:
            mentions.append(_mention(item, offsets))
        except ValueError as error:
            raise ValueError(f"{kind} {number}: {error}") from None
    return tuple(mentions)


def _mention(item: object, offsets: Offsets) -> Mention:
    if not isinstance(item, dict):
        raise ValueError(f"found {quoted(item)}. Give an object with offsets and `identifier_type`")
    (start, end), text = offsets.place(item)
    if not text:
        raise ValueError(f"the span {start}-{end} is empty. Mend or remove it")
    given = field(item, "identifier_type")
    identifier_type = _IDENTIFIER_TYPES.get(plain_name(str(given)))
    if identifier_type is None:
        found = "missing" if given is None else quoted(given)
        raise ValueError(f"`identifier_type` is {found}. Give DIRECT, QUASI or NO_MASK")
    # Without ids, mentions with the same words are one entity.
    entity_id = as_id(field(item, "entity_id")) or f"text:{text}"
    entity_type = str(field(item, "entity_type") or "MISC").strip()
    return Mention(start, end, text, entity_id, entity_type, identifier_type)
