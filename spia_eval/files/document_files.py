"""Files that are documents rather than tables: plain text, mail and subtitles."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, cast

from spia_eval.documents import FileFormat
from spia_eval.files.base import Row, Table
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


class DocumentFiles(Table):
    """A row for each document, under `field`. Its id is its file's path, less the ending.

    `names` are files of `source`. Without them, `source` itself is a file of the kind `suffix`.
    """

    def __init__(
        self, source: Source, field: str, names: Sequence[str] = (), suffix: str = ".txt"
    ) -> None:
        self.name = source.name
        self._source, self._field, self._names = source, field, names
        self._suffix = suffix_of(names[0]) if names else suffix
        self.format = cast("FileFormat", self._suffix[1:])

    def __iter__(self) -> Iterator[Row]:
        if not self._names:
            stem = "" if self._suffix == ".mbox" else _stem(self._source.path.name)
            yield from self._rows(self._source, self._suffix, stem)
        # call.srt and call.vtt are two documents.
        keeps_endings = len(set(map(_stem, self._names))) < len(self._names)
        for name in self._names:
            id = readable_name(name) if keeps_endings else _stem(name)
            yield from self._rows(self._source.file(name), suffix_of(name), id)

    def _rows(self, source: Source, suffix: str, id: str) -> Iterator[Row]:
        if suffix != ".mbox":
            yield Row(0, {"id": id, self._field: _READERS[suffix](source)}, source.name)
            return
        for number, mail in enumerate(read_mailbox(source), 1):
            fields: dict[str, Any] = {"id": f"{id}/{number}".lstrip("/"), self._field: mail}
            yield Row(number, fields, source.name, "mail")


def _stem(name: str) -> str:
    return _SUFFIX.sub("", readable_name(name))
