"""Rows of named fields, from JSON or CSV, whichever the content turns out to be."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice

from spia_eval.files.fields import quoted
from spia_eval.files.header import find_header
from spia_eval.files.rows import Row, read_rows
from spia_eval.files.source import Source
from spia_eval.files.tables import read_table

# A table's title or a plain text can start with a bracket too: "[Draft] tickets".
_JSON_START = re.compile(r"""[\s\ufeff]*(?:\{\s*(?:["'}]|$)|\[\s*(?:[\[{\]]|$))""")
_JSON_LINE = re.compile(r'^\s*\{\s*"[^"]', re.MULTILINE)
_WRAPPERS = ("data", "rows", "records", "documents", "items", "results", "outputs")


def is_json(source: Source) -> bool:
    with source.open() as stream:
        head = stream.read(1 << 16)
    if not head.strip():
        raise source.error("the file is empty. Check that it was written in full.")
    if _JSON_START.match(head):
        return True
    # JSON Lines with a broken first line: the JSON reader will say so.
    return source.suffix not in (".csv", ".tsv", ".txt") and bool(_JSON_LINE.search(head))


class Records:
    """A file of rows. `columns` and the user's `asked_for` help to find a table's header."""

    def __init__(
        self, source: Source, columns: Collection[str], asked_for: Collection[str] = ()
    ) -> None:
        self._source = source
        self.is_json = is_json(source)
        self.header = None if self.is_json else find_header(source, (*columns, *asked_for))
        self._expected = ", ".join(islice(columns, 2))

    def __iter__(self) -> Iterator[Row]:
        """Rows whose values are dicts."""
        if self.header:
            return read_table(self._source, self.header)
        if self.is_json or self._source.suffix in (".json", ".jsonl", ".ndjson"):
            return map(_object_row, _unwrapped(read_rows(self._source)))
        raise self._source.error(
            "this is neither JSON nor CSV with a header row. If it is CSV, add a first row that "
            f"names the columns, such as: {self._expected}."
        )


def _object_row(row: Row) -> Row:
    if not isinstance(row.value, dict):
        raise row.error(f"expected a JSON object, not {quoted(row.value)}. Give one for each row")
    return row


def _unwrapped(rows: Iterator[Row]) -> Iterator[Row]:
    """Takes the rows out of a lone `{"data": [...]}`."""
    first = list(islice(rows, 2))
    if len(first) == 1 and isinstance(first[0].value, dict) and "text" not in first[0].value:
        for key in _WRAPPERS:
            items = first[0].value.get(key)
            if items and isinstance(items, list) and isinstance(items[0], dict):
                file = first[0].file
                return (Row(0, item, f"{file}, {key}[{n}]") for n, item in enumerate(items))
    return chain(first, rows)
