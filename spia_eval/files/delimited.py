"""Streams the rows of CSV as spreadsheets and people save it."""

import csv
from collections.abc import Iterator
from typing import TextIO

from spia_eval.files.limits import MAX_ROW_LENGTH, MAX_ROW_VALUES, ROW_TOO_LONG
from spia_eval.files.source import Source

# The cells of a row, after the line that it starts on.
NumberedCells = tuple[int, list[str]]


class BrokenCsv(Exception):
    def __init__(self, cause: object, line: int) -> None:
        super().__init__(cause)
        self.line = line


def read_cells(
    source: Source, delimiter: str, *, first_line: int = 1, padded: bool = False, strict: bool
) -> Iterator[NumberedCells]:
    """`padded` says that a space follows each delimiter. Raises BrokenCsv."""
    # The default limit is 131,072 characters a cell. Ours is on the row.
    csv.field_size_limit(2**31 - 1)
    line = first_line
    length = delimiters = 0

    def lines(stream: TextIO) -> Iterator[str]:
        nonlocal length, delimiters
        for _ in range(first_line - 1):
            stream.readline(MAX_ROW_LENGTH)
        while text := stream.readline(MAX_ROW_LENGTH + 1 - length):
            length += len(text)
            if length > MAX_ROW_VALUES:
                delimiters += text.count(delimiter)
                if length > MAX_ROW_LENGTH or delimiters > MAX_ROW_VALUES:
                    raise source.error(f"{ROW_TOO_LONG}.", line)
            yield text

    with source.open() as stream:
        reader = csv.reader(
            lines(stream), delimiter=delimiter, skipinitialspace=padded, strict=strict
        )
        try:
            for cells in reader:
                yield line, cells
                line = first_line + reader.line_num
                length = delimiters = 0
        except csv.Error as error:
            raise BrokenCsv(error, line) from None
