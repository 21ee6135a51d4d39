"""Files that hold people's text: readable by their owner alone, and never half-written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from adversaries.support.errors import InputError


def private_folder(path: Path) -> Path:
    """Creates the folder for its owner alone. One that already holds files keeps its mode."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077 and not any(path.iterdir()):
        # Someone else's folder, such as a mounted volume, still gets private files.
        with suppress(PermissionError):
            path.chmod(0o700)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` only once it is complete."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/stdout is written to, never renamed over.
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            yield stream
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    try:
        # A lone surrogate is written as its escape, which JSON reads back unchanged.
        with os.fdopen(
            handle, "w", encoding="utf-8", errors="backslashreplace", newline=""
        ) as file:
            yield file
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
