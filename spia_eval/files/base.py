"""A row that knows its place, and a table that can be read any number of times."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from adversaries.support.errors import InputError
from spia_eval.documents import FileFormat

T = TypeVar("T")
# Those that will be looked at, or None for all. A reader leaves out the others if that is cheaper.
Wanted = Collection[str] | None
NO_ROWS = "there are no rows. Check that it was written in full"


def input_error(place: str, cause: object) -> InputError:
    """`cause` is a sentence or two, with the remedy."""
    words = str(cause)
    return InputError(f"{place}: {words.rstrip('.')}{'' if words.endswith('?') else '.'}")


# Not frozen, which would double the cost of making one.
@dataclass(slots=True)
class Row:
    # From 1; 0 where the row is a whole file.
    line: int
    value: Any
    file: str = ""
    # What `line` counts.
    unit: str = "line"

    def packed(self) -> tuple[int, Any, str, str]:
        """Its fields, which pickle several times as fast as it does."""
        return self.line, self.value, self.file, self.unit

    @property
    def place(self) -> str:
        return f"{self.file}, {self.unit} {self.line}" if self.line else self.file

    def error(self, cause: object) -> InputError:
        return input_error(self.place, cause)

    def read(self, convert: Callable[..., T], *more: Any) -> T:
        """What `convert` makes of the value. A ValueError is worded as this row's fault."""
        try:
            return convert(self.value, *more)
        except ValueError as error:
            raise self.error(error) from None

    def converted(self, convert: Callable[[Any], Any]) -> "Row":
        return Row(self.line, self.read(convert), self.file, self.unit)


@dataclass(frozen=True)
class Table:
    """Rows whose values are dicts, always in the same order."""

    # As the user gave it, for messages.
    name: str
    read: Callable[[Wanted], Iterator[Row]]
    # What to write its rows as.
    format: FileFormat = "jsonl"
    delimiter: str = ","
    # What a reader of the results should know, such as which parts were not read.
    notes: Sequence[str] = ()
    # It comes from an iterator, which may be slow or endless.
    is_lazy: bool = False
    # Of a lone text file. Without a convincing header, it may be no table at all.
    syntax: Literal["json", "csv", "unclear"] | None = None
    # Of documents that are files: whether each id is the whole of its file's name.
    ids_have_endings: bool = False

    def __iter__(self) -> Iterator[Row]:
        return self.read(None)

    def with_column(self, name: str, value_for: Callable[[Row], object]) -> "Table":
        """A row that has a value of its own there keeps it."""

        def read(wanted: Wanted) -> Iterator[Row]:
            for row in self.read(wanted):
                row.value.setdefault(name, value_for(row))
                yield row

        return replace(self, read=read, syntax=None)

    def error(self, cause: object) -> InputError:
        return input_error(self.name, cause)

    def no_rows(self) -> InputError:
        return self.error(NO_ROWS)
