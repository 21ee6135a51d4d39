"""One worksheet of an Excel workbook, as a table."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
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
from spia_eval.files.source import Source
from spia_eval.files.spool import Replay

# Of XML that is parsed at once: a row, a shared string, or a part that holds neither.
_LARGEST_PIECE = 16 * MEGABYTE
_LARGEST_STRINGS = 400 * MEGABYTE
_MOST_STRINGS = 5_000_000
_PIECE_END = re.compile(rb"</(?:\w+:)?(?:row|si)>")
_BARE_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>|</c>)")
_ENTITY = b"<!ENTITY"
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
            has_bare_formulas = _check_parts(stream)
            sheet, header = self._choose(_load(stream).worksheets, size)
            formulas = _load(stream, data_only=False)[sheet.title] if has_bare_formulas else None
            file = f"{self.name}, sheet {quoted(sheet.title)}"
            yield from named_rows(_grid(sheet, size, formulas), header, file, "row")

    def _choose(self, sheets: list[Any], size: int) -> tuple[Any, Header]:
        titles = [sheet.title for sheet in sheets]
        if self._sheet is not None:
            sheets = [sheet for sheet in sheets if sheet.title == self._sheet] or [
                sheet for sheet in sheets if plain_name(sheet.title) == plain_name(self._sheet)
            ]
            if not sheets:
                raise self.error(
                    f"there is no sheet {quoted(self._sheet)}, only {list_quoted(titles, 20)}"
                )
        filled = [sheet for sheet in sheets if any(islice(_grid(sheet, size), 1))]
        if not filled:
            raise self.no_rows()
        headers = (
            (sheet, find_sheet_header(_grid(sheet, size), self._columns)) for sheet in filled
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
        except (InputError, TooLarge):
            raise
        except Exception as error:  # openpyxl has no error class for a damaged file.
            raise self.error(
                f"the workbook is damaged ({describe(error)}). Save it again"
            ) from None


def _rank(sheet: Any, header: Header) -> tuple[bool, bool, int]:
    # A cover sheet often says "Notes", and nothing beside it.
    return sheet.sheet_state == "visible", header.filled > 1, header.known


def _load(stream: IO[bytes], *, data_only: bool = True) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        # About styles and extensions, which are not read.
        warnings.simplefilter("ignore")
        return load_workbook(stream, read_only=True, data_only=data_only, keep_links=False)


def _values(sheet: Any, formulas: Any) -> Iterator[Sequence[object]]:
    """A formula that has no stored value is taken as it is written, from `formulas`.

    pandas saves any text that starts with = as one, and it must not pass for an empty cell.
    """
    # Some programs write a wrong extent, and the rows beyond it would be lost.
    sheet.reset_dimensions()
    if formulas is None:
        yield from sheet.iter_rows(values_only=True)
        return
    for cells, written in zip(sheet.iter_rows(), _values(formulas, None), strict=True):
        yield [
            formula if cell.value is None and cell.data_type != "str" else cell.value
            for cell, formula in zip(cells, written, strict=True)
        ]


def _grid(sheet: Any, size: int, formulas: Any = None) -> Iterator[NumberedCells]:
    """The rows that are not empty."""
    unpacked = last = 0
    for number, values in enumerate(_values(sheet, formulas), 1):
        cells = ["" if value is None else _as_text(value) for value in values]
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


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).removesuffix(".0")


def _check_parts(stream: IO[bytes]) -> bool:
    """Refuses what openpyxl would need gigabytes for. Tells whether a formula has no value."""
    found = False
    with zipfile.ZipFile(stream) as archive:
        parts = [part for part in archive.infolist() if not _NEVER_PARSED.match(part.filename)]
        check_unpacked(sum(p.file_size for p in parts), sum(p.compress_size for p in parts))
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is packed in a way that Excel does not use")
            # zipfile reads no further than the size that is declared.
            check_unpacked(part.file_size, part.compress_size, free=64 * MEGABYTE, ratio=100)
            if "drawing" not in part.filename:
                with archive.open(part) as xml:
                    found |= _check_pieces(xml, part)
    return found


def _check_pieces(xml: IO[bytes], part: zipfile.ZipInfo) -> bool:
    too_large = TooLarge(
        f"the workbook is too large: {part.filename} would take over a gigabyte to read. "
        "Save the sheet as CSV (UTF-8)"
    )
    if "sharedStrings" in part.filename and part.file_size > _LARGEST_STRINGS:
        raise too_large
    piece, strings, tail, found = 0, 0, b"", False
    while chunk := xml.read(MEGABYTE):
        # XML's own entities can grow a hundredfold as they are parsed.
        if _ENTITY in (tail + chunk).replace(b"\0", b""):
            raise ValueError("it declares XML entities, which no spreadsheet does")
        found = found or bool(_BARE_FORMULA.search(tail + chunk))
        tail = chunk[-4 * len(_ENTITY) :]
        piece = 0 if _PIECE_END.search(chunk) else piece + len(chunk)
        strings += chunk.count(b"si>") // 2
        if piece > _LARGEST_PIECE or strings > _MOST_STRINGS:
            raise too_large
    return found
