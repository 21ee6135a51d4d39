"""A Parquet file, streamed a few rows at a time."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from adversaries.support.errors import InputError, describe
from spia_eval.files import limits
from spia_eval.files.base import Row, Table, Wanted
from spia_eval.files.source import Source

_MARK = b"PAR1\x15"
PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
_READ_BUFFER = 1 << 20
_BATCH_BYTES = 32 * limits.MEGABYTE
_BATCH_ROWS = 2048
# Where each string may repeat all of the one before it, the metadata says nothing of their size.
_BATCH_ROWS_WITH_PREFIXES = 16
_BYTES_A_VALUE = 16


def import_parquet() -> Any:
    try:
        return import_module("pyarrow.parquet")
    except ImportError:
        raise InputError('Parquet needs pyarrow: in the clone, pip install ".[parquet]"') from None


def is_parquet(source: Source) -> bool:
    return source.head().startswith(_MARK[:4] if source.suffix in PARQUET_SUFFIXES else _MARK)


def open_parquet(source: Source) -> Table:
    reader = partial(import_parquet().ParquetFile, buffer_size=_READ_BUFFER, pre_buffer=False)

    def read(wanted: Wanted) -> Iterator[Row]:
        from pyarrow import ArrowException

        # Sizes are looked up through a stream of their own, which reading does not move.
        with source.open_bytes() as stream, source.open_bytes() as second:
            try:
                file = reader(stream)
                leaves = _leaves(file, wanted)
                coded = reader(second, metadata=file.metadata, read_dictionary=leaves)
                rows = _rows(file, leaves, _batch_sizes(coded, leaves, source.size))
                for number, row in enumerate(rows, 1):
                    yield Row(number, row, source.name, "row")
            except MemoryError:
                raise
            except (ArrowException, OSError, ValueError, ArithmeticError) as error:
                raise source.error(
                    f"the Parquet file is damaged ({describe(error)}). Copy or write it again"
                ) from None

    return Table(source.name, read, "parquet")


def _leaves(file: Any, wanted: Wanted) -> list[int]:
    """The stored columns that make up those that are wanted."""
    every = file.schema_arrow.names
    if len(set(every)) < len(every):
        raise ValueError("two columns have one name")
    names = [name for name in every if name in (wanted or ())] or every
    return [n for n, path in enumerate(file.reader.column_paths) if path[0] in names]


def _rows(file: Any, leaves: list[int], batch_sizes: Iterator[int]) -> Iterator[dict[str, Any]]:
    metadata, classes, index = file.schema_arrow.metadata or {}, {}, {}
    with suppress(KeyError, TypeError, ValueError):
        classes = class_names(json.loads(metadata[b"huggingface"])["info"]["features"])
    # Of an index such as 11, 12, 13, pandas stores only the name and the ends.
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        (stored,) = json.loads(metadata[b"pandas"])["index_columns"]
        numbers = range(stored["start"], stored["stop"], stored["step"])
        if stored["name"] and len(numbers) == file.metadata.num_rows:
            index[str(stored["name"])] = iter(numbers)
    for group, count in enumerate(batch_sizes):
        for batch in file.reader.iter_batches(count, [group], leaves, use_threads=False):
            if batch.nbytes > 4 * limits.MAX_ROW_LENGTH:
                raise limits.TooLarge(limits.ROW_TOO_LONG)
            for row in arrow_rows(batch):
                for name, counter in index.items():
                    row.setdefault(name, next(counter, None))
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


def class_names(features: object) -> dict[str, list[str]]:
    """By column. Hugging Face stores a tag as a number, and its name in the JSON `features`."""
    found = {}
    for column, feature in features.items() if isinstance(features, Mapping) else ():
        while isinstance(feature, list) or (isinstance(feature, dict) and "feature" in feature):
            feature = next(iter(feature), None) if isinstance(feature, list) else feature["feature"]
        if isinstance(feature, dict) and isinstance(feature.get("names"), list):
            found[column] = feature["names"]
    return found


def name_classes(row: dict[str, Any], names: dict[str, list[str]]) -> dict[str, Any]:
    for column in names.keys() & row.keys():
        row[column] = _named(row[column], names[column])
    return row


def _named(value: object, names: list[str]) -> object:
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    return names[value] if isinstance(value, int) and 0 <= value < len(names) else value


def _batch_sizes(file: Any, leaves: list[int], size: int) -> Iterator[int]:
    """How many rows of each group to read at once: pyarrow allocates whatever a file asks for.

    `file` reads every column as a dictionary. Raises TooLarge.
    """
    footer = file.metadata
    rows = unpacked = 0
    for number in range(footer.num_row_groups):
        group = footer.row_group(number)
        rows += group.num_rows
        limits.check_rows(max(rows, footer.num_rows), size)
        count, a_row = _BATCH_ROWS, 1
        for leaf in leaves:
            column = group.column(leaf)
            stored, packed = column.total_uncompressed_size, column.total_compressed_size
            # The totals do not tell one huge text from many short ones, but how they pack does.
            limits.check_unpacked(stored, packed, free=220 * limits.MEGABYTE, ratio=100)
            values = -(-column.num_values // max(1, group.num_rows))
            if values > limits.MAX_ROW_VALUES:
                raise limits.TooLarge(limits.ROW_TOO_LONG)
            longest, mean = _dictionary_sizes(file, number, leaf)
            a_row += (max(longest, stored // max(1, column.num_values)) + _BYTES_A_VALUE) * values
            unpacked += stored + column.num_values * (mean + _BYTES_A_VALUE)
            if (mean + _BYTES_A_VALUE) * values > 4 * limits.MAX_ROW_LENGTH:
                raise limits.TooLarge(limits.ROW_TOO_LONG)
            if "DELTA_BYTE_ARRAY" in column.encodings:
                count = _BATCH_ROWS_WITH_PREFIXES
        # Parquet stores a repeated text once, so honest files pack far better than with gzip.
        limits.check_unpacked(unpacked, size, free=2000 * limits.MEGABYTE, ratio=1000)
        yield max(1, min(count, _BATCH_BYTES // a_row))


def _dictionary_sizes(file: Any, group: int, leaf: int) -> tuple[int, int]:
    """The longest and the mean of the strings that a column stores once and may repeat."""
    from pyarrow import compute, types

    column = file.metadata.row_group(group).column(leaf)
    if column.physical_type != "BYTE_ARRAY" or "DICTIONARY" not in str(column.encodings):
        return 0, 0
    for batch in file.reader.iter_batches(1, [group], [leaf], use_threads=False):
        array = batch.column(0)
        while types.is_nested(array.type):
            array = array.field(0) if types.is_struct(array.type) else array.values
        if not types.is_dictionary(array.type):
            break
        if len(array.dictionary):
            lengths = compute.binary_length(array.dictionary)
            return compute.max(lengths).as_py(), int(compute.mean(lengths).as_py())
    return 0, 0
