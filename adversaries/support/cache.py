"""The user's cache: downloads, and results stored under a hash of all that decides them."""

import hashlib
import json
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import platformdirs

from adversaries.support.private_files import private_folder, replacing


def cache_root() -> Path:
    moved = os.environ.get("SPIA_EVAL_CACHE")
    return Path(moved).expanduser() if moved else platformdirs.user_cache_path("spia-eval")


def cache_folder(name: str) -> Path:
    """A folder of the cache, created if need be."""
    folder = private_folder(cache_root())
    for part in name.split("/"):
        folder = private_folder(folder / part)
    return folder


def digest(value: object) -> str:
    """The SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@cache
def source_digest(*modules: str) -> str:
    """A short hash of modules or packages, so that results do not outlive the code behind them."""
    files: list[Path] = []
    for module in modules:
        spec = find_spec(module)
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(module)
        origin = Path(spec.origin)
        # A module's data file shares its name.
        pattern = "**/[!.]*" if spec.submodule_search_locations else f"{origin.stem}.*"
        files += sorted(origin.parent.glob(pattern), key=Path.as_posix)
    sources = (file for file in files if file.is_file() and "__pycache__" not in file.parts)
    return digest(list(map(_source_hash, sources)))[:8]


@cache
def _source_hash(file: Path) -> str:
    content = file.read_bytes()
    # Git on Windows changes the line ends of whatever it takes for text.
    is_text = b"\0" not in content[:8000]
    return hashlib.sha256(content.replace(b"\r\n", b"\n") if is_text else content).hexdigest()


class Store:
    """JSON values by key, a file each, so that threads and runs can share it without locks.

    An entry starts with its own checksum. A damaged one reads as absent and is made again.
    With `reuse` off, only what was put through this object is read back.
    """

    def __init__(self, name: str, *, reuse: bool = True) -> None:
        self._name = name
        self._root = cache_root() / name
        self._reuse = reuse
        self._fresh: set[str] = set()

    def get(self, key: object) -> Any:
        """The stored value, or None."""
        name = digest(key)
        return self.named(name) if self._reuse or name in self._fresh else None

    def named(self, name: str) -> Any:
        """The value whose key has this digest, or None."""
        path = self._path(name)
        try:
            checksum, _, body = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        return json.loads(body) if checksum == _checksum(path, body).encode() else None

    def put(self, key: object, value: object) -> None:
        name = digest(key)
        path = self._path(name)
        if not path.parent.is_dir():
            cache_folder(f"{self._name}/{path.parent.name}")
        body = json.dumps(value)
        with replacing(path) as file:
            file.write(f"{_checksum(path, body.encode())}\n{body}")
        if not self._reuse:
            self._fresh.add(name)

    def _path(self, name: str) -> Path:
        return self._root / name[:2] / name[2:]


def _checksum(path: Path, body: bytes) -> str:
    # The name is hashed too: an entry copied over another must not pass for it.
    return hashlib.sha256(path.name.encode() + body).hexdigest()
