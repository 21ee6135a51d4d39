"""Writes outputs in the format and the shape that their originals came in."""

import gzip
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from adversaries.support.errors import InputError
from spia_eval.datasets.columns import ABSENT, Column
from spia_eval.datasets.texts import source_rows
from spia_eval.documents import TABLE_FORMATS, Nested, Origin
from spia_eval.files import writers
from spia_eval.files.document_files import document_file
from spia_eval.files.fields import quoted

_ONE_DOCUMENT = ("txt", "eml", "srt", "vtt")
_OTHER_NAMES = {"ndjson": "jsonl", "tsv": "csv"}


class OutputRow(NamedTuple):
    id: str
    original: str
    output: str | Nested


def write_like(
    origin: Origin, rows: Iterable[OutputRow], path: Path, name: str, keep: Collection[str] = ()
) -> None:
    """Streams `rows`, which are in the run's order, to `path`: a draft of the file `name`.

    An ending of `name` that is a format overrules the input's. Documents that were files of their
    own go into a folder, unless it ends in .zip. `keep` names more columns of the input to copy.
    """
    ending = Path(name.lower().removesuffix(".gz")).suffix[1:]
    format = _format(origin, _OTHER_NAMES.get(ending, ending))
    if keep and origin.format not in TABLE_FORMATS:
        raise InputError("Text files, mail and subtitles have no other columns to keep.")
    if format == "folder":
        writers.write_folder(_files(origin, rows), path)
        return
    path.touch(0o600)
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(path.open("wb"))
        if name.lower().endswith(".gz"):
            stream = cast("IO[bytes]", stack.enter_context(gzip.GzipFile("", "wb", 6, stream, 0)))
        if format in TABLE_FORMATS:
            delimiter = "\t" if ending == "tsv" else origin.delimiter
            shaped = _shaped(origin, rows, keep, is_flat=format in ("csv", "xlsx"))
            writers.write_table(shaped, stream, format, delimiter)
        elif format == "zip":
            writers.write_archive(_files(origin, rows), stream)
        elif format == "mbox":
            writers.write_mailbox((row.output for row in rows), stream)
        else:
            for number, row in enumerate(rows):
                if number:
                    raise InputError(f"{name} can hold one document. Name a folder or a .zip file.")
                stream.write(document_file(row.output)[1])


def _format(origin: Origin, ending: str) -> str:
    if ending in TABLE_FORMATS:
        return ending
    if origin.format in TABLE_FORMATS:
        if ending in ("zip", "mbox", *_ONE_DOCUMENT[1:]):
            raise InputError(f"A table cannot be written as .{ending}. Write .{origin.format}.")
        return origin.format
    is_mail = origin.format in ("eml", "mbox")
    if ending in ("zip", origin.format) or (is_mail and ending in ("eml", "mbox")):
        return ending
    if ending in ("mbox", *_ONE_DOCUMENT):
        raise InputError(f"The input is .{origin.format}, which cannot be written as .{ending}.")
    return "folder"


def _files(origin: Origin, rows: Iterable[OutputRow]) -> writers.Files:
    for id, _, output in rows:
        if re.search(r"(?:^|[/\\])(?:\.\.(?:[/\\]|$))|^[/\\]|^\w:|\0", id):
            raise InputError(f"The id {quoted(id)} cannot be a file's name. Write .jsonl instead.")
        suffix, content = document_file(output)
        yield (id.removesuffix(suffix) if origin.ids_have_endings else id) + suffix, content


def _shaped(
    origin: Origin, rows: Iterable[OutputRow], keep: Collection[str], *, is_flat: bool
) -> Iterator[dict[str, Any]]:
    sources = source_rows(origin, keep)
    for row in rows:
        values: dict[Column, Any] = {}
        if origin.id_column:
            is_number = origin.has_numeric_ids and re.fullmatch(r"0|-?[1-9][0-9]*", row.id)
            values[origin.id_column] = int(row.id) if is_number else row.id
        values[origin.text_column] = row.output
        if keep:
            values |= _kept(origin, row, sources)
        shaped: dict[str, Any] = {}
        for path, value in values.items():
            holder = shaped
            for key in () if is_flat else path[:-1]:
                holder = holder.setdefault(key, {})
            holder[".".join(path) if is_flat else path[-1]] = value
        yield shaped


def _kept(origin: Origin, row: OutputRow, sources: Iterator[Any]) -> dict[Column, Any]:
    document, kept = next((each for each in sources if each[0].id == row.id), (None, {}))
    if document is None or document.text != row.original:
        raise InputError(f"{origin.path} has changed at the id {quoted(row.id)}. Audit it again.")
    for column in kept:
        is_text = all(a == b for a, b in zip(column, origin.text_column, strict=False))
        if is_text or kept[column] == row.original != row.output:
            name = quoted(".".join(column))
            raise InputError(f"The column {name} holds the originals. Leave it out.")
    return {column: None if value is ABSENT else value for column, value in kept.items()}
