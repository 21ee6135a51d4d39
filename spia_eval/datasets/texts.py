"""Opens unlabelled texts for an audit, alone or paired with their anonymized form."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.datasets.assembly import Entries, Entry, assemble, checked_text, with_ids
from spia_eval.datasets.columns import ABSENT, Column, ColumnSamples, id_at, skips_content, value_at
from spia_eval.datasets.formats import marked
from spia_eval.datasets.sources import name_of, open_rows
from spia_eval.datasets.synthpai import comments_of, is_synthpai_row
from spia_eval.datasets.text_column import TEXT_NAMES, choose_text_column, prose_columns
from spia_eval.documents import MAX_TEXT_LENGTH, TABLE_FORMATS, Dataset, Document, Nested, Origin
from spia_eval.files import fields
from spia_eval.files.base import Table
from spia_eval.files.document_files import open_document
from spia_eval.files.fields import ID_FIELDS, Cells, ShortCells, list_quoted, plain_name, quoted
from spia_eval.files.nested import HAS_ATTACHMENT, has_embedded_file, nested_in, text_of
from spia_eval.files.paths import suffix_of
from spia_eval.files.source import Source
from spia_eval.files.tables import Data, source_of
from spia_eval.settings import Settings

# As Settings and Origin both name them.
_ROLES = ("text_column", "id_column", "anonymized_column", "person_column")
_ID_NAMES = {plain_name(name) for name in (*ID_FIELDS, "metadata")}
_LIST_OF_OBJECTS = re.compile(r"\[\s*\{")
_SKIPS_CONTENT = "with more in its list than the dotted column reaches"


def open_texts(path: Data, **options: Any) -> Dataset:
    """Any table, documents, or data in Python. The options are those of Settings."""
    settings = Settings(**options)
    given = {role: str(name) for role in _ROLES if (name := getattr(settings, role)) is not None}
    source = source_of(path, encoding=settings.encoding)
    table = _open(source or path, list(given.values()))
    columns: dict[str, Any] = {}
    if table.format in TABLE_FORMATS:
        table, columns = _find_columns(table, given)
    elif given:
        raise table.error("text files, mail and subtitles have no columns. Leave out their options")
    origin = Origin(
        str(source.path.absolute()) if source and source.piped is None else None,
        table.format,
        **columns,
        delimiter=table.delimiter,
        encoding=settings.encoding,
        ids_have_endings=table.ids_have_endings,
    )
    dataset = assemble(name_of(source), table, _entries(table, origin), settings)
    if not dataset.size:
        raise table.error("there is no text to check: every one is blank")
    first = next(iter(table)).value
    if ids := origin.id_column or fields.id_path(first):
        origin = replace(origin, id_column=ids, has_numeric_ids=type(value_at(first, ids)) is int)
    return replace(dataset, origin=origin).with_notes(*(source.notes if source else ()))


def source_rows(
    origin: Origin, keep: Collection[str]
) -> Iterator[tuple[Document, dict[Column, Any]]]:
    """The documents of an audit again, each with its row's values in these columns."""
    if origin.path is None:
        raise InputError("The texts did not come from a file, so no other column can be kept.")
    asked_for = [*origin.text_column[:1], *origin.id_column[:1], *origin.anonymized_column[:1]]
    table = _open(Source(origin.path, encoding=origin.encoding), asked_for)
    samples = ColumnSamples(table)
    kept = [samples.columns[samples.named(name, "--keep")] for name in keep]
    for row, document in with_ids(_entries(table, origin)):
        yield document, {column: value_at(row.value, column) for column in kept}


def _open(data: Data | Source, asked_for: list[str]) -> Table:
    table = open_rows(data, ("id", *TEXT_NAMES, *ID_FIELDS), asked_for, document_field="text")
    if isinstance(data, Source) and table.syntax == "unclear" and not asked_for:
        is_txt = {suffix_of(name) for name in data.files or [data.path.name]} == {".txt"}
        return open_document(data, "text") if is_txt else table
    return table


def _find_columns(table: Table, given: dict[str, str]) -> tuple[Table, dict[str, Column]]:
    """The table as it is best read, and the column for each role."""
    if (first := next(iter(table), None)) is None:
        raise table.no_rows()
    has_own_text = "text_column" not in given and _knows_its_text(first.value)
    with_texts = replace(table, read=lambda _: (row.converted(_with_text) for row in table))
    samples = ColumnSamples(with_texts if has_own_text else table)
    chosen = {r: samples.named(name, f"--{r.replace('_', '-')}") for r, name in given.items()}
    if not has_own_text and "text_column" not in given:
        chosen["text_column"] = choose_text_column(samples, _outside(samples.columns, chosen))
    columns = {role: samples.columns[name] for role, name in chosen.items()}
    if has_own_text:
        return with_texts, columns
    needed = {column[0] for column in columns.values()}
    needed |= {path[0] for path in samples.columns.values() if plain_name(path[0]) in _ID_NAMES}
    notes = [*table.notes, *_column_notes(samples, chosen, is_named="text_column" in given)]
    return replace(table, read=lambda _: table.read(needed), notes=notes), columns


def _outside(names: Iterable[str], chosen: dict[str, str]) -> list[str]:
    taken = tuple(f"{name}." for name in chosen.values())
    return [name for name in names if not f"{name}.".startswith(taken)]


def _column_notes(samples: ColumnSamples, chosen: dict[str, str], *, is_named: bool) -> list[str]:
    text = chosen["text_column"]
    others = [
        samples.lists.get(name, name)
        for name in prose_columns(samples, _outside(samples.columns, chosen))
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


def _entries(table: Table, origin: Origin) -> Entries:
    return lambda: ((row, row.read(_document, origin)) for row in table)


def _document(row: Mapping[str, Any], origin: Origin) -> Entry:
    column, pair, name = origin.text_column, origin.anonymized_column, ".".join(origin.text_column)
    value = value_at(row, column)
    if value is ABSENT and not (isinstance(row, ShortCells) and len(column) == 1):
        raise ValueError(f"the row has no {quoted(name)}. Add it, or remove the row")
    text, nested = _content(value, column, row)
    output, supplied = _content(value_at(row, pair), pair, row, nested) if pair else (None, None)
    unread = None
    if (column[1:] and skips_content(row, column)) or (pair and skips_content(row, pair)):
        unread = _SKIPS_CONTENT
    elif (nested or supplied) and has_embedded_file([nested, supplied]):
        unread = HAS_ATTACHMENT
    # An output beside a blank original can still leak.
    if not (unread or (text and not text.isspace()) or (output and not output.isspace())):
        return "having no text"
    return Document(
        (id_at(row, origin.id_column) if origin.id_column else fields.row_id(row)) or "",
        text or "",
        supplied_output=output,
        person=id_at(row, origin.person_column) if origin.person_column else None,
        column=name,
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
        may_be_nested = like is not None or (isinstance(row, Cells) and column != ("text",))
        if not (value.startswith(("[", "{")) and (may_be_nested or _LIST_OF_OBJECTS.match(value))):
            return value, None
    if (nested := nested_in(value)) is not None:
        return checked_text(text_of(nested), ".".join(column)), nested
    if value is None or value is ABSENT or value != value:
        return None, None
    # A text of nothing but a phone number comes back from a spreadsheet as a number.
    return str(value) if type(value) is int else checked_text(value, ".".join(column)), None
