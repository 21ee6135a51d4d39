"""A row that knows its place, and a table that can be read any number of times."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.documents import FileFormat


def place(file: str, line: int = 0, unit: str = "line") -> str:
    """How messages point into a file."""
    return f"{file}, {unit} {line}" if line else file


# Not frozen, which would double the cost of making one.
@dataclass(slots=True)
class Row:
    # From 1; 0 where the row is a whole file.
    line: int
    value: Any
    file: str = ""
    # What `line` counts.
    unit: str = "line"

    @property
    def place(self) -> str:
        return place(self.file, self.line, self.unit)

    def error(self, cause: object) -> InputError:
        """`cause` is a sentence or two, with the remedy."""
        return _error(self.place, cause)

    def converted(self, convert: Callable[[Any], Any]) -> "Row":
        """The same place with another value. A ValueError is worded as this row's fault."""
        try:
            return Row(self.line, convert(self.value), self.file, self.unit)
        except ValueError as error:
            raise self.error(error) from None


class Table(ABC):
    """Rows whose values are dicts, always in the same order."""

    # As the user gave it, for messages.
    name: str
    # What a reader of the results should know, such as which parts were not read.
    notes: Sequence[str] = ()
    # What to write its rows as.
    format: FileFormat = "jsonl"
    delimiter = ","
    # It comes from an iterator, which may be slow or endless.
    is_lazy = False

    @abstractmethod
    def __iter__(self) -> Iterator[Row]: ...

    def with_only(self, columns: Collection[str]) -> Iterator[Row]:
        """The same rows, which may lack the other columns if that makes them cheaper."""
        return iter(self)

    def error(self, cause: object) -> InputError:
        return _error(self.name, cause)

    def no_rows(self) -> InputError:
        return self.error("there are no rows. Check that it was written in full")


class WithColumn(Table):
    """Another table's rows, with one more value each."""

    def __init__(self, table: Table, column: str, value_for: Callable[[Row], object]) -> None:
        self.name, self.notes, self.format = table.name, table.notes, table.format
        self.delimiter, self.is_lazy = table.delimiter, table.is_lazy
        self._table, self._column, self._value_for = table, column, value_for

    def __iter__(self) -> Iterator[Row]:
        for row in self._table:
            row.value[self._column] = self._value_for(row)
            yield row


def _error(where: str, cause: object) -> InputError:
    words = str(cause)
    return InputError(f"{where}: {words.rstrip('.')}{'' if words.endswith('?') else '.'}")
