"""Fetches spaCy's English pipelines from conda-forge. They are not published on PyPI."""

import hashlib
import json
import logging
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, BinaryIO

from adversaries.support.cache import cache_folder
from adversaries.support.errors import InputError, describe
from adversaries.support.private_files import replacing

log = logging.getLogger(__name__)

_CHANNEL = "conda-forge"
_MANIFEST = "spia-eval-files.json"
_QUERY_SECONDS = 120
_STALL_SECONDS = 30.0
# Before each further try.
_PAUSES = (1.0, 3.0)


def fetched_pipeline(name: str, version: str, parent: Path) -> Path:
    """The cached pipeline, fetched first if it is absent or damaged."""
    folder = parent / f"{name}-{version}"
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    with FileLock(cache_folder(parent.name) / f"{folder.name}.lock"):
        if not _is_whole(folder):
            if folder.exists():
                log.warning("The cached pipeline %s is damaged. Fetching it again.", name)
            _fetch(name, version, folder)
    return folder


def _is_whole(folder: Path) -> bool:
    try:
        known = json.loads((folder / _MANIFEST).read_bytes())
        # Only a file that was touched since the fetch is worth reading again.
        return bool(known) and all(
            _stamp(folder / name) == stamp or _crc(folder / name) == crc
            for name, (stamp, crc) in known.items()
        )
    except (OSError, ValueError, TypeError, AttributeError):
        return False


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size}@{status.st_mtime_ns}"


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


def _fetch(name: str, version: str, folder: Path) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    for leftover in folder.parent.glob(f".{folder.name}.*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        unpacked = Path(scratch) / "unpacked"
        # A notebook already runs an event loop on this thread.
        thread = ThreadPoolExecutor(1)
        try:
            thread.submit(asyncio.run, _download_with_retries(name, version, unpacked)).result()
        except Exception as error:
            raise InputError(
                f"The spaCy pipeline {name} could not be fetched from {_CHANNEL} "
                f"({str(error).strip() or type(error).__name__}). Install it with "
                f"`python -m spacy download {name}`, or set SPIA_EVAL_SPACY to its folder."
            ) from error
        finally:
            thread.shutdown(wait=False)
        pipeline = unpacked / "site-packages" / name / folder.name
        files = [file for file in pipeline.rglob("*") if file.is_file()]
        with replacing(pipeline / _MANIFEST) as manifest:
            json.dump(
                {f.relative_to(pipeline).as_posix(): (_stamp(f), _crc(f)) for f in files}, manifest
            )
        shutil.rmtree(folder, ignore_errors=True)
        pipeline.rename(folder)


class _CountingWriter:
    def __init__(self, file: BinaryIO, advance: Callable[[int], None]) -> None:
        self._file = file
        self._advance = advance
        self.sha256 = hashlib.sha256()
        self.last_heard = time.monotonic()

    def write(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self.sha256.update(chunk)
        self._advance(len(chunk))
        self.last_heard = time.monotonic()


async def _download_with_retries(name: str, version: str, destination: Path) -> None:
    import asyncio

    log.warning("Fetching the spaCy pipeline %s %s from %s, once.", name, version, _CHANNEL)
    for pause in _PAUSES:
        try:
            return await _download(name, version, destination)
        except Exception as error:
            log.warning("That failed (%s). Trying again.", describe(error))
            await asyncio.sleep(pause)
    return await _download(name, version, destination)


async def _unless_stalled(transfer: Coroutine[Any, Any, None], writer: _CountingWriter) -> None:
    """A slow line may take any time, as long as data comes."""
    import asyncio

    task = asyncio.create_task(transfer)
    while not task.done():
        if time.monotonic() - writer.last_heard > _STALL_SECONDS:
            task.cancel()
            raise TimeoutError(f"no data came for {_STALL_SECONDS:g} s")
        await asyncio.wait([task], timeout=_STALL_SECONDS / 10)
    task.result()


async def _download(name: str, version: str, destination: Path) -> None:
    import asyncio

    from rattler import Client, Gateway, package_streaming

    from adversaries.models.download_bar import download_bar

    query = Gateway(cache_dir=destination.with_name("index")).query(
        [_CHANNEL], ["noarch"], [f"spacy-model-{name} =={version}"], recursive=False
    )
    records = [
        record for found in await asyncio.wait_for(query, _QUERY_SECONDS) for record in found
    ]
    record = max(records, key=lambda record: record.build_number)
    archive = destination.with_name(record.file_name)
    with download_bar(name) as progress, archive.open("wb") as file:
        task = progress.add_task(name, total=record.size)
        writer = _CountingWriter(file, lambda size: progress.advance(task, size))
        transfer = package_streaming.download_to_writer(Client(), record.url, writer)
        await _unless_stalled(transfer, writer)
    if writer.sha256.digest() != record.sha256:
        raise ValueError("the download does not match its SHA-256")
    package_streaming.extract(archive, destination)
