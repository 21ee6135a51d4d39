"""Benchmark files: found under SPIA_EVAL_DATA, or downloaded once into the cache, and checked."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from adversaries.support.cache import cache_folder, cache_root
from adversaries.support.download import DownloadError, checksum, download
from adversaries.support.errors import InputError, first_few
from adversaries.support.private_files import private_folder, replacing
from spia_eval.files.source import Source, read_text

log = logging.getLogger(__name__)

DATA_VARIABLE = "SPIA_EVAL_DATA"
MIRROR_VARIABLE = "SPIA_EVAL_MIRROR"
# Seconds. Short, so that a first run without a connection soon turns to the bundled sample.
PATIENCE = 8.0
_CACHE_NAME = "datasets"


class Unavailable(InputError):
    """A file is not at hand and cannot be downloaded."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause


@dataclass(frozen=True)
class RemoteFile:
    """A file at a pinned address. SPIA_EVAL_DATA and a mirror hold it as `<folder>/<name>`."""

    folder: str
    url: str
    # Where the publisher gives none, the file is pinned as it was first downloaded.
    sha256: str | None = None
    # Said before a download, such as the terms of the licence.
    notice: str = ""
    # For a file without a checksum: raises InputError or ValueError if the content is wrong.
    check: Callable[[Path], object] | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(self.url).name

    def is_at_hand(self) -> bool:
        return any(map(self._is_genuine, self._supplied())) or self._is_cached()

    def fetch(self) -> Path:
        """A checked copy, downloaded if there is none."""
        wrong = None
        for path in self._supplied():
            if self._is_genuine(path):
                return path
            wrong = f"{path} is not the published file: its SHA-256 differs."
        try:
            if not self._is_cached():
                self._download()
        except Unavailable:
            if wrong is None:
                raise
            raise InputError(
                f"{wrong} A fresh copy could not be downloaded. Replace it with {self.url}, "
                "or to use a changed file, give its path as the dataset."
            ) from None
        if wrong:
            log.warning("%s A downloaded copy is used instead.", wrong)
        return self._cached

    @property
    def _cached(self) -> Path:
        return cache_root() / _CACHE_NAME / self.folder / self.name

    @property
    def _first_checksum(self) -> Path:
        return self._cached.with_name(f"{self.name}.sha256")

    def _supplied(self) -> Iterator[Path]:
        if data := os.environ.get(DATA_VARIABLE):
            root = Source(data).path
            # Users also point at the folder of files itself, or at a clone's own data folder.
            upstream = PurePosixPath(self.url).parent.name
            for folder in dict.fromkeys((self.folder, "", upstream, f"{self.folder}/{upstream}")):
                if os.access(root / folder / self.name, os.F_OK):
                    yield root / folder / self.name

    def _is_genuine(self, path: Path) -> bool:
        if self.sha256 in (None, checksum(path)):
            return True
        # Git on Windows changes line ends, and editors add a byte-order mark.
        with suppress(InputError):
            text = read_text(path).replace("\r\n", "\n")
            return hashlib.sha256(text.encode()).hexdigest() == self.sha256
        return False

    def _is_cached(self) -> bool:
        with suppress(OSError, UnicodeError):
            expected = self.sha256 or self._first_checksum.read_text("ascii")
            return checksum(self._cached) == expected
        return False

    def _download(self) -> None:
        from filelock import FileLock

        try:
            folder = private_folder(cache_folder(_CACHE_NAME) / self.folder)
            with FileLock(folder / f".{self.name}.lock"):
                # Another run may have fetched it while this one waited.
                if not self._is_cached():
                    self._transfer()
        except OSError as error:
            raise InputError(
                f"{self.name} cannot be saved in {self._cached.parent} ({error.strerror}). "
                "Make room there, or set SPIA_EVAL_CACHE to another folder."
            ) from None

    def _transfer(self) -> None:
        mirror = os.environ.get(MIRROR_VARIABLE)
        url = f"{mirror.rstrip('/')}/{self.folder}/{self.name}" if mirror else self.url
        if self._cached.exists():
            log.warning("The cached %s is damaged, so it is downloaded again.", self.name)
            self._cached.unlink()
        log.warning("%s", f"Downloading {self.name}, once. {self.notice}".strip())
        try:
            download(url, self._cached, self.sha256, patience=PATIENCE, check=self.check)
        except DownloadError as error:
            origin = f" from {MIRROR_VARIABLE}" if mirror else ""
            raise Unavailable(f"{self.name} could not be downloaded{origin} ({error}).") from None
        if self.sha256 is None:
            with replacing(self._first_checksum) as file:
                file.write(checksum(self._cached))


def how_to_supply(missing: list[RemoteFile]) -> str:
    data = os.environ.get(DATA_VARIABLE)
    folder = f"{data} ({DATA_VARIABLE})" if data else f"a folder and set {DATA_VARIABLE} to it"
    lines = [
        f"To supply the data, save these files under {folder}, or set {MIRROR_VARIABLE} to the "
        "URL of such a folder:",
        *(f"  {file.folder}/{file.name} from {file.url}" for file in missing),
    ]
    # A part of a benchmark never runs under the benchmark's name, but its path will do.
    folders = {Source(data).path / file.folder for file in missing} if data else ()
    if others := first_few(sorted(path for each in folders for path in each.glob("*.jsonl")), 8):
        lines.append(f"To use another file, such as a part of the set, give its path: {others}")
    return "\n".join(lines)
