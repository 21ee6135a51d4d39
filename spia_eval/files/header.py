"""Finds a table's delimiter and its header row, below any title."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from spia_eval.files.delimited import BrokenCsv, NumberedCells, read_cells
from spia_eval.files.fields import plain_name
from spia_eval.files.source import Source

_DELIMITERS = ",;\t|"
# For a table of one column, in whose cells a comma or a semicolon is only text.
_NO_DELIMITER = "\uffff"
_DECLARED_DELIMITER = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_ROWS_SEARCHED = 60
# The search also ends after this much, counting ten more characters for each cell.
_CHARACTERS_SEARCHED = 10_000_000
_MOST_COLUMNS = 100_000
_LONGEST_NAME = 200
# Up to five words, with a letter among them, that do not end as a sentence does.
_NAME_LIKE = re.compile(r"(?=.*[^\W\d])\S+(?: +\S+){0,4}(?<![.!])")
_LONE_NAME = re.compile(r"[^\W\d]\w*(?: \w+)?")


@dataclass(frozen=True)
class Header:
    """A row, read as if it were the header."""

    line: int
    # Empty in a worksheet.
    delimiter: str
    cells: list[str]
    # How many of the names that the caller looks for it holds.
    known: int

    @property
    def names(self) -> list[str]:
        return [cell.strip().strip("\ufeff") for cell in self.cells]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.names))

    @property
    def padded(self) -> bool:
        """Whether it was typed with a space after each delimiter, as a sentence also is."""
        return len(self.cells) > 1 and all(cell.startswith(" ") for cell in self.cells[1:])

    @property
    def looks_like_names(self) -> bool:
        names = filter(None, self.names)
        return all(len(name) <= _LONGEST_NAME and _NAME_LIKE.fullmatch(name) for name in names)


def find_header(source: Source, known: Collection[str]) -> Header | None:
    """The first row that has `known` column names or looks the part, and is not a title."""
    with source.open() as stream:
        declared = _DECLARED_DELIMITER.fullmatch(stream.readline(64))
    readings = []
    for delimiter in declared[1] if declared else _DELIMITERS:
        grid = read_cells(source, delimiter, strict=False)
        readings.append(_first_rows(grid, delimiter, known)[bool(declared) :])
    return _choose(readings)


def find_sheet_header(grid: Iterable[NumberedCells], known: Collection[str]) -> Header | None:
    """The same for a worksheet, whose rows end at their last filled cell."""
    rows = _first_rows(grid, "", known)
    width = max((len(row.cells) for row in rows), default=0)
    rows = [replace(row, cells=row.cells + [""] * (width - len(row.cells))) for row in rows]
    header = _choose([rows])
    return header and replace(header, delimiter="")


def _choose(readings: list[list[Header]]) -> Header | None:
    wide = _best_of([row for rows in readings for row in _wide_candidates(rows)])
    lone = _lone_candidate(readings)
    # A lone "Comments" above several columns is their title; above "Hi, Ana" it is the header.
    if wide and not (lone and lone.known and wide.padded and wide.known < 2):
        return wide
    return lone


def _first_rows(
    grid: Iterable[NumberedCells], delimiter: str, known: Collection[str]
) -> list[Header]:
    wanted = {plain_name(name) for name in known}
    rows: list[Header] = []
    searched = 0
    with suppress(BrokenCsv):
        for line, cells in grid:
            if len(cells) > _MOST_COLUMNS:
                break
            joined = "".join(cells)
            if joined.strip():
                names = {plain_name(c.strip(' "')) for c in cells if len(c) <= _LONGEST_NAME}
                rows.append(Header(line, delimiter, cells, len(wanted & names)))
            searched += len(joined) + 10 * (len(cells) or 1)
            if len(rows) == _ROWS_SEARCHED or searched > _CHARACTERS_SEARCHED:
                break
    return rows


def _wide_candidates(rows: list[Header]) -> Iterator[Header]:
    usual = sorted(row.filled for row in rows)[len(rows) // 2] if rows else 0
    in_table = False
    for index, row in enumerate(rows):
        # Titles leave most of the table's width empty, or are labelled: "Exported:,today".
        is_title = row.filled <= usual / 2 or row.names[0].endswith(":")
        if row.filled < 2 or (is_title and row.known < 2):
            continue
        below = [len(other.cells) for other in rows[index + 1 :]]
        fits = below.count(len(row.cells)) >= len(below) / 2
        evidence = (row.known > 0) + fits + row.looks_like_names
        # Once rows of a steady width have begun, a cell that says "comment" proves little.
        if evidence == 3 or (not in_table and (evidence == 2 or row.known > 1)):
            yield row
        in_table |= fits


def _best_of(candidates: list[Header]) -> Header | None:
    best = None
    for row in sorted(candidates, key=lambda row: (row.line, -row.known, -row.filled)):
        if best is None or _outranks(row, best):
            best = row
    return best


def _outranks(row: Header, above: Header) -> bool:
    """What first looked like a header gives way only to a row that plainly is one."""
    if not row.looks_like_names:
        return False
    if above.padded and above.known < 2 and not row.padded:
        # "Notes, March" was a title.
        return row.known > 0
    return row.delimiter == above.delimiter and row.known > max(1, above.known)


def _lone_candidate(readings: list[list[Header]]) -> Header | None:
    """The header of a table with one named column."""
    named = [row for rows in readings for row in rows if row.filled == 1 and row.known]
    first = [row for row in readings[0][:1] if _LONE_NAME.fullmatch(",".join(row.names).strip(","))]
    best = min(named or first, key=lambda row: (row.line, -len(row.cells)), default=None)
    return replace(best, delimiter=_NO_DELIMITER) if best and len(best.cells) == 1 else best
