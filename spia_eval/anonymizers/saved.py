"""`file:PATH`: outputs that an anonymizer wrote earlier, or elsewhere."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from adversaries.support.cache import digest
from adversaries.support.errors import InputError
from spia_eval.anonymizers.base import Anonymizer, Traits, mask
from spia_eval.datasets.export import distinct_documents
from spia_eval.datasets.ids import SavedIds, rows_by_id
from spia_eval.datasets.offsets import Offsets
from spia_eval.datasets.synthpai import comments_of, is_synthpai_row
from spia_eval.documents import MAX_TEXT_LENGTH, Document, Output, ProtocolName, Span
from spia_eval.files.fields import (
    ID_FIELDS,
    Cells,
    field,
    find_field,
    is_null_marker,
    list_field,
    list_quoted,
    plain_name,
    quoted,
)
from spia_eval.files.formulas import guard
from spia_eval.files.records import Records, is_json
from spia_eval.files.rows import Row, read_members, read_rows, without_surrogates
from spia_eval.files.source import PathLike, Source
from spia_eval.files.text import TextFolder
from spia_eval.settings import Settings

log = logging.getLogger(__name__)

_TEXT = "anonymized_text"
_SPANS = ("entities", "spans")
_COLUMNS = ("id", _TEXT, *ID_FIELDS, *_SPANS)
# Placeholders can be longer than what they hide, so an output may outgrow the limit on texts.
_MAX_OUTPUT_LENGTH = 2 * MAX_TEXT_LENGTH
_LONGEST_EXCEL_CELL = 32_767


class SavedOutputs(Anonymizer):
    def __init__(self, path: PathLike, settings: Settings) -> None:
        source = Source(path)
        self._protocol = settings.protocol
        self._name = source.name
        self._spans_only = _is_span_map(source)
        self._rows = rows_by_id(_span_rows(source) if self._spans_only else _output_rows(source))
        if not self._rows:
            raise source.no_rows()
        self._ids = SavedIds(self._rows, source.name, "outputs")
        content = {id: _content(row) for id, row in self._rows.items()}
        signature = {"method": "file", "method_outputs": digest(content)[:12]}
        self.traits = Traits(signature, execution="inline", reuse="never")
        if any(map(_has_gold_entities, self._rows.values())):
            log.warning(
                "%s: its `entities` look like gold labels, but are taken as what the anonymizer "
                "masked. Remove them if they came with the dataset.",
                source.name,
            )

    def check(self, documents: Iterable[Document], *, limited: bool) -> None:
        ids = []
        repaired = 0
        fault = None
        for document in distinct_documents(documents):
            ids.append(document.id)
            if fault is None and self._ids.find(document.id) is not None:
                offsets = Offsets(document.text, self._protocol)
                try:
                    self._output(document, offsets)
                except InputError as error:
                    fault = error
                repaired += offsets.in_utf16
        # Outputs for the wrong dataset have bad spans too; the ids say more about the cause.
        self._ids.check(ids, limited=limited)
        if fault:
            raise fault
        if repaired and self._protocol == "strict":
            log.warning(
                "%s: repaired %d span(s) whose offsets counted UTF-16 units.", self._name, repaired
            )

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output]:
        for document in documents:
            yield self._output(document, Offsets(document.text, self._protocol))

    def _output(self, document: Document, offsets: Offsets) -> Output:
        id = self._ids.find(document.id)
        if id is None:
            raise InputError(f"{self._name}: no output for {quoted(document.id)}. Add it.")
        row = self._rows[id]
        try:
            if not self._spans_only:
                return _read_output(row.value, document.text, offsets)
            spans = _read_spans(row.value, offsets) or ()
        except ValueError as error:
            raise row.error(f"id {quoted(id)}: {error}") from None
        masked = mask(document.text, ((start, end, "REDACTED") for start, end in spans))
        return replace(masked, spans=spans or None)


def output_from_row(row: Mapping[str, Any], original: str, protocol: ProtocolName) -> Output:
    """Reads `anonymized_text` and any `entities`. Raises ValueError with the cause."""
    offsets = Offsets(original, protocol)
    output = _read_output(row, original, offsets)
    if offsets.in_utf16 and protocol == "strict":
        _tell_of_repairs()
    return replace(output, text=without_surrogates(output.text))


@cache
def _tell_of_repairs() -> None:
    log.warning("The anonymizer's offsets count UTF-16 units, so its spans are repaired.")


def _read_output(row: Mapping[str, Any], original: str, offsets: Offsets) -> Output:
    text = field(row, _TEXT)
    if find_field(row, _TEXT) is None:
        raise ValueError(
            f"there is no `{_TEXT}`, only {list_quoted(row, 8) or 'nothing'}. "
            "Put the output under that name"
        )
    if not isinstance(text, str):
        raise ValueError(_no_output(text))
    if isinstance(row, Cells):
        text = _from_cell(text, original)
    if not text.strip() and (error := field(row, "error")):
        raise ValueError(f"the output is empty and `error` is {quoted(error)}. Anonymize it again")
    if len(text) > _MAX_OUTPUT_LENGTH:
        raise ValueError(f"the output has {len(text):,} characters. Check that it is one text")
    return Output(text, _read_spans(row, offsets))


def _no_output(found: object) -> str:
    shown = "null" if found is None else quoted(found)
    return f'`{_TEXT}` is {shown}. Give the output, or "" if it really is empty'


def _from_cell(text: str, original: str) -> str:
    """What a spreadsheet lost must not count as masked."""
    if is_null_marker(text, original):
        raise ValueError(_no_output(text))
    if len(text) == _LONGEST_EXCEL_CELL < len(original):
        raise ValueError("the output ends just where Excel cuts a long cell. Use JSON Lines")
    if guard(original) != original and not original.startswith("'"):
        # The guard that `export` put before "@ana" outlives the handle: '<PERSON>.
        return text.removeprefix("'")
    return text


def _read_spans(row: Mapping[str, Any], offsets: Offsets) -> tuple[Span, ...] | None:
    """None if there are none: an empty list beside a rewrite is no claim that nothing changed."""
    spans = [offsets.place(item)[0] for item in list_field(row, *_SPANS) or ()]
    return tuple(sorted(span for span in spans if span[0] < span[1])) or None


def _content(row: Row) -> object:
    try:
        return field(row.value, _TEXT), repr(list_field(row.value, *_SPANS) or None)
    except ValueError as error:
        raise row.error(error) from None


def _has_gold_entities(row: Row) -> bool:
    entities = list_field(row.value, *_SPANS) or ()
    return any(isinstance(e, dict) and e.get("identifier_type") == "NO_MASK" for e in entities)


def _output_rows(source: Source) -> Iterable[Row]:
    if source.is_folder:
        return TextFolder(source, _TEXT)
    return (row.converted(_as_output) for row in Records(source, _COLUMNS))


def _as_output(row: Mapping[str, Any]) -> Mapping[str, Any]:
    return {"id": row["username"], _TEXT: comments_of(row)} if is_synthpai_row(row) else row


def _is_span_map(source: Source) -> bool:
    """Whether the file is TAB's `{doc_id: [[start, end], ...]}`."""
    if source.is_folder or not is_json(source):
        return False
    first = next((row.value for row in read_rows(source)), None)
    if not isinstance(first, dict) or not first:
        return False
    lists = [value for value in first.values() if isinstance(value, list)]
    is_row = not set(map(plain_name, _COLUMNS)).isdisjoint(map(plain_name, first))
    return bool(lists) and not is_row and not any(isinstance(i, dict) for v in lists for i in v)


def _span_rows(source: Source) -> Iterator[Row]:
    for row in read_members(source):
        id, spans = row.value
        if not isinstance(spans, list):
            raise row.error(f"id {quoted(id)} has {quoted(spans)}. Give a list of [start, end]")
        yield replace(row, value={"id": id, "entities": spans})
