"""One worksheet of an Excel workbook, as a table."""

import io
import re
import shutil
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from adversaries.support.errors import InputError, describe
from spia_eval.files.base import Row, Table
from spia_eval.files.delimited import NumberedCells
from spia_eval.files.fields import list_quoted, plain_name, quoted
from spia_eval.files.grid import named_rows
from spia_eval.files.header import Header, find_sheet_header
from spia_eval.files.limits import (
    MAX_EMPTY_ROWS,
    MEGABYTE,
    TOO_MANY_EMPTY_ROWS,
    TooLarge,
    check_unpacked,
)
from spia_eval.files.number_formats import as_shown
from spia_eval.files.source import Source
from spia_eval.files.spool import Replay

# openpyxl holds all of these in memory.
_LARGEST_STRINGS = 250 * MEGABYTE
# Strict Open XML differs from the usual kind, which openpyxl reads, in its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_NEVER_PARSED = re.compile(r"xl/(?:media|embeddings|pivotCache|model|calcChain|externalLinks)")
# How Excel writes a control character, such as the first half of CRLF.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")


class Worksheet(Table):
    """The sheet that is named, or else the first of those whose header fits `columns` best."""

    format = "xlsx"

    def __init__(self, source: Source, columns: Collection[str], sheet: str | None = None) -> None:
        self._source = source
        self.name = source.name
        self._columns = columns
        self._sheet = sheet
        # Parsing XML is slow, so it is done once.
        self._rows = Replay(self._read())
        next(iter(self._rows), None)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def _read(self) -> Iterator[Row]:
        size = self._source.size
        with self._source.open_bytes(unpack=False) as stream, self._worded():
            book = _checked(stream)
            sheet, header = self._choose(_load(book).worksheets, book, size)
            file = f"{self.name}, sheet {quoted(sheet.title)}"
            yield from named_rows(_grid(sheet, size, book), header, file, "row")

    def _choose(self, sheets: list[Any], book: IO[bytes], size: int) -> tuple[Any, Header]:
        titles = [sheet.title for sheet in sheets]
        if self._sheet is not None:
            sheets = [sheet for sheet in sheets if sheet.title == self._sheet] or [
                sheet for sheet in sheets if plain_name(sheet.title) == plain_name(self._sheet)
            ]
            if not sheets:
                raise self.error(
                    f"there is no sheet {quoted(self._sheet)}, only {list_quoted(titles, 20)}"
                )
        filled = [sheet for sheet in sheets if any(islice(_grid(sheet, size, book), 1))]
        if not filled:
            raise self.no_rows()
        headers = (
            (sheet, find_sheet_header(_grid(sheet, size, book), self._columns)) for sheet in filled
        )
        tables = [(sheet, header) for sheet, header in headers if header]
        if not tables:
            raise self.error("no sheet has a header. Add a first row that names the columns")
        sheet, header = max(tables, key=lambda table: _rank(*table))
        if others := [other.title for other in filled if other is not sheet]:
            self.notes = [
                f"Only the sheet {quoted(sheet.title)} was read, not {list_quoted(others)}. "
                f"To choose one, end the path with #{others[0]}."
            ]
        return sheet, header

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except (InputError, TooLarge, MemoryError):
            raise
        except Exception as error:  # openpyxl has no error class for a damaged file.
            raise self.error(
                f"the workbook is damaged ({describe(error.__cause__ or error)}). Save it again"
            ) from None


def _rank(sheet: Any, header: Header) -> tuple[bool, bool, int]:
    # A cover sheet often says "Notes", and nothing beside it.
    return sheet.sheet_state == "visible", header.filled > 1, header.known


def _load(stream: IO[bytes], *, data_only: bool = False) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        # About extensions, which are not read.
        warnings.simplefilter("ignore")
        return load_workbook(stream, read_only=True, data_only=data_only, keep_links=False)


def _cells(sheet: Any) -> Iterator[Any]:
    # Some programs write a wrong extent, and the rows beyond it would be lost.
    sheet.reset_dimensions()
    yield from sheet.iter_rows()


def _results(book: IO[bytes], title: str) -> Iterator[tuple[int, Any]]:
    """The rows with their formulas' stored values, which openpyxl gives only in a second pass."""
    yield from enumerate(_cells(_load(book, data_only=True)[title]), 1)


def _grid(sheet: Any, size: int, book: IO[bytes]) -> Iterator[NumberedCells]:
    """The rows that are not empty."""
    results = _results(book, sheet.title)
    unpacked = last = 0
    for number, row in enumerate(_cells(sheet), 1):
        if any(cell.data_type == "f" for cell in row):
            stored = next(cells for at, cells in results if at == number)
            # pandas saves a text that starts with = as a formula with no value: it is not empty.
            row = [
                cell if result.value is None and result.data_type != "str" else result
                for cell, result in zip(row, stored, strict=True)
            ]
        cells = list(map(_as_text, row))
        # One shared string can fill every cell.
        unpacked += sum(map(len, cells)) + 8 * len(cells)
        check_unpacked(unpacked, size)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            last = number
            yield number, cells
        elif number - last > MAX_EMPTY_ROWS:
            raise TooLarge(TOO_MANY_EMPTY_ROWS)


def _as_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    return "" if value is None else as_shown(value, cell.number_format)


def _checked(stream: IO[bytes]) -> IO[bytes]:
    """Refuses what openpyxl would need gigabytes for. defusedxml refuses XML's entities for it."""
    with zipfile.ZipFile(stream) as archive:
        parts = [part for part in archive.infolist() if not _NEVER_PARSED.match(part.filename)]
        check_unpacked(sum(p.file_size for p in parts), sum(p.compress_size for p in parts))
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is packed in a way that Excel does not use")
            # zipfile reads no further than the size that is declared.
            check_unpacked(part.file_size, part.compress_size, free=16 * MEGABYTE, ratio=100)
            if "sharedStrings" in part.filename and part.file_size > _LARGEST_STRINGS:
                raise TooLarge(
                    f"it is too large: its texts take over {_LARGEST_STRINGS // MEGABYTE} MB. "
                    "Save the sheet as CSV (UTF-8)"
                )
        if not _STRICT.search(archive.read("xl/workbook.xml")):
            return stream
        usual = io.BytesIO()
        with zipfile.ZipFile(usual, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for part in parts:
                with archive.open(part) as old, copy.open(part.filename, "w") as new:
                    new.write(_STRICT.sub(_USUAL, old.read(MEGABYTE)))
                    shutil.copyfileobj(old, new)
        return usual
