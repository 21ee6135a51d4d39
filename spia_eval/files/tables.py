"""Opens any table by what it holds: CSV, JSON, Parquet, Excel, shards, or data in Python."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, Final, Protocol
from urllib.parse import unquote

from spia_eval.files.base import NO_ROWS, Row, Table, Wanted
from spia_eval.files.fields import list_quoted
from spia_eval.files.frames import open_in_memory
from spia_eval.files.grid import open_csv
from spia_eval.files.parquet import PARQUET_SUFFIXES, is_parquet, open_parquet
from spia_eval.files.paths import is_about_the_data, suffix_of
from spia_eval.files.rows import is_json, read_objects
from spia_eval.files.source import PathLike, Source
from spia_eval.files.workbook import open_worksheet

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SHARD_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", *PARQUET_SUFFIXES)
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
        return open_in_memory(data)
    known = (*columns, *asked_for)
    if source.names_a_sheet:
        book, _, sheet = source.name.rpartition("#")
        return open_worksheet(Source(book), known, sheet)
    if source.holds_several:
        return _open_shards(source, known)
    if source.is_workbook:
        return open_worksheet(source, known)
    if is_parquet(source):
        return open_parquet(source)
    has_json = is_json(source)
    if not has_json and (table := open_csv(source, known)):
        return table

    def read(_: Wanted) -> Iterator[Row]:
        if has_json or source.suffix in _JSON_SUFFIXES:
            return read_objects(source)
        raise source.error(
            "this is neither JSON nor CSV with a header row. If it is CSV, add a first row that "
            f"names the columns, such as: {', '.join(known[:2])}"
        )

    syntax: Final = "json" if has_json else "unclear"
    return Table(source.name, read, "json" if source.suffix == ".json" else "jsonl", syntax=syntax)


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


def _open_shards(source: Source, known: Collection[str]) -> Table:
    """The tables in a folder, a glob or an archive. A folder called `year=2024` gives a column."""
    every = source.files or []
    if any("_delta_log" in name.split("/") for name in every):
        raise source.error(
            "this is a Delta table, whose files also hold rows that were deleted. "
            "Write it out as plain Parquet"
        )
    if not (names := shard_names(source)):
        others = f", only {list_quoted(every)}" if every else ""
        raise source.error(f"it holds no files that can be read{others}. Name a file instead")
    # A worker that had no rows to write leaves an empty file.
    files = {name: file for name in names if (file := source.file(name)).head() not in _EMPTY}
    shards = [(open_table(file, known), _partition(name)) for name, file in files.items()]
    if not shards:
        raise source.error(NO_ROWS)

    def read(wanted: Wanted) -> Iterator[Row]:
        for table, partition in shards:
            for row in table.read(wanted):
                row.value.update(item for item in partition.items() if item[0] not in row.value)
                yield row

    notes = [*dict.fromkeys(note for table, _ in shards for note in table.notes)]
    notes += unread_files_note(source, names)
    return replace(shards[0][0], name=source.name, read=read, notes=notes, syntax=None)


def _partition(name: str) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in name.split("/")[:-1])
    return {
        unquote(key): None if value == _NO_PARTITION else unquote(value)
        for key, equals, value in pairs
        if equals
    }
