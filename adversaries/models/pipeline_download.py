"""Fetches spaCy's English pipelines from conda-forge. They are not published on PyPI."""

import json
import logging
import shutil
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from adversaries.models.pacing import retried
from adversaries.support.cache import cache_folder
from adversaries.support.download import DownloadError, checksum, download
from adversaries.support.errors import InputError

if sys.version_info >= (3, 14):
    import tarfile
else:
    from backports.zstd import tarfile

log = logging.getLogger(__name__)

_CHANNEL = "https://conda.anaconda.org/conda-forge/noarch"
_PACKAGE = "spacy-model-{}-pyhd8ed1ab_0"
# Of each package's .conda file, as the channel's index gives it.
_SHA256 = {
    "en_core_web_sm-3.8.0": "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121",
    "en_core_web_md-3.8.0": "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c",
    "en_core_web_lg-3.8.0": "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5",
}
_MANIFEST = "spia-eval-files.json"
_PATIENCE = 60.0
_WAITS = (0, 0)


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
            _stamp(folder / name) == stamp or checksum(folder / name) == hashed
            for name, (stamp, hashed) in known.items()
        )
    except (OSError, ValueError, TypeError, AttributeError):
        return False


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size}@{status.st_mtime_ns}"


def _fetch(name: str, version: str, folder: Path) -> None:
    for leftover in folder.parent.glob(f".{folder.name}.*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        log.warning("Fetching the spaCy pipeline %s %s from conda-forge, once.", name, version)
        archive = Path(scratch, f"{_PACKAGE.format(folder.name)}.conda")
        url = f"{_CHANNEL}/{archive.name}"
        fetch = partial(download, url, archive, _SHA256[folder.name], patience=_PATIENCE)
        try:
            retried(fetch, DownloadError, _WAITS, tell=True)
            _unpack(archive)
        except (DownloadError, OSError) as error:
            raise InputError(
                f"The spaCy pipeline {name} could not be fetched from conda-forge ({error}). "
                f"Install it with `python -m spacy download {name}`, "
                "or set SPIA_EVAL_SPACY to its folder."
            ) from error
        pipeline = Path(scratch, "site-packages", name, folder.name)
        files = filter(Path.is_file, pipeline.rglob("*"))
        known = {f.relative_to(pipeline).as_posix(): (_stamp(f), checksum(f)) for f in files}
        (pipeline / _MANIFEST).write_text(json.dumps(known))
        shutil.rmtree(folder, ignore_errors=True)
        pipeline.rename(folder)


def _unpack(archive: Path) -> None:
    """A .conda file is a zip that holds the package's files as one tar."""
    with (
        zipfile.ZipFile(archive) as package,
        package.open(f"pkg-{archive.stem}.tar.zst") as packed,
        tarfile.open(fileobj=packed, mode="r|zst") as files,
    ):
        files.extractall(archive.parent, filter="data")
