"""One download, with progress shown, that gives up within seconds if nothing answers."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from queue import Empty, Queue

import httpx
import pooch

from adversaries.models.download_bar import download_bar
from adversaries.support.errors import InputError

ANSWER_SECONDS = 5.0
STALL_SECONDS = 15.0


class TransferError(Exception):
    """Why the file did not arrive. It never quotes the address, which may hold a password."""


def download(
    url: str, destination: Path, sha256: str | None, check: Callable[[Path], object] | None
) -> None:
    """Puts the file in place only once it is whole and checked."""

    def save(url: str, partial: str, _: object) -> None:
        _save(url, Path(partial), destination.name)
        try:
            if check:
                check(Path(partial))
        except (InputError, ValueError):
            raise TransferError("what arrived is not the expected file") from None

    # pooch prints its own notices, with the address in them.
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, sha256, destination.name, destination.parent, downloader=save)
    except ValueError:
        raise TransferError("what arrived does not match its SHA-256") from None
    finally:
        logger.setLevel(level)


def _save(url: str, path: Path, name: str) -> None:
    with download_bar(name) as progress, path.open("wb") as file:
        task = progress.add_task(name, total=None)
        for chunk, received, total in _receive(url):
            file.write(chunk)
            progress.update(task, completed=received, total=total)


# A piece of the file, the bytes received so far, and the bytes in all if the server says.
_Piece = tuple[bytes, int, int | None]


def _receive(url: str) -> Iterator[_Piece]:
    # A socket's timeout covers neither the name look-up nor a host with many addresses, so the
    # request runs on a thread that can be left behind.
    arrivals: Queue[_Piece | Exception | None] = Queue()
    client = _client()
    threading.Thread(target=_request, args=(client, url, arrivals.put), daemon=True).start()
    seconds = ANSWER_SECONDS
    with closing(client):
        while True:
            try:
                arrival = arrivals.get(timeout=seconds)
            except Empty:
                raise TransferError(f"no answer for {seconds:g} seconds") from None
            if arrival is None:
                return
            if isinstance(arrival, Exception):
                raise TransferError(_cause(arrival))
            yield arrival
            seconds = STALL_SECONDS


def _client() -> httpx.Client:
    try:
        return httpx.Client(follow_redirects=True, timeout=2 * STALL_SECONDS)
    except (ImportError, OSError, ValueError, httpx.InvalidURL):
        raise TransferError("the proxy or certificate settings cannot be used") from None


def _request(
    client: httpx.Client, url: str, deliver: Callable[[_Piece | Exception | None], None]
) -> None:
    try:
        with client.stream("GET", url) as response:
            response.raise_for_status()
            total = int(response.headers.get("content-length", 0)) or None
            for chunk in response.iter_bytes():
                deliver((chunk, response.num_bytes_downloaded, total))
    except Exception as error:
        deliver(error)
    else:
        deliver(None)


def _cause(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"the server answered {error.response.status_code}"
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
        return "the address is not an http(s) URL"
    return re.sub(r"^\[Errno -?\d+\] |\.$", "", str(error)) or type(error).__name__
