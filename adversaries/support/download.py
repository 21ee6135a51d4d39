"""One checked download."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from adversaries.support.errors import InputError


class DownloadError(Exception):
    """Why the file did not arrive. It never quotes the address, which may hold a password."""


def download(
    url: str,
    destination: Path,
    sha256: str | None,
    *,
    patience: float,
    check: Callable[[Path], object] | None = None,
) -> None:
    """Puts the file in place once it is whole. `patience` is the longest silence, in seconds."""
    import pooch
    import requests

    def save(url: str, partial: str, _: object) -> None:
        try:
            pooch.HTTPDownloader(sys.stderr.isatty(), 1 << 16, timeout=patience)(url, partial, None)
        except requests.HTTPError as error:
            status = getattr(error.response, "status_code", "with an error")
            raise DownloadError(f"the server answered {status}") from None
        except requests.Timeout:
            raise DownloadError(f"no answer for {patience:g} seconds") from None
        except requests.RequestException as error:
            raise DownloadError(type(error).__name__) from None
        if check:
            check(Path(partial))

    # pooch prints its own notices, with the address in them.
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, sha256, destination.name, destination.parent, downloader=save)
    except (InputError, ValueError):
        fault = "does not match its SHA-256" if sha256 else "is not the expected file"
        raise DownloadError(f"what arrived {fault}") from None


def checksum(file: Path) -> str:
    """The file's SHA-256, or a word that equals none if it cannot be read."""
    try:
        status = file.stat()
        return _checksum(file.absolute(), status.st_size, status.st_mtime_ns)
    except OSError:
        return "unreadable"


@lru_cache(maxsize=256)
def _checksum(file: Path, *_stamp: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
