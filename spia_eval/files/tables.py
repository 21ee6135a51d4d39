"""Opens any table by what it holds: CSV, JSON, Parquet, Excel, shards, or data in Python."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any, Protocol
from urllib.parse import unquote

from spia_eval.files.base import Row, Table
from spia_eval.files.fields import list_quoted
from spia_eval.files.frames import InMemory
from spia_eval.files.parquet import PARQUET_SUFFIXES, ParquetTable, is_parquet
from spia_eval.files.paths import is_about_the_data, suffix_of
from spia_eval.files.records import Records
from spia_eval.files.source import PathLike, Source
from spia_eval.files.workbook import Worksheet

_SHARD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", *PARQUET_SUFFIXES)
# What Spark and its kin leave beside their shards.
_BOOKKEEPING = re.compile(r"(?:^|/)_(?:SUCCESS$|temporary/|\w*metadata\b|started_|committed_)")
_PART = re.compile(r"(?:^|/)part-[\w-]+$")
_EMPTY = (b"", b"\n", b"\r\n")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class _Frame(Protocol):
    @property
    def columns(self) -> Any: ...


# A path, or a frame, a Hugging Face dataset, or rows or strings.
Data = PathLike | Iterable[Any] | _Frame


def source_of(
    data: Data | Source, member: str | None = None, encoding: str | None = None
) -> Source | None:
    """None for data that is not in a file."""
    if isinstance(data, str | os.PathLike):
        return Source(data, member, encoding=encoding)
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
    if holds_several(source):
        return Shards(source, partial(open_table, columns=columns, asked_for=asked_for))
    if source.is_workbook:
        return Worksheet(source, known)
    return ParquetTable(source) if is_parquet(source) else Records(source, columns, asked_for)


def holds_several(source: Source) -> bool:
    """An archive of one file is read as that file, whatever it is called."""
    if source.files is None:
        return False
    return not source.is_archive or sum(not is_about_the_data(n) for n in source.files) > 1


def shard_names(source: Source) -> list[str]:
    """Which of its files make up a table. Hive and Athena give Parquet files no ending."""
    names = [name for name in source.files or () if not _BOOKKEEPING.search(name)]
    parquet = [
        name
        for name in names
        if suffix_of(name) in PARQUET_SUFFIXES
        or (not PurePosixPath(name).suffix and is_parquet(source.file(name)))
    ]
    # Beside Parquet or JSON Lines, a .json file describes the data.
    tables = [name for name in names if suffix_of(name) in _SHARD_SUFFIXES or _PART.search(name)]
    return parquet or [name for name in tables if suffix_of(name) != ".json"] or tables


def unread_files_note(source: Source, read: Collection[str]) -> list[str]:
    others = set(source.files or ()).difference(read)
    named = sorted(n for n in others if not _BOOKKEEPING.search(n) and not is_about_the_data(n))
    return [f"{len(named):,} other file(s) were not read: {list_quoted(named)}."] if named else []


class Shards(Table):
    """The tables in a folder, a glob or an archive. A folder called `year=2024` gives a column."""

    def __init__(self, source: Source, open_shard: Callable[[Source], Table]) -> None:
        self.name = source.name
        every: Sequence[str] = source.files or ()
        if any("_delta_log" in name.split("/") for name in every):
            raise self.error(
                "this is a Delta table, whose files also hold rows that were deleted. "
                "Write it out as plain Parquet"
            )
        names = shard_names(source)
        if not names:
            others = f", only {list_quoted(every)}" if every else ""
            raise self.error(f"it holds no files that can be read{others}. Name a file instead")
        files = ((source.file(name), _partition(name)) for name in names)
        # A worker that had no rows to write leaves an empty file.
        self._shards = [
            (open_shard(file), part) for file, part in files if file.head() not in _EMPTY
        ]
        if not self._shards:
            raise self.no_rows()
        self.format, self.delimiter = self._shards[0][0].format, self._shards[0][0].delimiter
        notes = (note for table, _ in self._shards for note in table.notes)
        self.notes = [*dict.fromkeys(notes), *unread_files_note(source, names)]

    def __iter__(self) -> Iterator[Row]:
        return self._rows(iter)

    def with_only(self, columns: Collection[str]) -> Iterator[Row]:
        return self._rows(lambda table: table.with_only(columns))

    def _rows(self, read: Callable[[Table], Iterator[Row]]) -> Iterator[Row]:
        for table, partition in self._shards:
            for row in read(table):
                row.value.update(item for item in partition.items() if item[0] not in row.value)
                yield row


def _partition(name: str) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in name.split("/")[:-1])
    return {
        unquote(key): None if value == _NO_PARTITION else unquote(value)
        for key, equals, value in pairs
        if equals
    }
