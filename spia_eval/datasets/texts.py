"""Opens unlabelled texts for an audit, alone or paired with their anonymized form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from adversaries.support.errors import first_few
from spia_eval.datasets.assembly import Entry, assemble, checked_text
from spia_eval.datasets.text_column import (
    TEXT_NAMES,
    choose_text_column,
    columns_of,
    named_column,
    prose_columns,
)
from spia_eval.documents import Dataset, Document
from spia_eval.files.fields import ID_FIELDS, Cells, field, find_field, list_quoted, quoted, row_id
from spia_eval.files.records import Records
from spia_eval.files.rows import Row
from spia_eval.files.source import PathLike, Source
from spia_eval.files.text import TextFolder, read_text

_ROWS_SAMPLED = 200


@dataclass(frozen=True)
class _Columns:
    text: str = "text"
    id: str | None = None
    anonymized: str | None = None


def open_texts(
    path: PathLike,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    anonymized_column: str | None = None,
    limit: int | None = None,
) -> Dataset:
    """CSV, JSON Lines, a JSON list, a folder of .txt files, or one such file."""
    source = Source(path)
    given = [name for name in (text_column, id_column, anonymized_column) if name is not None]
    columns, notes = _Columns(), list[str]()
    rows: Iterable[Row]
    if source.is_folder:
        if given:
            raise source.error("a folder of .txt files has no columns. Leave out their options.")
        rows = folder = TextFolder(source, "text")
        if folder.ignored:
            notes.append(f"Only .txt files were checked, not {list_quoted(folder.ignored)}.")
    else:
        rows = Records(source, ("id", *TEXT_NAMES, *ID_FIELDS), asked_for=given)
        if source.suffix == ".txt" and not given and not rows.is_json and not _is_table(rows):
            rows = [Row(0, {"id": source.path.stem, "text": read_text(source)}, source.name)]
        else:
            columns, notes = _find_columns(source, rows, text_column, id_column, anonymized_column)
    blank: dict[str, None] = {}
    entries = partial(_entries, rows, columns, blank)
    dataset = assemble(
        source.path.name or source.path.resolve().name, entries, limit=limit, notes=notes
    )
    if not dataset.size:
        raise source.error("there is no text to check: every one is blank.")
    if blank:
        skipped = f"Left out for having no text: {first_few(blank, 3)}."
        return replace(dataset, notes=(*dataset.notes, skipped))
    return dataset


def _is_table(records: Records) -> bool:
    """Spreadsheets save "Unicode text" as a tab-separated .txt file."""
    header = records.header
    if header is None or header.filled < 2:
        return False
    return header.known >= 2 or (header.delimiter == "\t" and header.known > 0)


def _find_columns(
    source: Source, records: Records, text: str | None, id: str | None, anonymized: str | None
) -> tuple[_Columns, list[str]]:
    sample = [row.value for row in islice(records, _ROWS_SAMPLED)]
    if not sample:
        raise source.no_rows()
    names = columns_of(sample)
    try:
        id = id and named_column(names, id, "--id-column")
        anonymized = anonymized and named_column(names, anonymized, "--anonymized-column")
        rest = [name for name in names if name not in (id, anonymized)]
        if text is not None:
            text = named_column(names, text, "--text-column")
            return _Columns(text, id, anonymized), []
        text = choose_text_column(sample, rest)
    except ValueError as error:
        raise source.error(f"{error}.") from None
    notes = []
    if others := [name for name in prose_columns(sample, rest) if name != text]:
        notes.append(f"The column {quoted(text)} was checked, and not {list_quoted(others)}.")
    elif text.lower() != "text":
        notes.append(f"The texts were taken from the column {quoted(text)}.")
    return _Columns(text, id, anonymized), notes


def _entries(rows: Iterable[Row], columns: _Columns, blank: dict[str, None]) -> Iterator[Entry]:
    """Skips the rows without text, and adds their places to `blank`."""
    skipped = 0
    for row in rows:
        try:
            document = _document(row, columns)
        except ValueError as error:
            raise row.error(error) from None
        if document is None:
            skipped += 1
            blank[f"line {row.line}" if row.line else quoted(row.file)] = None
        else:
            yield Entry(row.place, document, skipped=skipped)


def _document(row: Row, columns: _Columns) -> Document | None:
    if find_field(row.value, columns.text) is None and not isinstance(row.value, Cells):
        raise ValueError(f"the row has no {quoted(columns.text)}. Add it, or remove the row")
    text = _as_text(field(row.value, columns.text), columns.text)
    if text is None or not text.strip():
        return None
    supplied = None
    if columns.anonymized:
        supplied = _as_text(field(row.value, columns.anonymized), columns.anonymized)
    return Document(row_id(row.value, columns.id) or "", text, supplied_output=supplied)


def _as_text(value: object, name: str) -> str | None:
    if value is None or value != value:
        return None
    # A text of nothing but a phone number comes back from a spreadsheet as a number.
    return str(value) if type(value) is int else checked_text(value, name)
