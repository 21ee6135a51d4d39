"""Opens unlabelled texts for an audit, alone or paired with their anonymized form."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.datasets.assembly import Subset, assemble, with_notes
from spia_eval.datasets.columns import ABSENT, Column, ColumnSamples
from spia_eval.datasets.entries import DocumentRow, LeftOut, checked_text, with_ids
from spia_eval.datasets.formats import marked
from spia_eval.datasets.sources import name_of, open_rows
from spia_eval.datasets.synthpai import comments_of, is_synthpai_row
from spia_eval.datasets.text_column import (
    TEXT_NAMES,
    choose_text_column,
    named_column,
    prose_columns,
)
from spia_eval.documents import MAX_TEXT_LENGTH, Dataset, Document, Nested, Origin
from spia_eval.files.base import Row, Table
from spia_eval.files.document_files import DocumentFiles
from spia_eval.files.fields import (
    ID_FIELDS,
    Cells,
    ShortCells,
    id_path,
    list_quoted,
    plain_name,
    quoted,
    row_id,
)
from spia_eval.files.nested import HAS_ATTACHMENT, has_embedded_file, nested_in, text_of
from spia_eval.files.paths import suffix_of
from spia_eval.files.records import Records
from spia_eval.files.source import Source
from spia_eval.files.tables import Data, source_of

_ROWS_SAMPLED = 200
_TEXT = Column(("text",))
_ID_NAMES = {plain_name(name) for name in (*ID_FIELDS, "metadata")}
_LIST_OF_OBJECTS = re.compile(r"\[\s*\{")
_SKIPS_CONTENT = "with more in its list than the dotted column reaches"

_Rows = Callable[[], Iterable[Row]]


@dataclass(frozen=True)
class _ChosenColumns:
    text: Column = _TEXT
    id: Column | None = None
    anonymized: Column | None = None
    person: Column | None = None


def open_texts(
    path: Data,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    anonymized_column: str | None = None,
    person_column: str | None = None,
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> Dataset:
    """Any table or labelled file, text files, mail or subtitles, or data in Python."""
    subset = Subset(limit, sample, seed)
    named = {
        "text": text_column,
        "id": id_column,
        "anonymized": anonymized_column,
        "person": person_column,
    }
    given = {role: str(name) for role, name in named.items() if name is not None}
    source = source_of(path, encoding=encoding)
    table = _open(source or path, list(given.values()))
    notes = list(table.notes)
    rows: _Rows
    if not isinstance(table, DocumentFiles):
        rows, columns = _find_columns(table, given, notes)
    elif given:
        raise table.error("text files, mail and subtitles have no columns. Leave out their options")
    else:
        rows, columns = table.__iter__, _ChosenColumns()
    entries = partial(_entries, rows, columns)
    dataset = assemble(name_of(source or path), entries, subset, notes, is_lazy=table.is_lazy)
    if not dataset.size:
        raise table.error("there is no text to check: every one is blank")
    first = next(iter(rows())).value
    ids = columns.id or Column(id_path(first))
    paths = {f"{role}_column": column.path for role, column in vars(columns).items() if column}
    origin = Origin(
        str(source.path.absolute()) if source and not source.is_pipe else None,
        table.format,
        **paths | {"id_column": ids.path},
        has_numeric_ids=bool(ids.path) and type(ids.of(first)) is int,
        delimiter=table.delimiter,
        encoding=encoding,
    )
    return with_notes(replace(dataset, origin=origin), *(source.notes if source else ()))


def source_rows(
    origin: Origin, columns: Collection[str]
) -> Iterator[tuple[Document, dict[Column, Any]]]:
    """The documents of an audit again, each with its row's values in these columns."""
    if origin.path is None:
        raise InputError("The texts did not come from a file, so no other column can be kept.")
    paths = {role: getattr(origin, f"{role}_column") for role in ("text", "id", "anonymized")}
    chosen = _ChosenColumns(**{role: Column(path) for role, path in paths.items() if path})
    asked_for = [path[0] for path in paths.values() if path]
    table = _open(Source(origin.path, encoding=origin.encoding), asked_for)
    known = ColumnSamples(row.value for row in islice(table, _ROWS_SAMPLED)).columns
    try:
        kept = [known[named_column(list(known), name, "--keep")] for name in columns]
    except ValueError as error:
        raise table.error(error) from None
    for entry in with_ids(partial(_entries, table.__iter__, chosen)):
        yield entry.document, {column: column.of(entry.row.value) for column in kept}


def _open(data: Data | Source, asked_for: list[str]) -> Table:
    table = open_rows(data, ("id", *TEXT_NAMES, *ID_FIELDS), asked_for, document_field="text")
    if isinstance(data, Source) and not asked_for and _is_one_text(data, table):
        return DocumentFiles(data, "text")
    return table


def _is_one_text(source: Source, table: Table) -> bool:
    """Not so a spreadsheet's "Unicode text", which is a tab-separated .txt file."""
    if not isinstance(table, Records) or table.is_json:
        return False
    if {suffix_of(name) for name in source.files or [source.path.name]} != {".txt"}:
        return False
    header = table.header
    if header is None or header.filled < 2:
        return True
    return header.known < 2 and not (header.delimiter == "\t" and header.known > 0)


