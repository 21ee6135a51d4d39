"""Rows of named fields, from JSON or CSV, whichever the content turns out to be."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any

from spia_eval.files.base import Row, Table
from spia_eval.files.delimited import BrokenCsv, read_cells
from spia_eval.files.fields import quoted
from spia_eval.files.grid import named_rows
from spia_eval.files.header import Header, find_header
from spia_eval.files.rows import ValueTooLarge, read_rows, read_wrapped
from spia_eval.files.source import Source

# A table's title or a plain text can start with a bracket too: "[Draft] tickets".
_JSON_START = re.compile(r"""[\s\ufeff]*(?:\{\s*(?:["'}]|$)|\[\s*(?:[\[{\]]|$))""")
_JSON_LINE = re.compile(r'^\s*\{\s*"[^"]', re.MULTILINE)
_WRAPPERS = ("data", "rows", "records", "documents", "items", "results", "outputs", "tasks")


def is_json(source: Source) -> bool:
    with source.open() as stream:
        head = stream.read(1 << 16)
    if not head.strip():
        raise source.error("the file is empty. Check that it was written in full.")
    if _JSON_START.match(head):
        return True
    # JSON Lines with a broken first line: the JSON reader will say so.
    return source.suffix not in (".csv", ".tsv", ".txt") and bool(_JSON_LINE.search(head))


class Records(Table):
    """A file of rows. `columns` and the user's `asked_for` help to find a table's header."""

    def __init__(
        self, source: Source, columns: Collection[str], asked_for: Collection[str] = ()
    ) -> None:
        self._source = source
        self.name = source.name
        self.is_json = is_json(source)
        self.header = None if self.is_json else find_header(source, (*columns, *asked_for))
        if self.header:
            self.format = "csv"
            self.delimiter = self.header.delimiter if self.header.filled > 1 else ","
        elif source.suffix == ".json":
            self.format = "json"
        self._expected = ", ".join(islice(columns, 2))

    def __iter__(self) -> Iterator[Row]:
        if self.header:
            return self._csv_rows(self.header)
        if self.is_json or self._source.suffix in (".json", ".jsonl", ".ndjson"):
            return map(_object_row, _unwrapped(self._source))
        raise self._source.error(
            "this is neither JSON nor CSV with a header row. If it is CSV, add a first row that "
            f"names the columns, such as: {self._expected}."
        )

    def _csv_rows(self, header: Header) -> Iterator[Row]:
        grid = read_cells(
            self._source,
            header.delimiter,
            first_line=header.line,
            padded=header.padded,
            strict=True,
        )
        try:
            yield from named_rows(grid, header, self.name)
        except BrokenCsv as error:
            raise self._source.error(
                f"not valid CSV ({error}). Put double quotes round a text that holds quotes, "
                "and double those inside it.",
                error.line,
            ) from None


def fields_of_list(value: object) -> dict[str, Any] | None:
    """The row that a bare conversation stands for, or spaCy's `(text, {"entities": ...})`."""
    match value:
        case [str(text), dict(fields)]:
            return {**fields, "text": text}
        case [dict(), *_]:
            return {"text": value}
    return None


def _object_row(row: Row) -> Row:
    if isinstance(row.value, dict):
        return row
    if fields_of_list(row.value) is None:
        raise row.error(f"expected a JSON object, not {quoted(row.value)}. Give one for each row")
    return row.converted(fields_of_list)


def _unwrapped(source: Source) -> Iterator[Row]:
    """Takes the rows out of a lone object that holds them all."""
    rows = read_rows(source)
    try:
        first = list(islice(rows, 1))
    except ValueTooLarge:
        with source.open() as stream:
            if not stream.read(1 << 16).lstrip().startswith("{"):
                raise
        return read_wrapped(source, _WRAPPERS)
    first += islice(rows, 1)
    if len(first) == 1 and isinstance(first[0].value, dict) and (items := _items(first[0].value)):
        return (Row(number, item, source.name, "item") for number, item in enumerate(items, 1))
    if first and all(isinstance(row.value, str) for row in first):
        return (row.converted(_text_fields) for row in chain(first, rows))
    return chain(first, rows)


def _text_fields(text: object) -> dict[str, Any]:
    if text is not None and not isinstance(text, str):
        raise ValueError(f"expected a text, as in the first row, not {quoted(text)}")
    return {"text": text}


def _items(whole: dict[str, Any]) -> list[Any] | None:
    match whole:
        # pandas, with `orient="split"`.
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [
                dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row
                for row in rows
            ]
        # The NER Annotator for spaCy.
        case {"classes": list(), "annotations": list(pairs)}:
            return [pair for pair in pairs if pair]
    columns = list(whole.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        # pandas, by default: {"text": {"0": ..., "1": ...}}.
        index = list(columns[0]) if columns else []
        if index and all(key.isdecimal() for key in index):
            return [{name: column[key] for name, column in whole.items()} for key in index]
        # With `orient="index"`.
        if index and all(key.isdecimal() for key in whole):
            return columns
    for key in () if "text" in whole else _WRAPPERS:
        items = whole.get(key)
        if items and isinstance(items, list) and isinstance(items[0], dict):
            return items
    return None
