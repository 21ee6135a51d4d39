"""A Parquet file, streamed a few rows at a time."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import import_module
from typing import IO, Any

from adversaries.support.errors import InputError, describe
from spia_eval.files.base import Row, Table
from spia_eval.files.class_labels import Names, class_names, name_classes
from spia_eval.files.limits import MAX_ROW_LENGTH, ROW_TOO_LONG, TooLarge
from spia_eval.files.parquet_sizes import batch_sizes
from spia_eval.files.source import Source

_MARK = b"PAR1\x15"
PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
_READ_BUFFER = 1 << 20


def import_parquet() -> Any:
    try:
        return import_module("pyarrow.parquet")
    except ImportError:
        raise InputError('Parquet needs pyarrow: in the clone, pip install ".[parquet]"') from None


def is_parquet(source: Source) -> bool:
    return source.head().startswith(_MARK[:4] if source.suffix in PARQUET_SUFFIXES else _MARK)


class ParquetTable(Table):
    format = "parquet"

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self._source = source
        self._parquet = import_parquet()

    def __iter__(self) -> Iterator[Row]:
        return self._rows(None)

    def with_only(self, columns: Collection[str]) -> Iterator[Row]:
        return self._rows(columns)

    def _rows(self, columns: Collection[str] | None) -> Iterator[Row]:
        from pyarrow import ArrowException

        source = self._source
        # Sizes are looked up through a stream of their own, which reading does not move.
        with source.open_bytes() as stream, source.open_bytes() as second:
            try:
                for number, row in enumerate(self._values(stream, second, columns), 1):
                    yield Row(number, row, source.name, "row")
            except MemoryError:
                raise
            except (ArrowException, OSError, ValueError, ArithmeticError) as error:
                raise source.error(
                    f"the Parquet file is damaged ({describe(error)}). Copy or write it again."
                ) from None

    def _values(
        self, stream: IO[bytes], second: IO[bytes], columns: Collection[str] | None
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
        coded = self._parquet.ParquetFile(
            second,
            metadata=file.metadata,
            read_dictionary=leaves,
            buffer_size=_READ_BUFFER,
            pre_buffer=False,
        )
        for group, count in enumerate(batch_sizes(coded, leaves, self._source.size)):
            for batch in file.reader.iter_batches(count, [group], leaves, use_threads=False):
                if batch.nbytes > 4 * MAX_ROW_LENGTH:
                    raise TooLarge(ROW_TOO_LONG)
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
    try:
        return list(column.to_pylist(maps_as_pydicts="strict"))
    except (KeyError, OverflowError, ValueError):
        return list(map(_python_value, column))


def _python_value(scalar: Any) -> Any:
    """A map that repeats a key is a list of pairs, and a time that is out of range a number."""
    from pyarrow import types

    try:
        return scalar.as_py()
    except (OverflowError, ValueError):
        if types.is_struct(scalar.type):
            return {key: _python_value(item) for key, item in scalar.items()}
        if types.is_nested(scalar.type):
            return list(map(_python_value, scalar.values))
        if types.is_temporal(scalar.type):
            return scalar.value
        raise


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