def _find_columns(
    table: Table, given: dict[str, str], notes: list[str]
) -> tuple[_Rows, _ChosenColumns]:
    first = next(iter(table), None)
    if first is None:
        raise table.no_rows()
    has_own_text = "text" not in given and _knows_its_text(first.value)
    rows = (
        (lambda: (row.converted(_with_text) for row in table)) if has_own_text else table.__iter__
    )
    samples = ColumnSamples(row.value for row in islice(rows(), _ROWS_SAMPLED))
    names = list(samples.columns)
    try:
        chosen = {
            role: named_column(names, name, f"--{role}-column") for role, name in given.items()
        }
        if not has_own_text and "text" not in chosen:
            chosen["text"] = choose_text_column(samples, _outside(names, chosen.values()))
    except ValueError as error:
        raise table.error(error) from None
    columns = {role: samples.columns[name] for role, name in chosen.items()}
    if not has_own_text:
        notes += _column_notes(samples, chosen, is_named="text" in given)
        needed = {column.path[0] for column in columns.values()}
        needed |= {
            c.path[0] for c in samples.columns.values() if plain_name(c.path[0]) in _ID_NAMES
        }
        rows = partial(table.with_only, needed)
    return rows, _ChosenColumns(**columns)


def _outside(names: Iterable[str], chosen: Collection[str]) -> list[str]:
    return [name for name in names if not any(f"{name}.".startswith(f"{c}.") for c in chosen)]


def _column_notes(samples: ColumnSamples, chosen: dict[str, str], *, is_named: bool) -> list[str]:
    text = chosen["text"]
    others = [
        samples.lists.get(name, name)
        for name in prose_columns(samples, _outside(samples.columns, chosen.values()))
        # Tokens and the words of spans are the same text again.
        if samples.lists.get(name) not in ("tokens", "spans")
    ]
    if others:
        unread = list_quoted(dict.fromkeys(others))
        return [f"The column {quoted(text)} was checked, and not {unread}."]
    if is_named or text.lower() == "text":
        return []
    return [f"The texts were taken from the column {quoted(text)}."]


def _knows_its_text(row: Mapping[str, Any]) -> bool:
    """Whether a labelled format says where the text is, when no column's name does."""
    if "text" in row or "data" in row:
        return False
    try:
        return is_synthpai_row(row) or marked(row) is not None
    except ValueError:
        return False


def _with_text(row: Mapping[str, Any]) -> dict[str, Any]:
    if is_synthpai_row(row):
        return {**row, "id": row["username"], "text": comments_of(row)}
    work = marked(row)
    return {**row, "text": work.text} if work else dict(row)


def _entries(rows: _Rows, columns: _ChosenColumns) -> Iterator[DocumentRow | LeftOut]:
    for row in rows():
        try:
            document = _document(row.value, columns)
        except ValueError as error:
            raise row.error(error) from None
        yield LeftOut(row, "having no text") if document is None else DocumentRow(row, document)


def _document(row: Mapping[str, Any], columns: _ChosenColumns) -> Document | None:
    value = columns.text.of(row)
    if value is ABSENT and not (isinstance(row, ShortCells) and len(columns.text.path) == 1):
        raise ValueError(f"the row has no {quoted(columns.text.name)}. Add it, or remove the row")
    text, nested = _content(value, columns.text, row)
    pair, person = columns.anonymized, columns.person
    output, supplied = _content(pair.of(row), pair, row, like=nested) if pair else (None, None)
    unread = None
    if columns.text.skips_content(row) or (pair and pair.skips_content(row)):
        unread = _SKIPS_CONTENT
    elif (nested or supplied) and has_embedded_file([nested, supplied]):
        unread = HAS_ATTACHMENT
    # An output beside a blank original can still leak.
    if not (unread or (text and not text.isspace()) or (output and not output.isspace())):
        return None
    return Document(
        (columns.id.id_in(row) if columns.id else row_id(row)) or "",
        text or "",
        supplied_output=output,
        person=person.id_in(row) if person else None,
        column=columns.text.name,
        nested=nested,
        supplied_nested=supplied,
        unread=unread,
    )


def _content(
    value: object, column: Column, row: Mapping[str, Any], like: Nested | None = None
) -> tuple[str | None, Nested | None]:
    """The text, and the nested value that it was read from."""
    if type(value) is str and len(value) <= MAX_TEXT_LENGTH:
        # A table has no other way to hold a nested value, but JSON under `text` is a log line.
        may_be_nested = like is not None or (isinstance(row, Cells) and column != _TEXT)
        if not (value.startswith(("[", "{")) and (may_be_nested or _LIST_OF_OBJECTS.match(value))):
            return value, None
    if (nested := nested_in(value)) is not None:
        return checked_text(text_of(nested), column.name), nested
    if value is None or value is ABSENT or value != value:
        return None, None
    # A text of nothing but a phone number comes back from a spreadsheet as a number.
    return str(value) if type(value) is int else checked_text(value, column.name), None
