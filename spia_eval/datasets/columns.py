"""A table's columns, those inside other columns included: `data.text`, `messages.content`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from spia_eval.files.fields import Cells, as_id, find_field, parsed_cell

_DEEPEST = 6
# Enough of a cell to tell sentences from codes.
_GLIMPSE = 500
_MOST_COLUMNS = 10_000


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
        """The value, or ABSENT. The texts of a list come joined, a line each."""
        key = find_field(row, self.path[0])
        if key is None:
            return ABSENT
        value = row[key]
        return value if type(value) is str and len(self.path) == 1 else _at(value, self.path[1:])

    def id_in(self, row: Mapping[str, Any]) -> str | None:
        value = self.of(row)
        return None if value is ABSENT else as_id(value, from_table=isinstance(row, Cells))


def _at(value: Any, path: tuple[str, ...]) -> Any:
    value = _opened(value) if path else value
    if isinstance(value, list):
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


class Survey:
    """The columns of a table's first rows, with the start of each text in them."""

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self.columns: dict[str, Column] = {}
        self.cells: dict[str, list[str]] = {}
        # Those that lie inside a list.
        self.repeated: set[str] = set()
        for row in rows:
            texts: dict[str, str] = {}
            for path, value, in_list in _fields(row, (), in_list=False):
                name = ".".join(path)
                if name not in self.columns and len(self.columns) < _MOST_COLUMNS:
                    self.columns[name], self.cells[name] = Column(path), []
                if in_list:
                    self.repeated.add(name)
                if isinstance(value, str) and value.strip() and name in self.columns:
                    texts[name] = f"{texts.get(name, '')} {value[:_GLIMPSE]}"[:_GLIMPSE]
            for name, text in texts.items():
                self.cells[name].append(text)


def _fields(
    value: Any, path: tuple[str, ...], *, in_list: bool
) -> Iterator[tuple[tuple[str, ...], Any, bool]]:
    opened = _opened(value)
    if isinstance(opened, Mapping) and opened and len(path) < _DEEPEST:
        if isinstance(value, str):
            # It can still be named as a text.
            yield path, None, in_list
        for key, item in opened.items():
            yield from _fields(item, (*path, str(key)), in_list=in_list)
    elif isinstance(opened, list) and opened and not isinstance(opened[0], list):
        if isinstance(value, str):
            yield path, None, in_list
        for item in opened[:20]:
            yield from _fields(item, path, in_list=True)
    elif path:
        yield path, _decoded(value) if isinstance(value, bytes) else value, in_list
