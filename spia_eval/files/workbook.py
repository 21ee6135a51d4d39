"""One worksheet of an Excel workbook, as a table."""

import datetime
import io
import re
import shutil
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from operator import eq, ge, gt, le, lt
from typing import IO, Any

from adversaries.support.errors import InputError, describe
from spia_eval.files import limits
from spia_eval.files.base import NO_ROWS, Row, Table
from spia_eval.files.fields import list_quoted, plain_name, quoted
from spia_eval.files.grid import Grid, Header, find_sheet_header, named_rows
from spia_eval.files.limits import MEGABYTE, TooLarge, check_unpacked
from spia_eval.files.source import Source
from spia_eval.files.spool import replayed

# openpyxl holds all of these in memory.
_LARGEST_STRINGS = 250 * MEGABYTE
# Strict Open XML differs from the usual kind, which openpyxl reads, in its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_NEVER_PARSED = re.compile(r"xl/(?:media|embeddings|pivotCache|model|calcChain|externalLinks)")
# How Excel writes a control character, such as the first half of CRLF.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
# Of a number format: a literal, a bracket, padding, a run of a date's code, or a mark.
_TOKEN = re.compile(r'"[^"]*"|\\.|\[[^]]*\]|[_*].|(?i:y+|m+|d+)|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=?|>=?|=)(\d+)\]")
_COMPARE = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq}
_DIGITS = ("0", "#", "?")
_DATE_CODES = {
    **{"yyyy": "{0.year:04}", "yy": "{0:%y}", "dd": "{0:%d}", "d": "{0.day}"},
    **{"mmmm": "{0:%B}", "mmm": "{0:%b}", "mm": "{0:%m}", "m": "{0.month}"},
    **{"dddd": "{0:%A}", "ddd": "{0:%a}"},
}
# openpyxl's name for the short date of whichever country the reader is in.
_LOCAL_DATE = "mm-dd-yy"


def open_worksheet(source: Source, known: Collection[str], title: str | None = None) -> Table:
    """The sheet that is named, or else the first of those whose header fits `known` best."""
    notes: list[str] = []

    def rows() -> Iterator[Row]:
        with source.open_bytes(unpack=False) as stream:
            try:
                book = _checked(stream)
                grid = partial(_grid, book, source.size)
                sheet, header = choose(_named(source, _load(book).worksheets, title), grid)
                file = f"{source.name}, sheet {quoted(sheet.title)}"
                yield from named_rows(grid(sheet), header, file, "row")
            except (InputError, TooLarge, MemoryError):
                raise
            except Exception as error:  # openpyxl has no error class for a damaged file.
                cause = describe(error.__cause__ or error)
                raise source.error(f"the workbook is damaged ({cause}). Save it again") from None

    def choose(sheets: list[Any], grid: Callable[[Any], Grid]) -> tuple[Any, Header]:
        filled = [sheet for sheet in sheets if any(grid(sheet))]
        if not filled:
            raise source.error(NO_ROWS)
        tables = [(s, header) for s in filled if (header := find_sheet_header(grid(s), known))]
        if not tables:
            raise source.error("no sheet has a header. Add a first row that names the columns")
        sheet, header = max(tables, key=lambda table: _rank(*table))
        if others := [other.title for other in filled if other is not sheet]:
            notes.append(
                f"Only the sheet {quoted(sheet.title)} was read, not {list_quoted(others)}. "
                f"To choose one, end the path with #{others[0]}."
            )
        return sheet, header

    # Parsing XML is slow, so it is done once. The first row settles the notes.
    read = replayed(rows())
    next(read(None), None)
    return Table(source.name, read, "xlsx", notes=notes)


def _named(source: Source, sheets: list[Any], title: str | None) -> list[Any]:
    if title is None:
        return sheets
    exact = [sheet for sheet in sheets if sheet.title == title]
    if named := exact or [s for s in sheets if plain_name(s.title) == plain_name(title)]:
        return named
    titles = list_quoted((sheet.title for sheet in sheets), 20)
    raise source.error(f"there is no sheet {quoted(title)}, only {titles}")


def _rank(sheet: Any, header: Header) -> tuple[bool, bool, int]:
    # A cover sheet often says "Notes", and nothing beside it.
    return sheet.sheet_state == "visible", header.filled > 1, header.known


def _load(stream: IO[bytes], *, data_only: bool = False) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        # About extensions, which are not read.
        warnings.simplefilter("ignore")
        return load_workbook(stream, read_only=True, data_only=data_only, keep_links=False)


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    # Some programs write a wrong extent, and the rows beyond it would be lost.
    sheet.reset_dimensions()
    return enumerate(sheet.iter_rows(), 1)


def _grid(book: IO[bytes], size: int, sheet: Any) -> Grid:
    """The rows that are not empty."""
    results = None
    unpacked = last = 0
    for number, row in _cells(sheet):
        if any(cell.data_type == "f" for cell in row):
            # openpyxl gives formulas' stored values only in a second pass.
            results = results or _cells(_load(book, data_only=True)[sheet.title])
            stored = next(cells for at, cells in results if at == number)
            # pandas saves a text that starts with = as a formula with no value: it is not empty.
            row = [
                cell if result.value is None and result.data_type != "str" else result
                for cell, result in zip(row, stored, strict=True)
            ]
        cells = list(map(_as_shown, row))
        # One shared string can fill every cell.
        unpacked += sum(map(len, cells)) + 8 * len(cells)
        check_unpacked(unpacked, size)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            last = number
            yield number, cells
        elif number - last > limits.MAX_EMPTY_ROWS:
            raise TooLarge(limits.TOO_MANY_EMPTY_ROWS)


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


def _as_shown(cell: Any) -> str:
    """As Excel shows it, where its format adds to what it says: 48213 as 0048213.

    Formats that only round or group a number are ignored, since they would lose digits.
    """
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if isinstance(value, datetime.datetime):
        return _date(value, cell.number_format)
    if isinstance(value, float) and value.is_integer():
        value = int(Decimal(repr(value)))
    if type(value) is int and value >= 0:
        return _digits(value, cell.number_format)
    return "" if value is None else str(value)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    return "" if token[0] in "[_*" else token.strip('"') if token[0] == '"' else token[-1]


def _applies(section: list[str], number: int) -> bool:
    conditions = filter(None, map(_CONDITION.fullmatch, section))
    return all(_COMPARE[found[1]](number, int(found[2])) for found in conditions)


def _digits(number: int, number_format: str) -> str:
    tokens = next((each for each in _sections(number_format) if _applies(each, number)), [])
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places or not {".", ",", "%", "E", "?"}.isdisjoint(tokens):
        return str(number)
    shown, digits = list(map(_literal, tokens)), str(number)
    for index in reversed(places):
        taken = digits if index == places[0] else digits[-1:]
        shown[index] = taken or ("0" if tokens[index] == "0" else "")
        digits = digits[:-1]
    return "".join(shown).strip()


def _date(value: datetime.datetime, number_format: str) -> str:
    tokens = _sections(number_format)[0]
    codes = {token[0].lower() for token in tokens}
    is_whole = codes >= set("dmy") and "h" not in codes and value.time() == datetime.time()
    if not is_whole or number_format == _LOCAL_DATE:
        return value.isoformat(" ").removesuffix(" 00:00:00")
    patterns = ((token, _DATE_CODES.get(token.lower())) for token in tokens)
    return "".join(code.format(value) if code else _literal(token) for token, code in patterns)
