"""Streams rows out, in each of the formats that are read. A text stays text in all of them."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

from adversaries.support.errors import InputError
from spia_eval.files.document_files import document_file
from spia_eval.files.fields import LONGEST_EXCEL_CELL
from spia_eval.files.formulas import guard
from spia_eval.files.mail import mail_bytes
from spia_eval.files.parquet import import_parquet
from spia_eval.files.spool import Spool

Rows = Iterable[dict[str, Any]]
# Each file's name and content.
Files = Iterable[tuple[str, bytes]]

# Legal inside a JSON string, but many readers of lines split at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f]")
_EXCEL_ROWS = 2**20
_PARQUET_ROWS = 4096


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False, default=str)
    if "NaN" in line or "Infinity" in line:
        # JSON has no such numbers.
        line = json.dumps(json.loads(line, parse_constant=lambda _: None), ensure_ascii=False)
    return line.translate(_LINE_BREAKS)


def write_table(rows: Rows, stream: IO[bytes], format: str, delimiter: str = ",") -> None:
    """All rows have the same keys."""
    if format == "parquet":
        _write_parquet(rows, stream)
    elif format == "xlsx":
        _write_workbook(rows, stream)
    elif format == "csv":
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        write_csv(rows, text, delimiter)
        text.detach()
    elif format == "json":
        stream.write(b"[")
        stream.writelines(f"{',' * bool(n)}\n{json_line(r)}".encode() for n, r in enumerate(rows))
        stream.write(b"\n]\n")
    else:
        stream.writelines(f"{json_line(row)}\n".encode() for row in rows)


def write_csv(rows: Rows, stream: TextIO, delimiter: str = ",") -> None:
    csv.writer(stream, delimiter=delimiter).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in _grid(rows)
    )


def _cell(value: Any) -> Any:
    return json_line(value) if isinstance(value, dict | list) else value


def _grid(rows: Rows) -> Iterator[list[Any]]:
    for number, row in enumerate(rows):
        if number == 0:
            yield list(row)
        yield list(map(_cell, row.values()))


def _write_workbook(rows: Rows, stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")

    def as_text(value: object) -> Any:
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(text) >= LONGEST_EXCEL_CELL:
            raise InputError("A text is too long for a cell of Excel. Write .csv or .jsonl.")
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        return cell

    try:
        for number, row in enumerate(_grid(rows), 1):
            if number > _EXCEL_ROWS:
                raise InputError("There are too many rows for Excel. Write .csv or .jsonl.")
            sheet.append([v if v is None or type(v) in (int, float) else as_text(v) for v in row])
    finally:
        # Only this removes the temporary file in which openpyxl keeps the rows.
        book.save(stream)


def _write_parquet(rows: Rows, stream: IO[bytes]) -> None:
    """A file has one schema, and a late row may be the first with a tool call, so two passes."""
    parquet = import_parquet()
    import pyarrow

    batches, remaining = Spool(), iter(rows)
    # None for a column whose values fit no one type.
    types: dict[str, Any] = {}
    while batch := list(islice(remaining, _PARQUET_ROWS)):
        batches.append(batch)
        for name in batch[0]:
            types[name] = _widened(types.get(name, pyarrow.null()), [row[name] for row in batch])
    schema = pyarrow.schema({name: kind or pyarrow.string() for name, kind in types.items()})
    with parquet.ParquetWriter(stream, schema) as writer:
        for batch in batches:
            for row in batch:
                row |= {
                    name: str(_cell(row[name]))
                    for name, kind in types.items()
                    if kind is None and row[name] is not None
                }
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


def _widened(kind: Any, values: list[Any]) -> Any:
    import pyarrow

    if kind is None:
        return None
    try:
        both = [pyarrow.schema({"": each}) for each in (kind, pyarrow.array(values).type)]
        kind = pyarrow.unify_schemas(both, promote_options="permissive").types[0]
    except (pyarrow.ArrowException, OverflowError):
        return None
    # Parquet cannot hold an empty object.
    return None if "struct<>" in str(kind) else kind


def write_mailbox(documents: Iterable[Any], stream: IO[bytes]) -> None:
    for value in documents:
        if not isinstance(value, dict):
            value = {"headers": {}, "parts": [{"content": document_file(value)[1].decode()}]}
        mail = mail_bytes(value).replace(b"\nFrom ", b"\n>From ").rstrip(b"\n")
        # The usual first line would say who sent it, or when it was written.
        stream.write(b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n" + mail + b"\n\n")


def write_archive(files: Files, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)


def write_folder(files: Files, folder: Path) -> None:
    folder.mkdir(0o700, exist_ok=True)
    for name, content in files:
        path = folder / name
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600, exist_ok=False)
        path.write_bytes(content)
