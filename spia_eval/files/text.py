"""Plain text: one file, or a folder with a file for each document."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from adversaries.support.errors import first_few
from spia_eval.files.base import Row, Table
from spia_eval.files.fields import list_quoted
from spia_eval.files.limits import MAX_ROW_LENGTH
from spia_eval.files.source import PathLike, Source, as_source, is_clutter

log = logging.getLogger(__name__)

_TEXT_SUFFIX = re.compile(r"\.txt(\.gz)?$", re.IGNORECASE)


def read_text(path: PathLike | Source) -> str:
    """The whole text, in any encoding or packing, with its line ends as they are."""
    source = as_source(path)
    with source.open() as stream:
        text = stream.read(MAX_ROW_LENGTH + 1)
    if len(text) > MAX_ROW_LENGTH:
        raise source.error(
            f"the file is too large for one text: the limit is {MAX_ROW_LENGTH:,} characters. "
            "Split it."
        )
    return text


def is_text_file(name: str) -> bool:
    return bool(_TEXT_SUFFIX.search(name))


def readable_name(name: str) -> str:
    """Under a locale that is not UTF-8, Python hands over a name's bytes as escapes."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


class TextFolder(Table):
    """The .txt files among a folder's `names`. An id is a file's path there, less the ending."""

    format = "txt"

    def __init__(self, folder: Source, names: Sequence[str], field: str) -> None:
        self._folder = folder
        self.name = folder.name
        self._field = field
        self._names = list(filter(is_text_file, names))
        ignored = [name for name in names if not is_text_file(name)]
        self._told_encoding = False
        if not self._names:
            others = f", only {first_few(map(repr, ignored))}" if ignored else ""
            raise self.error(f"the folder has no .txt files{others}. Name a file instead")
        if ignored:
            self.notes = [f"Only .txt files were checked, not {list_quoted(ignored)}."]

    def __iter__(self) -> Iterator[Row]:
        """A row for each file, with its id under `id` and its text under `field`."""
        for name in self._names:
            source = Source(self._folder.path / name, quiet=True)
            text = read_text(source)
            if source.is_windows_1252 and not self._told_encoding:
                self._told_encoding = True
                log.warning(
                    "Files that are not UTF-8, such as %s, are read as Windows-1252.", source.name
                )
            id = _TEXT_SUFFIX.sub("", readable_name(name))
            yield Row(0, {"id": id, self._field: text}, source.name)


def files_under(folder: Source) -> list[str]:
    """The paths inside a folder and its subfolders, sorted, without what systems leave there."""

    def refuse(error: OSError) -> None:
        raise folder.error(f"{error.filename} cannot be read ({error.strerror}).")

    seen = set()
    names: list[str] = []
    for parent, folders, files in os.walk(folder.path, onerror=refuse, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        inside = PurePosixPath(Path(parent).relative_to(folder.path).as_posix())
        folders[:] = sorted(name for name in folders if not is_clutter(inside / name))
        names += (str(inside / name) for name in files if not is_clutter(inside / name))
    return sorted(names)
