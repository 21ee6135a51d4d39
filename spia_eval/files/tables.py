"""Streams the rows of CSV as spreadsheets and people save it."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from spia_eval.files.fields import Cells
from spia_eval.files.formulas import unguard
from spia_eval.files.header import Header
from spia_eval.files.rows import Row
from spia_eval.files.source import Source

# What can follow a table without being a row of it: Ctrl-Z, or the end of a Markdown fence.
_ENDINGS = ("", "\x1a", "```")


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
    if all(cell.strip() in _ENDINGS for cell in cells):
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
