"""Fetches spaCy's English pipelines from conda-forge. They are not published on PyPI."""

import json
import logging
import shutil
import tempfile
import zlib
from pathlib import Path

from adversaries.support.cache import cache_folder
from adversaries.support.download import DownloadError, download
from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing

log = logging.getLogger(__name__)

_CHANNEL = "conda-forge"
_MANIFEST = "spia-eval-files.json"
_PATIENCE = 60.0
_TRIES = 3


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
    for leftover in folder.parent.glob(f".{folder.name}.*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        unpacked = Path(scratch) / "unpacked"
        try:
            _download(name, version, unpacked)
        except Exception as error:
            raise InputError(
                f"The spaCy pipeline {name} could not be fetched from {_CHANNEL} "
                f"({str(error).strip() or type(error).__name__}). Install it with "
                f"`python -m spacy download {name}`, or set SPIA_EVAL_SPACY to its folder."
            ) from error
        pipeline = unpacked / "site-packages" / name / folder.name
        files = [file for file in pipeline.rglob("*") if file.is_file()]
        with replacing(pipeline / _MANIFEST) as manifest:
            json.dump(
                {f.relative_to(pipeline).as_posix(): (_stamp(f), _crc(f)) for f in files}, manifest
            )
        shutil.rmtree(folder, ignore_errors=True)
        pipeline.rename(folder)


def _download(name: str, version: str, destination: Path) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from rattler import Gateway, package_streaming

    log.warning("Fetching the spaCy pipeline %s %s from %s, once.", name, version, _CHANNEL)
    query = Gateway(cache_dir=destination.with_name("index")).query(
        [_CHANNEL], ["noarch"], [f"spacy-model-{name} =={version}"], recursive=False
    )
    # A notebook already runs an event loop on this thread.
    with ThreadPoolExecutor(1) as thread:
        found = thread.submit(asyncio.run, asyncio.wait_for(query, _TRIES * _PATIENCE)).result()
    record = max((each for records in found for each in records), key=lambda r: r.build_number)
    archive = destination.with_name(record.file_name)
    for tries_left in reversed(range(_TRIES)):
        try:
            download(record.url, archive, (record.sha256 or b"").hex(), patience=_PATIENCE)
            break
        except DownloadError as error:
            if not tries_left:
                raise
            log.warning("That failed (%s). Trying again.", error)
    package_streaming.extract(archive, destination)
