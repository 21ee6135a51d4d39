"""The sentence encoder's files: in a folder that the user names, or fetched once, and checked."""

import hashlib
import logging
import os
import tempfile
from functools import lru_cache
from pathlib import Path, PurePosixPath

from adversaries.support.cache import cache_folder, cache_root
from adversaries.support.errors import InputError

log = logging.getLogger(__name__)

ENCODER_VARIABLE = "SPIA_EVAL_ENCODER"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    MODEL: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_NAME = PurePosixPath(REPOSITORY).name
ENCODER_ID = f"{_NAME}-{_SHA256[MODEL][:8]}"


class EncoderUnavailable(InputError):
    """The encoder is not at hand and cannot be downloaded."""


def ensure_encoder() -> Path:
    """The folder of the checked files. The network is used only if there is none."""
    if named := os.environ.get(ENCODER_VARIABLE):
        folder = Path(named).expanduser()
        if fault := _fault(folder):
            raise InputError(
                f"{ENCODER_VARIABLE} names {folder}, where {fault}. "
                f"It needs {MODEL} and {TOKENIZER} of {REPOSITORY} at {_REVISION[:7]}."
            )
        return folder
    folder = cache_root() / "encoders" / _NAME
    if _fault(folder) and (cause := _fetch_once(folder)):
        raise EncoderUnavailable(
            f"The sentence encoder {REPOSITORY} could not be downloaded ({cause}). Run "
            f"`spia-eval fetch` with a connection, or set {ENCODER_VARIABLE} to a copy's folder."
        )
    return folder


def has_encoder() -> bool:
    """Fetches it if need be. A folder that the user named wrongly is an error, not a "no"."""
    try:
        ensure_encoder()
    except EncoderUnavailable:
        return False
    return True


def file_in(folder: Path, name: str) -> Path:
    """Where the repository has it, or beside the other file."""
    return folder / name if (folder / name).exists() else folder / PurePosixPath(name).name


def _fault(folder: Path) -> str:
    for name, expected in _SHA256.items():
        file = file_in(folder, name)
        try:
            status = file.stat()
            if _checksum(file, status.st_size, status.st_mtime_ns) != expected:
                return f"{name} is not the published file (its SHA-256 differs)"
        except OSError:
            return f"{name} is missing or unreadable"
    return ""


@lru_cache(maxsize=8)
def _checksum(file: Path, *_stamp: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


# By folder, why it could not be fetched: a process waits for a dead network only once.
_failures: dict[Path, str] = {}


def _fetch_once(folder: Path) -> str:
    if folder not in _failures:
        from filelock import FileLock

        try:
            with FileLock(cache_folder(folder.parent.name) / f"{folder.name}.lock"):
                if _fault(folder):  # Another run may have fetched it while this one waited.
                    _fetch(folder)
        except Exception as error:
            # Not its message, which may quote an address with a proxy's password.
            cause = str(error) if isinstance(error, EncoderUnavailable) else ""
            _failures[folder] = cause or type(error.__cause__ or error).__name__
    return _failures.get(folder, "")


def _fetch(folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    log.warning("Fetching the sentence encoder %s (23 MB), once.", REPOSITORY)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        for name in _SHA256:
            hf_hub_download(REPOSITORY, name, revision=_REVISION, local_dir=scratch, token=False)
        if fault := _fault(Path(scratch)):
            raise EncoderUnavailable(fault)
        for name in _SHA256:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).replace(folder / name)
