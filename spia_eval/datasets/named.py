"""A dataset that is known by its name: what it is, and how to get its files and rows."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.datasets.downloads import DATA_VARIABLE, MIRROR_VARIABLE, RemoteFile, Unavailable
from spia_eval.files.rows import Row, read_rows
from spia_eval.files.source import PathLike, Source

SAMPLES = Path(__file__).with_name("samples")


def rows_of_only_file(paths: Sequence[Path]) -> Iterable[Row]:
    (path,) = paths
    return read_rows(path)


@dataclass(frozen=True)
class NamedDataset:
    description: str
    licence: str
    # A Path is a file that ships with the package.
    files: tuple[RemoteFile | Path, ...]
    # From the paths of `files`, the rows in any shape that a user's own file may have.
    rows: Callable[[Sequence[Path]], Iterable[Row]] = rows_of_only_file
    # What a reader of the results should know about the data.
    notes: tuple[str, ...] = ()

    def is_at_hand(self) -> bool:
        """Whether it opens without a download."""
        return all(isinstance(file, Path) or file.is_at_hand() for file in self.files)

    def fetch(self) -> list[Path]:
        """The paths of its files, checked, and downloaded first if need be."""
        try:
            return [file if isinstance(file, Path) else file.fetch() for file in self.files]
        except Unavailable as error:
            raise Unavailable(error.cause, how_to_supply(self.files)) from None


def find_name(name_or_path: PathLike, names: Collection[str], kind: str) -> str | None:
    """Which of the names was meant, or None for a path. A misspelt name is an InputError."""
    if not isinstance(name_or_path, str):
        return None
    exists = bool(name_or_path) and os.access(Source(name_or_path).path, os.F_OK)
    name = name_or_path if exists else name_or_path.strip().lower()
    if name in names:
        return name
    if not exists and not any(mark in name for mark in "./\\"):
        raise InputError(f"{unknown_name(kind, name, names)} Or give the path of a file.")
    return None


def how_to_supply(files: Iterable[RemoteFile | Path]) -> str:
    missing = [file for file in files if isinstance(file, RemoteFile) and not file.is_at_hand()]
    data = os.environ.get(DATA_VARIABLE)
    folder = f"{data} ({DATA_VARIABLE})" if data else f"a folder and set {DATA_VARIABLE} to it"
    return (
        f"To supply the data, save these files under {folder}, or set {MIRROR_VARIABLE} to the "
        "URL of such a folder:"
        + "".join(f"\n  {file.folder}/{file.name} from {file.url}" for file in missing)
        + _other_files(missing)
    )


def _other_files(missing: Sequence[RemoteFile]) -> str:
    """A part of a benchmark never runs under the benchmark's name, but its path will do."""
    others = {str(path): None for file in missing for path in file.neighbours()}
    if not others:
        return ""
    return (
        f"\nTo use another file, such as a part of the set, give its path: {first_few(others, 8)}"
    )
