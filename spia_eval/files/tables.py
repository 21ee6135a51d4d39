"""CSV as spreadsheets and people save it: finds the delimiter and the header, then streams."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from spia_eval.files.fields import Cells, plain_name
from spia_eval.files.formulas import unguard
from spia_eval.files.rows import Row
from spia_eval.files.source import Source

_DELIMITERS = ",;\t|"
# For a table of one column, in whose cells a comma or a semicolon is only text.
_NO_DELIMITER = "\uffff"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_ROWS_SEARCHED = 60
_LONGEST_NAME = 200
_NAME_LIKE = re.compile(r"(?=.*[^\W\d])\s*\S+(?: +\S+){0,4}(?<![.!])\s*")


@dataclass(frozen=True)
class Header:
    line: int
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
        """Whether it was typed with a space after each delimiter."""
        return len(self.cells) > 1 and all(cell.startswith(" ") for cell in self.cells[1:])


def find_header(source: Source, known: Collection[str]) -> Header | None:
    """The row that has the most of the `known` column names, or else one that looks the part."""
    # The default limit is 131,072 characters a cell.
    csv.field_size_limit(2**31 - 1)
    plain = {plain_name(name) for name in known}
    with source.open() as stream:
        declared = _DECLARED_DELIMITER.fullmatch(stream.readline(64))
    delimiters = declared[1] if declared and declared[1] not in '"\r' else _DELIMITERS
    candidates = [
        header
        for delimiter in delimiters
        for header in _candidates(_first_rows(source, delimiter), delimiter, plain)
    ]
    best = max(candidates, key=lambda h: (h.known, h.filled, -h.line), default=None)
    if best is None or len(best.cells) > 1:
        return best
    # A lone "Comments" above a table of several columns is its title.
    below = [header for header in candidates if header.line > best.line and header.filled > 1]
    table = next((header for header in below if not header.padded), None)
    return table or Header(best.line, _NO_DELIMITER, best.cells, best.known)


def read_table(source: Source, header: Header) -> Iterator[Row]:
    """The rows below the header, as Cells. A row that ends early lacks its last columns."""
    names = _column_names(header)
    with source.open() as stream:
        reader = csv.reader(
            islice(stream, header.line - 1, None),
            delimiter=header.delimiter,
            skipinitialspace=header.padded,
            strict=True,
        )
        line = header.line
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells[len(names) :]):
                    raise source.error(
                        f"the row has {len(cells)} cells, but the header has {len(names)}. Put "
                        f"double quotes round a text that holds {header.delimiter!r}.",
                        line,
                    )
                if line > header.line and not _is_filler(cells, header):
                    yield Row(
                        line, Cells(zip(names, map(unguard, cells), strict=False)), source.name
                    )
                line = header.line + reader.line_num
        except csv.Error as error:
            raise source.error(
                f"not valid CSV ({error}). Put double quotes round a text that holds quotes, "
                "and double those inside it.",
                line,
            ) from None


def _is_filler(cells: list[str], header: Header) -> bool:
    """An empty row, or the header again where files were joined."""
    if not any(cell.strip().strip("\x1a") for cell in cells):
        return True
    first = cells[0].strip('\ufeff" ')
    return len(cells) > 1 and [first, *map(str.strip, cells[1:])] == header.names


def _column_names(header: Header) -> list[str]:
    names = [name or f"column {number}" for number, name in enumerate(header.names, 1)]
    # Repeats stay apart as spellings of one name, and are refused only if that name is read.
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        names[index] += "_" * seen[name]
        seen[name] += 1
    return names


def _first_rows(source: Source, delimiter: str) -> list[tuple[int, list[str]]]:
    rows = []
    with source.open() as stream, suppress(csv.Error):
        reader = csv.reader(stream, delimiter=delimiter)
        line = 1
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append((line, cells))
            if len(rows) == _ROWS_SEARCHED:
                break
            line = reader.line_num + 1
    return rows


def _candidates(
    rows: list[tuple[int, list[str]]], delimiter: str, known: set[str]
) -> Iterator[Header]:
    """The first row with known names, and the first that merely looks like a header."""
    widest = max((len(_without_trailing_blanks(cells)) for _, cells in rows), default=0)
    looked = False
    for index, (line, cells) in enumerate(rows):
        names = {plain_name(cell.strip(' "')) for cell in cells if len(cell) <= _LONGEST_NAME}
        header = Header(line, delimiter, cells, len(names & known))
        # Title rows and "Exported:,today" leave most of the table's width empty.
        spans_table = header.filled > max(1, widest / 2) or header.filled == widest == 1
        if header.known and (not looked or header.known > 1):
            yield header
            looked |= spans_table and header.filled > 1
        elif spans_table and header.filled > 1 and not looked:
            below = [len(cells) for _, cells in rows[index + 1 :]]
            if below.count(len(cells)) > len(below) / 2:
                looked = True
                if all(_NAME_LIKE.fullmatch(name) for name in header.names if name):
                    yield header


def _without_trailing_blanks(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
