"""Outputs that were made earlier or elsewhere: `file:PATH`, and those of an audit of pairs."""

import hashlib
import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import Traits, mask
from spia_eval.anonymizers.nested import WholeDocuments
from spia_eval.datasets.export import distinct_documents
from spia_eval.datasets.offsets import Offsets
from spia_eval.datasets.predictions import PredictedSpans
from spia_eval.datasets.saved_outputs import SPANS, TEXT, SavedRows
from spia_eval.documents import MAX_TEXT_LENGTH, Document, Output, ProtocolName, Span
from spia_eval.files.base import Row
from spia_eval.files.fields import (
    Cells,
    field,
    find_field,
    is_cut_by_excel,
    is_null_marker,
    list_field,
    list_quoted,
    quoted,
    without_surrogates,
)
from spia_eval.files.formulas import guard
from spia_eval.files.nested import HAS_ATTACHMENT, has_embedded_file, nested_in, text_of
from spia_eval.files.source import PathLike
from spia_eval.settings import Settings

log = logging.getLogger(__name__)

# Placeholders can be longer than what they hide, so an output may outgrow the limit on texts.
_MAX_OUTPUT_LENGTH = 2 * MAX_TEXT_LENGTH
_REDACTED = "REDACTED"


class SuppliedOutputs(WholeDocuments):
    """A blank cell is more often a row that was never anonymized than an answer, so it fails."""

    # The outputs travel with the documents, as labels do.
    traits = Traits({"method": "supplied"}, execution="inline", reuse="never", sees_labels=True)

    def check(self, documents: Iterable[Document], *, limited: bool) -> None:
        # The dataset's digest covers the originals alone, so the outputs are signed here.
        hashed = hashlib.sha256()
        for document in documents:
            hashed.update(ascii(document.supplied_output).encode())
        signature = {"method": "supplied", "method_outputs": hashed.hexdigest()[:12]}
        self.traits = replace(self.traits, signature=signature)

    def output_for(self, document: Document) -> Output:
        text = document.supplied_output or ""
        if is_cut_by_excel(text, document.text):
            raise DocumentError("Its anonymized text ends just where Excel cuts a long cell.")
        if not text.strip() or is_null_marker(text, document.text):
            raise DocumentError(
                f"Its anonymized text is {quoted(text) if text.strip() else 'blank'}, so it is "
                "taken as missing. If the whole text was removed, write [REDACTED] there."
            )
        return Output(text, nested=document.supplied_nested)


class SavedOutputs(WholeDocuments):
    def __init__(self, path: PathLike, settings: Settings) -> None:
        self._protocol = settings.protocol
        self._rows = SavedRows(path, settings.encoding)
        self._notices: set[str] = set()
        signature = {"method": "file", "method_outputs": self._rows.digest}
        self.traits = Traits(signature, execution="inline", reuse="never")

    def check(self, documents: Iterable[Document], *, limited: bool) -> None:
        ids = []
        repaired = 0
        fault = None
        for document in distinct_documents(documents):
            found = self._rows.find(document)
            # One that was found by its text goes by the file's id, and others may share it.
            by_text = found is not None and found[0] != self._rows.ids.find(document.id)
            ids.append(found[0] if found and by_text else document.id)
            limited |= by_text
            if fault is None and found:
                offsets = Offsets(document.text, self._protocol)
                try:
                    self._output(*found, document, offsets)
                except InputError as error:
                    fault = error
                repaired += offsets.in_utf16
        # Outputs for the wrong dataset have bad spans too; the ids say more about the cause.
        self._rows.ids.check(ids, limited=limited)
        if fault:
            raise fault
        if repaired and self._protocol == "strict":
            self._notices.add(f"repaired {repaired} span(s) whose offsets counted UTF-16 units.")
        for notice in sorted(self._notices):
            log.warning("%s: %s", self._rows.name, notice)

    def output_for(self, document: Document) -> Output:
        found = self._rows.find(document)
        if found is None:
            raise InputError(f"{self._rows.name}: no output for {quoted(document.id)}. Add it.")
        return self._output(*found, document, Offsets(document.text, self._protocol))

    def _output(self, id: str, row: Row, document: Document, offsets: Offsets) -> Output:
        try:
            if isinstance(row.value, PredictedSpans):
                return self._predicted(row.value, document.text)
            if not self._rows.is_span_map:
                return _read_output(row.value, document, offsets)
            spans = _read_spans(row.value, offsets) or ()
        except ValueError as error:
            raise row.error(f"id {quoted(id)}: {error}") from None
        masked = mask(document.text, ((start, end, _REDACTED) for start, end in spans))
        return replace(masked, spans=spans or None)

    def _predicted(self, prediction: PredictedSpans, original: str) -> Output:
        marks = prediction.marks_in(original, self._notices)
        output = mask(
            original, ((mark.start, mark.end, _placeholder(mark.label)) for mark in marks)
        )
        text = prediction.masked
        if text is None or not text.strip() or is_null_marker(text, original):
            text = output.text
        return Output(text, output.spans or None)


def _placeholder(label: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", label.upper()).strip("_0123456789") or _REDACTED


def output_from_row(row: Mapping[str, Any], original: str, protocol: ProtocolName) -> Output:
    """Reads `anonymized_text` and any `entities`. Raises ValueError with the cause."""
    offsets = Offsets(original, protocol)
    output = _read_output(row, Document("", original), offsets)
    if offsets.in_utf16 and protocol == "strict":
        _tell_of_repairs()
    return replace(output, text=without_surrogates(output.text))


@cache
def _tell_of_repairs() -> None:
    log.warning("The anonymizer's offsets count UTF-16 units, so its spans are repaired.")


def _read_output(row: Mapping[str, Any], document: Document, offsets: Offsets) -> Output:
    text, original = field(row, TEXT), document.text
    if find_field(row, TEXT) is None:
        raise ValueError(
            f"there is no `{TEXT}`, only {list_quoted(row, 8) or 'nothing'}. "
            "Put the output under that name"
        )
    if document.nested is not None and (nested := nested_in(text)) is not None:
        unread = HAS_ATTACHMENT if has_embedded_file(nested) else None
        return Output(text_of(nested), nested=nested, unread=unread)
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
    return f'`{TEXT}` is {shown}. Give the output, or "" if it really is empty'


def _from_cell(text: str, original: str) -> str:
    """What a spreadsheet lost must not count as masked."""
    if is_null_marker(text, original):
        raise ValueError(_no_output(text))
    if is_cut_by_excel(text, original):
        raise ValueError("the output ends just where Excel cuts a long cell. Use JSON Lines")
    if guard(original) != original and not original.startswith("'"):
        # The guard that `export` put before "@ana" outlives the handle: '<PERSON>.
        return text.removeprefix("'")
    return text


def _read_spans(row: Mapping[str, Any], offsets: Offsets) -> tuple[Span, ...] | None:
    """None if there are none: an empty list beside a rewrite is no claim that nothing changed."""
    spans = [offsets.place(item)[0] for item in list_field(row, *SPANS) or ()]
    return tuple(sorted(span for span in spans if span[0] < span[1])) or None
