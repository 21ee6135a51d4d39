"""Rows of cells, from CSV or a worksheet: finds the header below any title, and names the cells."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TextIO

from spia_eval.files import limits
from spia_eval.files.base import Row, Table, Wanted
from spia_eval.files.fields import Cells, ShortCells, plain_name
from spia_eval.files.formulas import unguard
from spia_eval.files.source import Source

# The cells of each row, after the line that it starts on.
Grid = Iterable[tuple[int, list[str]]]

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
# What can follow a table without being a row of it: Ctrl-Z, or the end of a Markdown fence.
_ENDINGS = ("", "\x1a", "```")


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


def open_csv(source: Source, known: Collection[str]) -> Table | None:
    """None unless some row has `known` column names or looks the part, and is not a title."""
    with source.open() as stream:
        declared = _DECLARED_DELIMITER.fullmatch(stream.readline(64))
    readings = [
        _first_rows(_csv_cells(source, delimiter), delimiter, known)[bool(declared) :]
        for delimiter in (declared[1] if declared else _DELIMITERS)
    ]
    if (header := _choose(readings)) is None:
        return None

    def read(_: Wanted) -> Iterator[Row]:
        return named_rows(_csv_cells(source, header.delimiter, header), header, source.name)

    delimiter = header.delimiter if header.filled > 1 else ","
    # A spreadsheet's "Unicode text" has tabs, and a letter seldom does.
    is_clear = header.filled > 1 and header.known >= (1 if delimiter == "\t" else 2)
    return Table(source.name, read, "csv", delimiter, syntax="csv" if is_clear else "unclear")


def _csv_cells(source: Source, delimiter: str, header: Header | None = None) -> Grid:
    """From the header on. While that is being looked for, any quoting is forgiven."""
    # The default limit is 131,072 characters a cell. Ours is on the row.
    csv.field_size_limit(2**31 - 1)
    line = first_line = header.line if header else 1
    length = delimiters = 0

    def lines(stream: TextIO) -> Iterator[str]:
        nonlocal length, delimiters
        for _ in range(first_line - 1):
            stream.readline(limits.MAX_ROW_LENGTH)
        while text := stream.readline(limits.MAX_ROW_LENGTH + 1 - length):
            length += len(text)
            if length > limits.MAX_ROW_VALUES:
                delimiters += text.count(delimiter)
                if length > limits.MAX_ROW_LENGTH or delimiters > limits.MAX_ROW_VALUES:
                    raise source.error(limits.ROW_TOO_LONG, line)
            yield text

    with source.open() as stream:
        padded, strict = bool(header and header.padded), bool(header)
        rows = csv.reader(
            lines(stream), delimiter=delimiter, skipinitialspace=padded, strict=strict
        )
        try:
            for cells in rows:
                yield line, cells
                line = first_line + rows.line_num
                length = delimiters = 0
        except csv.Error as error:
            remedy = "Put double quotes round a text that holds quotes, and double those inside it"
            raise source.error(f"not valid CSV ({error}). {remedy}", line) from None


def find_sheet_header(grid: Grid, known: Collection[str]) -> Header | None:
    """A worksheet's rows end at their last filled cell."""
    rows = _first_rows(grid, "", known)
    width = max((len(row.cells) for row in rows), default=0)
    rows = [replace(row, cells=row.cells + [""] * (width - len(row.cells))) for row in rows]
    header = _choose([rows])
    return header and replace(header, delimiter="")


def _choose(readings: list[list[Header]]) -> Header | None:
    wide = None
    candidates = (row for rows in readings for row in _wide_candidates(rows))
    for row in sorted(candidates, key=lambda row: (row.line, -row.known, -row.filled)):
        if wide is None or _outranks(row, wide):
            wide = row
    lone = _lone_candidate(readings)
    # A lone "Comments" above several columns is their title; above "Hi, Ana" it is the header.
    if wide and not (lone and lone.known and wide.padded and wide.known < 2):
        return wide
    return lone


def _first_rows(grid: Grid, delimiter: str, known: Collection[str]) -> list[Header]:
    wanted = {plain_name(name) for name in known}
    rows: list[Header] = []
    searched = 0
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


def named_rows(grid: Grid, header: Header, file: str, unit: str = "line") -> Iterator[Row]:
    """The rows below the header, as Cells."""
    titles = header.names
    names = list(_column_names(titles))
    empty = 0
    for line, cells in grid:
        if line <= header.line:
            continue
        if len(cells) > len(names) and header.delimiter and "".join(cells[len(names) :]).strip():
            raise Row(line, None, file).error(
                f"the row has {len(cells)} cells, but the header has {len(names)}. Put "
                f"double quotes round a text that holds {header.delimiter!r}"
            )
        joined = "".join(cells)
        if joined.strip() in _ENDINGS or (titles[-1] in joined and _repeats(cells, titles)):
            empty += 1
            if empty > limits.MAX_EMPTY_ROWS:
                raise Row(line, None, file, unit).error(limits.TOO_MANY_EMPTY_ROWS)
            continue
        empty = 0
        if not header.delimiter:
            # A worksheet does not store the empty cells at a row's end.
            cells += [""] * (len(names) - len(cells))
        values = map(unguard, cells) if "'" in joined else cells
        kind = ShortCells if len(cells) < len(names) else Cells
        yield Row(line, kind(zip(names, values, strict=False)), file, unit)


def _repeats(cells: list[str], titles: list[str]) -> bool:
    """Whether this is the header again, where files were joined."""
    return len(cells) > 1 and [cells[0].strip('\ufeff" '), *map(str.strip, cells[1:])] == titles


def _column_names(titles: list[str]) -> Iterator[str]:
    """Repeats stay apart as spellings of one name, and are refused only if that name is read."""
    seen: Counter[str] = Counter()
    for number, title in enumerate(titles, 1):
        name = title or f"column {number}"
        yield name + "_" * seen[name]
        seen[name] += 1
