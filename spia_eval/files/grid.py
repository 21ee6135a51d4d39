"""Names the cells below a header, whether they come from CSV or from a worksheet."""

from collections import Counter
from collections.abc import Iterable, Iterator

from spia_eval.files.base import Row
from spia_eval.files.delimited import NumberedCells
from spia_eval.files.fields import Cells, ShortCells
from spia_eval.files.formulas import unguard
from spia_eval.files.header import Header
from spia_eval.files.limits import MAX_EMPTY_ROWS, TOO_MANY_EMPTY_ROWS

# What can follow a table without being a row of it: Ctrl-Z, or the end of a Markdown fence.
_ENDINGS = ("", "\x1a", "```")


def named_rows(
    grid: Iterable[NumberedCells], header: Header, file: str, unit: str = "line"
) -> Iterator[Row]:
    """The rows below the header, as Cells."""
    titles = header.names
    names = _column_names(titles)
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
            if empty > MAX_EMPTY_ROWS:
                raise Row(line, None, file, unit).error(TOO_MANY_EMPTY_ROWS)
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


def _column_names(titles: list[str]) -> list[str]:
    names = [name or f"column {number}" for number, name in enumerate(titles, 1)]
    # Repeats stay apart as spellings of one name, and are refused only if that name is read.
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        names[index] += "_" * seen[name]
        seen[name] += 1
    return names
