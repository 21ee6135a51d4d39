"""A Parquet file, or a folder of them, streamed a few rows at a time."""

import json
import re
import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import PurePosixPath
from typing import IO, Any
from urllib.parse import unquote

from adversaries.support.errors import InputError, describe
from spia_eval.files.base import Row, Table
from spia_eval.files.class_labels import Names, class_names, name_classes
from spia_eval.files.fields import list_quoted
from spia_eval.files.parquet_pages import batch_sizes
from spia_eval.files.source import Source, is_about_the_data

_MARK = b"PAR1\x15"
_NAME = re.compile(r"\.(?:parquet|parq|pq)$", re.IGNORECASE)
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_READ_BUFFER = 1 << 20


def import_parquet() -> Any:
    try:
        return import_module("pyarrow.parquet")
    except ImportError:
        raise InputError('Parquet needs pyarrow: pip install "spia-eval[parquet]"') from None


def is_parquet(source: Source) -> bool:
    return source.head().startswith(_MARK[:4] if _NAME.search(source.name) else _MARK)


def parquet_parts(folder: Source, names: Sequence[str]) -> list[str]:
    """Which of a folder's files make up a table. Hive and Athena give them no ending."""
    return [
        name
        for name in names
        if not _is_bookkeeping(name)
        and (
            _NAME.search(name)
            or (not PurePosixPath(name).suffix and is_parquet(Source(folder.path / name)))
        )
    ]


def _is_bookkeeping(name: str) -> bool:
    return any(part.startswith("_") and "=" not in part for part in name.split("/"))


class ParquetTable(Table):
    """`names` are the files of a folder. A folder called `year=2024` gives its rows a column."""

    format = "parquet"

    def __init__(self, source: Source, names: Sequence[str] | None = None) -> None:
        self.name = source.name
        self._parquet = import_parquet()
        if names is None:
            self._parts: list[tuple[Source, dict[str, str | None]]] = [(source, {})]
            return
        if any(name.startswith("_delta_log/") for name in names):
            raise self.error(
                "this is a Delta table, whose files also hold rows that were deleted. "
                "Write it out as plain Parquet"
            )
        parts = sorted(parquet_parts(source, names), key=_in_number_order)
        self._parts = [(Source(source.path / name), _partition(name)) for name in parts]
        others = sorted(set(names) - set(parts))
        if others := [n for n in others if not _is_bookkeeping(n) and not is_about_the_data(n)]:
            self.notes = [f"Only Parquet files were read, not {list_quoted(others)}."]

    def __iter__(self) -> Iterator[Row]:
        return self._rows(None)

    def with_only(self, columns: Collection[str]) -> Iterator[Row]:
        return self._rows(columns)

    def _rows(self, columns: Collection[str] | None) -> Iterator[Row]:
        from pyarrow import ArrowException

        for source, partition in self._parts:
            size = source.size
            # Page headers are read through a stream of their own, which pyarrow does not move.
            with source.open_bytes() as stream, source.open_bytes() as headers:
                try:
                    rows = self._values(stream, headers, columns, size)
                    for number, row in enumerate(rows, 1):
                        yield Row(number, partition | row if partition else row, source.name, "row")
                except (
                    ArrowException,
                    OSError,
                    ValueError,
                    ArithmeticError,
                    struct.error,
                ) as error:
                    raise source.error(
                        f"the Parquet file is damaged ({describe(error)}). Copy or write it again."
                    ) from None

    def _values(
        self, stream: IO[bytes], headers: IO[bytes], columns: Collection[str] | None, size: int
    ) -> Iterator[dict[str, Any]]:
        file = self._parquet.ParquetFile(stream, buffer_size=_READ_BUFFER, pre_buffer=False)
        schema = file.schema_arrow
        if len(set(schema.names)) < len(schema.names):
            raise ValueError("two columns have one name")
        names = [name for name in schema.names if columns is None or name in columns]
        if not names:
            names = schema.names
        leaves = [n for n, path in enumerate(file.reader.column_paths) if path[0] in names]
        classes = _class_names(schema.metadata or {})
        index_name, index = _counted_index(schema.metadata or {}, file.metadata.num_rows)
        for group, count in enumerate(batch_sizes(headers, file.metadata, leaves, size)):
            for batch in file.reader.iter_batches(count, [group], leaves, use_threads=False):
                for row in arrow_rows(batch):
                    if index_name:
                        row.setdefault(index_name, next(index, None))
                    yield name_classes(row, classes) if classes else row


def arrow_rows(batch: Any) -> Iterator[dict[str, Any]]:
    names = batch.schema.names
    cells = zip(*map(_python_values, batch.columns), strict=True)
    return (dict(zip(names, values, strict=True)) for values in cells)


def _python_values(column: Any) -> list[Any]:
    """A column that nobody reads must not stop the rest for a value that Python cannot hold."""
    from pyarrow import types

    try:
        values = column.to_pylist(maps_as_pydicts="strict")
    except KeyError:
        # A map that repeats a key.
        values = column.to_pylist()
    except (OverflowError, ValueError):
        if not types.is_temporal(column.type):
            raise
        values = column.cast("string").to_pylist()
    return list(values)


def _counted_index(metadata: dict[bytes, bytes], rows: int) -> tuple[str | None, Iterator[int]]:
    """Of an index such as 11, 12, 13, pandas stores only the name and the ends."""
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        (index,) = json.loads(metadata[b"pandas"])["index_columns"]
        numbers = range(index["start"], index["stop"], index["step"])
        if index["name"] and len(numbers) == rows:
            return str(index["name"]), iter(numbers)
    return None, iter(())


def _class_names(metadata: dict[bytes, bytes]) -> Names:
    with suppress(KeyError, TypeError, ValueError):
        return class_names(json.loads(metadata[b"huggingface"])["info"]["features"])
    return {}


def _partition(name: str) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in name.split("/")[:-1])
    return {
        unquote(key): None if value == _NO_PARTITION else unquote(value)
        for key, equals, value in pairs
        if equals
    }


def _in_number_order(name: str) -> list[str]:
    """part.2 comes before part.10."""
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)]
