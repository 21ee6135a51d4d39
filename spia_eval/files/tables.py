"""Opens any table by what it holds: CSV, JSON, Parquet, Excel, or data that is in Python."""

import os
from collections.abc import Collection, Iterable
from typing import Any, Protocol

from spia_eval.files.base import Table
from spia_eval.files.frames import InMemory
from spia_eval.files.parquet import ParquetTable, is_parquet, parquet_parts
from spia_eval.files.records import Records
from spia_eval.files.source import WORKBOOK_PART, PathLike, Source
from spia_eval.files.text import files_under
from spia_eval.files.workbook import Worksheet


class _Frame(Protocol):
    @property
    def columns(self) -> Any: ...


# A path, or a frame, a Hugging Face dataset, or rows or strings.
Data = PathLike | Iterable[Any] | _Frame


def source_of(data: Data | Source, member: str | None = None) -> Source | None:
    """None for data that is not in a file."""
    if isinstance(data, str | os.PathLike):
        return Source(data, member)
    return data if isinstance(data, Source) else None


def open_table(
    data: Data | Source, columns: Collection[str] = (), asked_for: Collection[str] = ()
) -> Table:
    """The usual `columns`, and those that the user `asked_for`, help to find a header."""
    source = source_of(data)
    if source is None:
        return InMemory(data)
    known = (*columns, *asked_for)
    if source.names_a_sheet:
        book, _, sheet = source.name.rpartition("#")
        return Worksheet(Source(book), known, sheet)
    if source.is_folder:
        names = files_under(source)
        if not parquet_parts(source, names):
            raise source.error("this is a folder, and not one of Parquet files. Name a file in it.")
        return ParquetTable(source, names)
    if WORKBOOK_PART in source.members():
        return Worksheet(source, known)
    return ParquetTable(source) if is_parquet(source) else Records(source, columns, asked_for)
