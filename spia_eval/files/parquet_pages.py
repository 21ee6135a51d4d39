"""Tells from a Parquet file's page headers how many rows can be read at once, if any.

pyarrow allocates whatever a page asks for, and has no limit to set. The footer gives only
the totals of a column, which do not tell a million short texts from one of a gigabyte.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from spia_eval.files.limits import (
    MAX_ROW_LENGTH,
    MAX_ROW_VALUES,
    MEGABYTE,
    ROW_TOO_LONG,
    TooLarge,
    check_rows,
    check_unpacked,
)

# DuckDB writes pages of up to 100 MB.
_PAGES_AT_ONCE = 220 * MEGABYTE
_BATCH_BYTES = 32 * MEGABYTE
_BATCH_ROWS = 2048
_BYTES_A_VALUE = 16
_DICTIONARY_PAGE = 2
_DELTA_STRINGS = 7


@dataclass(frozen=True)
class _Page:
    is_dictionary: bool
    size: int
    values: int
    # Whether each string may repeat all of the one before it.
    has_prefixes: bool
    start: int
    packed: int


@dataclass(frozen=True)
class _Cost:
    """Of one column in one row group, in bytes."""

    held: int
    a_row: int
    unpacked: int


def batch_sizes(stream: IO[bytes], footer: Any, columns: list[int], size: int) -> Iterator[int]:
    """One for each row group. Raises TooLarge, or ValueError if the headers are damaged."""
    rows = unpacked = 0
    for group in map(footer.row_group, range(footer.num_row_groups)):
        rows += group.num_rows
        check_rows(max(rows, footer.num_rows), size)
        costs = [_cost(stream, group.column(index), group.num_rows) for index in columns]
        count = _rows_at_once(costs)
        unpacked += sum(cost.unpacked for cost in costs)
        # Parquet stores a repeated text once, so honest files pack far better than with gzip.
        check_unpacked(unpacked, size, free=2000 * MEGABYTE, ratio=1000)
        yield count


def _rows_at_once(costs: list[_Cost]) -> int:
    if (held := sum(cost.held for cost in costs)) > _PAGES_AT_ONCE:
        raise TooLarge(
            f"it is too large: its pages unpack to {held / MEGABYTE:,.0f} MB at once, and the "
            f"limit is {_PAGES_AT_ONCE // MEGABYTE} MB. Split its longest texts, or write it with "
            "smaller row groups"
        )
    a_row = sum(cost.a_row for cost in costs)
    if a_row > 4 * MAX_ROW_LENGTH:
        raise TooLarge(ROW_TOO_LONG)
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(1, a_row)))


def _cost(stream: IO[bytes], column: Any, rows: int) -> _Cost:
    pages = list(_pages(stream, column))
    dictionary = next((page for page in pages if page.is_dictionary), None)
    data = [page for page in pages if not page.is_dictionary]
    held = max((page.size for page in data), default=0) + 2 * (dictionary.size if dictionary else 0)
    values = sum(page.values for page in data)
    fullest = max((page.values for page in data), default=0)
    if values > rows and (values > rows * MAX_ROW_VALUES or fullest - rows > 4 * MAX_ROW_VALUES):
        raise TooLarge(ROW_TOO_LONG)
    longest = max(
        (p.size if p.has_prefixes else p.size // max(1, p.values) for p in data), default=0
    )
    unpacked = sum(page.size for page in data) + values * _BYTES_A_VALUE
    if dictionary and held <= _PAGES_AT_ONCE:
        longest = max(longest, _longest_entry(stream, dictionary, column))
        unpacked += values * (dictionary.size // max(1, dictionary.values))
    return _Cost(held, (longest + _BYTES_A_VALUE) * -(-values // max(1, rows)), unpacked)


def _longest_entry(stream: IO[bytes], dictionary: _Page, column: Any) -> int:
    import pyarrow

    if column.physical_type != "BYTE_ARRAY":
        return dictionary.size // max(1, dictionary.values)
    stream.seek(dictionary.start)
    data = stream.read(dictionary.packed)
    if column.compression != "UNCOMPRESSED":
        codec = "lz4_raw" if column.compression == "LZ4" else column.compression
        try:
            data = pyarrow.decompress(data, dictionary.size, codec, asbytes=True)
        except (pyarrow.ArrowException, OSError, ValueError):
            return dictionary.size // max(1, dictionary.values)
    longest = position = 0
    for _ in range(dictionary.values):
        (length,) = struct.unpack_from("<I", data, position)
        longest = max(longest, length)
        position += 4 + length
    return longest


def _pages(stream: IO[bytes], column: Any) -> Iterator[_Page]:
    starts = (column.data_page_offset, column.dictionary_page_offset)
    position = min((start for start in starts if start), default=0)
    end = position + column.total_compressed_size if column.num_values else 0
    while position < end:
        stream.seek(position)
        # The numbers are those of PageHeader's fields in parquet.thrift.
        match _struct(stream):
            case {1: int(kind), 2: int(size), 3: int(packed)} as header if packed >= 0:
                details = header.get(5) or header.get(7) or header.get(8) or {}
                if not isinstance(details, dict) or not isinstance(details.get(1, 0), int):
                    raise ValueError("a page's header cannot be read")
                encoding = details.get(4 if 8 in header else 2)
                page = _Page(
                    kind == _DICTIONARY_PAGE,
                    size,
                    details.get(1, 0),
                    encoding == _DELTA_STRINGS,
                    stream.tell(),
                    packed,
                )
            case _:
                raise ValueError("a page has no header")
        yield page
        position = page.start + page.packed


def _struct(stream: IO[bytes]) -> dict[int, Any]:
    """In Thrift's compact protocol, of which page headers use only these types."""
    fields: dict[int, Any] = {}
    number = 0
    while mark := _byte(stream):
        number = number + (mark >> 4) if mark >> 4 else _signed(stream)
        kind = mark & 15
        if kind in (4, 5, 6):
            fields[number] = _signed(stream)
        elif kind == 8:
            stream.seek(_unsigned(stream), 1)
        elif kind == 12:
            fields[number] = _struct(stream)
        elif kind not in (1, 2):
            raise ValueError("a page's header cannot be read")
    return fields


def _byte(stream: IO[bytes]) -> int:
    if not (byte := stream.read(1)):
        raise ValueError("it ends inside a page")
    return byte[0]


def _unsigned(stream: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = _byte(stream)
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number


def _signed(stream: IO[bytes]) -> int:
    number = _unsigned(stream)
    return (number >> 1) ^ -(number & 1)
