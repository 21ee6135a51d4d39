"""Tells from a Parquet file's metadata how many rows can be read at once, if any.

pyarrow allocates whatever the file asks for, and has no limit to set.
"""

from collections.abc import Iterator
from typing import Any

from spia_eval.files.limits import (
    MAX_ROW_LENGTH,
    MAX_ROW_VALUES,
    MEGABYTE,
    ROW_TOO_LONG,
    TooLarge,
    check_rows,
    check_unpacked,
)

_BATCH_BYTES = 32 * MEGABYTE
_BATCH_ROWS = 2048
# Where each string may repeat all of the one before it, the metadata says nothing of their size.
_BATCH_ROWS_WITH_PREFIXES = 16
_BYTES_A_VALUE = 16


def batch_sizes(file: Any, leaves: list[int], size: int) -> Iterator[int]:
    """One for each row group. `file` reads every column as a dictionary. Raises TooLarge."""
    footer = file.metadata
    rows = unpacked = 0
    for number in range(footer.num_row_groups):
        group = footer.row_group(number)
        rows += group.num_rows
        check_rows(max(rows, footer.num_rows), size)
        count, a_row = _BATCH_ROWS, 1
        for leaf in leaves:
            column = group.column(leaf)
            stored = column.total_uncompressed_size
            # The totals do not tell one huge text from many short ones, but how they pack does.
            check_unpacked(stored, column.total_compressed_size, free=220 * MEGABYTE, ratio=100)
            values = -(-column.num_values // max(1, group.num_rows))
            if values > MAX_ROW_VALUES:
                raise TooLarge(ROW_TOO_LONG)
            longest, mean = _dictionary_sizes(file, number, leaf)
            a_row += (max(longest, stored // max(1, column.num_values)) + _BYTES_A_VALUE) * values
            unpacked += stored + column.num_values * (mean + _BYTES_A_VALUE)
            if (mean + _BYTES_A_VALUE) * values > 4 * MAX_ROW_LENGTH:
                raise TooLarge(ROW_TOO_LONG)
            if "DELTA_BYTE_ARRAY" in column.encodings:
                count = _BATCH_ROWS_WITH_PREFIXES
        # Parquet stores a repeated text once, so honest files pack far better than with gzip.
        check_unpacked(unpacked, size, free=2000 * MEGABYTE, ratio=1000)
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
