"""A table's columns, those inside other columns included: `data.text`, `messages.content`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from spia_eval.files.fields import Cells, as_id, find_field, parsed_cell, plain_name
from spia_eval.files.nested import leaves_of

_DEEPEST = 6
# Enough of a cell to tell sentences from codes.
_GLIMPSE = 500
_MOST_COLUMNS = 10_000
# Shorter than this is a count or a flag.
_SHORTEST_CONTENT = 2


class _Absent:
    """A field that a row does not have, unlike one that is null."""


ABSENT = _Absent()


@dataclass(frozen=True)
class Column:
    path: tuple[str, ...]

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def of(self, row: Mapping[str, Any]) -> Any:
        """The value, or ABSENT. Texts that lie in the items of a list come joined, a line each."""
        key = find_field(row, self.path[0])
        if key is None:
            return ABSENT
        value = row[key]
        return value if type(value) is str and len(self.path) == 1 else _at(value, self.path[1:])

    def skips_content(self, row: Mapping[str, Any]) -> bool:
        """Whether it leads through a list whose items hold more than what it takes from them."""
        if len(self.path) == 1:
            return False
        for depth in range(1, len(self.path)):
            if isinstance(items := _opened(Column(self.path[:depth]).of(row)), list):
                inner = list(map(plain_name, self.path[depth:]))
                return any(
                    list(map(plain_name, leaf.path[: len(inner)])) != inner
                    and len(leaf.text) >= _SHORTEST_CONTENT
                    for leaf in leaves_of(items)
                )
        return False

    def id_in(self, row: Mapping[str, Any]) -> str | None:
        value = self.of(row)
        return None if value is ABSENT else as_id(value, from_table=isinstance(row, Cells))


def _at(value: Any, path: tuple[str, ...]) -> Any:
    value = _opened(value) if path else value
    if path and isinstance(value, list):
        found = [_at(item, path) for item in value]
        texts = [item for item in found if item is not None and item is not ABSENT]
        if found and all(item is ABSENT for item in found):
            return ABSENT
        return "\n".join(texts) if all(isinstance(text, str) for text in texts) else texts
    if not path or value is None:
        return _decoded(value) if isinstance(value, bytes) else value
    key = find_field(value, path[0]) if isinstance(value, dict) else None
    return ABSENT if key is None else _at(value[key], path[1:])


def _opened(value: Any) -> Any:
    """A table holds a nested value as JSON in a cell."""
    if not isinstance(value, str):
        return value
    return parsed_cell(value) if value.startswith(("{", "[{")) else value or None


def _decoded(value: bytes) -> str | bytes:
    """Some writers of Parquet do not mark their strings as such."""
    try:
        return value.decode()
    except UnicodeError:
        return value


class ColumnSamples:
    """The columns of a table's first rows, with the start of each text in them."""

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self.columns: dict[str, Column] = {}
        self.cells: dict[str, list[str]] = {}
        # For those that lie inside a list, the column that holds the list.
        self.lists: dict[str, str] = {}
        for row in rows:
            texts: dict[str, str] = {}
            for path, value, list_name in _fields(row, (), None):
                name = ".".join(path)
                if name not in self.columns and len(self.columns) < _MOST_COLUMNS:
                    self.columns[name], self.cells[name] = Column(path), []
                if list_name:
                    self.lists[name] = list_name
                if isinstance(value, str) and value.strip() and name in self.columns:
                    texts[name] = f"{texts.get(name, '')} {value[:_GLIMPSE]}"[:_GLIMPSE]
            for name, text in texts.items():
                self.cells[name].append(text)


def _fields(
    value: Any, path: tuple[str, ...], list_name: str | None
) -> Iterator[tuple[tuple[str, ...], Any, str | None]]:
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
        yield path, _decoded(value) if isinstance(value, bytes) else value, list_name
