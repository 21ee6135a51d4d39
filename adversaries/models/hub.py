"""A model's files from Hugging Face: in a folder that the user names, or fetched once."""

import logging
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from adversaries.support.cache import cache_folder, cache_root
from adversaries.support.download import checksum
from adversaries.support.errors import InputError

log = logging.getLogger(__name__)

# By folder, why it could not be fetched: a process waits for a dead network only once.
_failures: dict[Path, str] = {}


class ModelUnavailable(InputError):
    """The model is not at hand and cannot be downloaded."""


@dataclass(frozen=True)
class HubModel:
    # What it is, such as "sentence encoder".
    title: str
    repository: str
    revision: str
    # The SHA-256 of each file, the weights first.
    files: Mapping[str, str]
    megabytes: int
    # The environment variable that names a folder with a copy.
    variable: str

    @property
    def id(self) -> str:
        return f"{self._name}-{next(iter(self.files.values()))[:8]}"

    def ensure(self) -> Path:
        """The folder of the checked files. The network is used only if there is none."""
        if named := os.environ.get(self.variable):
            folder = Path(named).expanduser()
            if fault := self._fault(folder):
                raise InputError(
                    f"{self.variable} names {folder}, where {fault}. It needs "
                    f"{' and '.join(self.files)} of {self.repository} at {self.revision[:7]}."
                )
            return folder
        folder = cache_root() / "encoders" / self._name
        if self._fault(folder):
            _failures[folder] = _failures.get(folder) or self._fetch_once(folder)
            if _failures[folder]:
                raise ModelUnavailable(
                    f"The {self.title} {self.repository} could not be downloaded "
                    f"({_failures[folder]}). Try again with a connection, or set {self.variable} "
                    "to a copy's folder."
                )
        return folder

    def is_available(self) -> bool:
        """Fetches it if need be. A folder that the user named wrongly is an error, not a "no"."""
        try:
            self.ensure()
        except ModelUnavailable:
            return False
        return True

    def path(self, file: str) -> Path:
        return _file_in(self.ensure(), file)

    @property
    def _name(self) -> str:
        return PurePosixPath(self.repository).name

    def _fault(self, folder: Path) -> str:
        for name, expected in self.files.items():
            if not _file_in(folder, name).exists():
                return f"{name} is missing"
            if checksum(_file_in(folder, name)) != expected:
                return f"{name} is not the published file (its SHA-256 differs)"
        return ""

    def _fetch_once(self, folder: Path) -> str:
        """What went wrong, if anything."""
        from filelock import FileLock

        try:
            with FileLock(cache_folder(folder.parent.name) / f"{folder.name}.lock"):
                # Another run may have fetched it meanwhile.
                return self._fault(folder) and self._fetch(folder)
        except Exception as error:
            # Not its message, which may quote an address with a proxy's password.
            return type(error.__cause__ or error).__name__

    def _fetch(self, folder: Path) -> str:
        from huggingface_hub import hf_hub_download

        log.warning("Fetching the %s %s (%d MB), once.", self.title, self._name, self.megabytes)
        shutil.rmtree(folder, ignore_errors=True)
        for name in self.files:
            hf_hub_download(
                self.repository, name, revision=self.revision, local_dir=folder, token=False
            )
        if fault := self._fault(folder):
            shutil.rmtree(folder)
        return fault


ENCODER = HubModel(
    "sentence encoder",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    megabytes=23,
    variable="SPIA_EVAL_ENCODER",
)


def _file_in(folder: Path, name: str) -> Path:
    """Where the repository has it, or beside the other files."""
    return folder / name if (folder / name).exists() else folder / PurePosixPath(name).name
