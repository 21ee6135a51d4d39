"""Plain text: one file, or a folder with a file for each document."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from adversaries.support.errors import first_few
from spia_eval.files.rows import Row
from spia_eval.files.source import PathLike, Source, as_source, is_clutter

log = logging.getLogger(__name__)

_TEXT_SUFFIX = re.compile(r"\.txt(\.gz)?$", re.IGNORECASE)


def read_text(path: PathLike | Source) -> str:
    """The whole text, in any encoding or packing, with its line ends as they are."""
    with as_source(path).open() as stream:
        return stream.read()


class TextFolder:
    """The .txt files in and under a folder. A file's id is its path there, less the ending."""

    def __init__(self, folder: Source, field: str) -> None:
        self._folder = folder
        self._field = field
        names = sorted(self._walk())
        self._names = [name for name in names if _TEXT_SUFFIX.search(name)]
        self.ignored = [name for name in names if not _TEXT_SUFFIX.search(name)]
        self._told_encoding = False
        if not self._names:
            others = f", only {first_few(map(repr, self.ignored))}" if self.ignored else ""
            raise folder.error(f"the folder has no .txt files{others}. Name a file instead.")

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
            # Under a locale that is not UTF-8, Python hands over a name's bytes as escapes.
            readable = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
            yield Row(0, {"id": _TEXT_SUFFIX.sub("", readable), self._field: text}, source.name)

    def _walk(self) -> Iterator[str]:
        def refuse(error: OSError) -> None:
            raise self._folder.error(f"{error.filename} cannot be read ({error.strerror}).")

        seen = set()
        for parent, folders, files in os.walk(self._folder.path, onerror=refuse, followlinks=True):
            real = Path(parent).resolve()
            if real in seen:
                folders.clear()
                continue
            seen.add(real)
            inside = PurePosixPath(Path(parent).relative_to(self._folder.path).as_posix())
            folders[:] = sorted(name for name in folders if not is_clutter(inside / name))
            yield from (str(inside / name) for name in files if not is_clutter(inside / name))
