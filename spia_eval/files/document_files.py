"""Files that are documents rather than tables: plain text, mail and subtitles."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from spia_eval.documents import FileFormat
from spia_eval.files.base import Row, Table, Wanted
from spia_eval.files.mail import read_mail, read_mailbox
from spia_eval.files.paths import readable_name, suffix_of
from spia_eval.files.source import Source, read_text
from spia_eval.files.subtitles import read_subtitles

_READERS = {".txt": read_text, ".eml": read_mail, ".srt": read_subtitles, ".vtt": read_subtitles}
SUFFIXES = (*_READERS, ".mbox")
_SUFFIX = re.compile(r"\.\w+(?:\.gz|\.zip)?$", re.IGNORECASE)
# For a pipe, or a file that is named otherwise.
_STARTS = {
    ".vtt": rb"WEBVTT",
    ".srt": rb"\d+\r?\n[\d:,]{12} --> ",
    ".mbox": rb"From \S+ +\w{3} \w{3} +\d+ \d\d:.*\n[\w-]+:",
}


def document_suffix(source: Source) -> str | None:
    """The kind of a file that is mail or subtitles."""
    if source.suffix in SUFFIXES and source.suffix != ".txt":
        return source.suffix
    head = source.head().removeprefix(b"\xef\xbb\xbf")
    return next((suffix for suffix, start in _STARTS.items() if re.match(start, head)), None)


def open_document(source: Source, field: str, suffix: str = ".txt") -> Table:
    """A row for each document in the file, under `field`."""
    id = "" if suffix == ".mbox" else _stem(source.path.name)
    format = cast("FileFormat", suffix[1:])
    return Table(source.name, lambda _: _rows(source, field, suffix, id), format)


def open_documents(source: Source, field: str, names: Sequence[str]) -> Table:
    """The same for these of its files. An id is the file's path, less the ending."""
    # call.srt and call.vtt are two documents.
    keeps_endings = len(set(map(_stem, names))) < len(names)

    def read(_: Wanted) -> Iterator[Row]:
        for name in names:
            id = readable_name(name) if keeps_endings else _stem(name)
            yield from _rows(source.file(name), field, suffix_of(name), id)

    format = cast("FileFormat", suffix_of(names[0])[1:])
    return Table(source.name, read, format, ids_have_endings=keeps_endings)


def _rows(source: Source, field: str, suffix: str, id: str) -> Iterator[Row]:
    if suffix != ".mbox":
        yield Row(0, {"id": id, field: _READERS[suffix](source)}, source.name)
        return
    for number, mail in enumerate(read_mailbox(source), 1):
        yield Row(number, {"id": f"{id}/{number}".lstrip("/"), field: mail}, source.name, "mail")


def _stem(name: str) -> str:
    return _SUFFIX.sub("", readable_name(name))
