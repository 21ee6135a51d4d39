"""A table's columns, those inside other columns included: `data.text`, `messages.content`."""

import difflib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from spia_eval.files.base import Table
from spia_eval.files.fields import (
    Cells,
    as_id,
    find_field,
    list_quoted,
    parsed_cell,
    plain_name,
    quoted,
)
from spia_eval.files.nested import leaves_of

# The keys that lead to it.
Column = tuple[str, ...]
# For a field that a row does not have, unlike one that is null.
ABSENT = object()

_ROWS_SAMPLED = 200
_DEEPEST = 6
# Enough of a cell to tell sentences from codes.
_GLIMPSE = 500
_MOST_COLUMNS = 10_000
# Shorter than this is a count or a flag.
_SHORTEST_CONTENT = 2


def value_at(row: Mapping[str, Any], column: Column) -> Any:
    """The value, or ABSENT. Texts that lie in the items of a list come joined, a line each."""
    if (key := find_field(row, column[0])) is None:
        return ABSENT
    value = row[key]
    return value if type(value) is str and len(column) == 1 else _at(value, column[1:])


def id_at(row: Mapping[str, Any], column: Column) -> str | None:
    value = value_at(row, column)
    return None if value is ABSENT else as_id(value, from_table=isinstance(row, Cells))


def skips_content(row: Mapping[str, Any], column: Column) -> bool:
    """Whether it leads through a list whose items hold more than what it takes from them."""
    for depth in range(1, len(column)):
        if isinstance(items := _opened(value_at(row, column[:depth])), list):
            inner = list(map(plain_name, column[depth:]))
            return any(
                list(map(plain_name, leaf.path[: len(inner)])) != inner
                and len(leaf.text) >= _SHORTEST_CONTENT
                for leaf in leaves_of(items)
            )
    return False


def _at(value: Any, path: Column) -> Any:
    value = _opened(value) if path else value
    if path and isinstance(value, list):
        found = [_at(item, path) for item in value]
        texts = [item for item in found if item is not None and item is not ABSENT]
        if found and all(item is ABSENT for item in found):
            return ABSENT
        return "\n".join(texts) if all(isinstance(text, str) for text in texts) else texts
    if not path or value is None:
        return _decoded(value)
    key = find_field(value, path[0]) if isinstance(value, dict) else None
    return ABSENT if key is None else _at(value[key], path[1:])


def _opened(value: Any) -> Any:
    """A table holds a nested value as JSON in a cell."""
    if not isinstance(value, str):
        return value
    return parsed_cell(value) if value.startswith(("{", "[{")) else value or None


def _decoded(value: Any) -> Any:
    """Some writers of Parquet do not mark their strings as such."""
    try:
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeError:
        return value


class ColumnSamples:
    """The columns of a table's first rows, with the start of each text in them."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns: dict[str, Column] = {}
        self.cells: dict[str, list[str]] = {}
        # For those that lie inside a list, the column that holds the list.
        self.lists: dict[str, str] = {}
        for row in islice(table, _ROWS_SAMPLED):
            texts: dict[str, str] = {}
            for path, value, list_name in _fields(row.value, ()):
                name = ".".join(path)
                if name not in self.columns and len(self.columns) < _MOST_COLUMNS:
                    self.columns[name], self.cells[name] = path, []
                if list_name:
                    self.lists[name] = list_name
                if isinstance(value, str) and value.strip() and name in self.columns:
                    texts[name] = f"{texts.get(name, '')} {value[:_GLIMPSE]}"[:_GLIMPSE]
            for name, text in texts.items():
                self.cells[name].append(text)

    def named(self, name: str, option: str) -> str:
        """The file's own spelling of a column that the user named."""
        spellings = [column for column in self.columns if plain_name(column) == plain_name(name)]
        if name in spellings and f"{name}_" not in spellings:
            return name
        if len(spellings) == 1:
            return spellings[0]
        if spellings:
            raise self.table.error(f"several columns are called {quoted(name)}. Rename all but one")
        nearest = difflib.get_close_matches(name, self.columns, n=1)
        guess = f" Did you mean {quoted(nearest[0])}?" if nearest else ""
        remedy = f"Give {option} one of {list_quoted(self.columns, 20)}"
        raise self.table.error(f"there is no column {quoted(name)}.{guess} {remedy}")


def _fields(value: Any, path: Column, list_name: str = "") -> Iterator[tuple[Column, Any, str]]:
    opened = _opened(value)
    if isinstance(opened, Mapping) and opened and len(path) < _DEEPEST:
        if path:
            yield path, None, list_name
        for key, item in opened.items():
            yield from _fields(item, (*path, str(key)), list_name)
    elif isinstance(opened, list) and opened:
        for item in opened[:20]:
            yield from _fields(item, path, list_name or ".".join(path))
    elif path:
        yield path, _decoded(value), list_name
