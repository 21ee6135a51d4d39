"""What runs on a Dask worker.

Each of its threads hands batches to a process of ours, as a local run does. So a crash or a hang
costs one document, models stay loaded from run to run, and the worker keeps its heartbeat.
"""

import io
import multiprocessing.util
import pickle
import tempfile
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from adversaries.models import pipelines
from adversaries.support.cache import source_digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.execution.executors import Work, halving
from spia_eval.execution.workers import Workers
from spia_eval.user_code import UserCode
from spia_eval.version import __version__

# The libraries whose answers a signature vouches for.
_LIBRARIES = (
    *("spacy", "presidio-analyzer", "presidio-anonymizer"),
    *("phonenumbers", "python-stdnum", "rouge-score"),
)
# A client that was killed never releases its processes.
_SECONDS_ABANDONED = 3_600


@dataclass
class _Pool:
    workers: Workers
    used: float = 0
    # For a user's modules.
    folder: "tempfile.TemporaryDirectory[str]" = field(default_factory=tempfile.TemporaryDirectory)


# By the run that each is for, or None for the built-in stages.
_pools: dict[str | None, _Pool] = {}
_lock = threading.Lock()


@cache
def installation() -> dict[str, str]:
    """What a worker must have in common with the client, whose cache takes its answers."""
    code = source_digest("spia_eval", "adversaries", "qlb")
    return {"spia-eval": f"{__version__} ({code})"} | {name: version(name) for name in _LIBRARIES}


def pack(work: Work[Any, Any]) -> bytes:
    """The work, with the modules of any user's code in it, and the pipelines that it needs."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: object) -> object:
            if isinstance(part, UserCode):
                return part.source, part.keywords, part.own_modules()
            return None

    Pickler(packed := io.BytesIO()).dump((work, pipelines.signed))
    return packed.getvalue()


def greet() -> None:
    """That it can be called shows that the worker is fit."""


def answer(pool: str | None, timeout: float | None, work: bytes, batch: bytes) -> bytes | str:
    """The batch's answers, pickled, or why the run cannot go on."""
    found, items = _pool(pool, timeout), pickle.loads(batch)
    call = partial(found.workers.call, partial(_do, work, found.folder.name))
    try:
        if not items:
            answers = call([])
        elif timeout:
            answers = [each for item in items for each in halving(call, [item])]
        else:
            answers = halving(call, items)
    except DocumentError as error:
        answers = [error]
    except InputError as error:
        return str(error)
    return pickle.dumps(answers)


def release(pool: str | None) -> None:
    if found := _pools.pop(pool, None):
        found.workers.close()
        found.folder.cleanup()


def _pool(name: str | None, timeout: float | None) -> _Pool:
    now = time.monotonic()
    with _lock:
        # A Dask worker may not have children, lest they outlive it. Ours end when it does.
        multiprocessing.current_process().daemon = False
        for other, pool in list(_pools.items()):
            if other not in (None, name) and now - pool.used > _SECONDS_ABANDONED:
                release(other)
        if name not in _pools:
            _pools[name] = _Pool(Workers(None, timeout))
            # A worker that is stopped would otherwise wait for them.
            multiprocessing.util.Finalize(None, release, [name], exitpriority=100)
        _pools[name].used = now
        return _pools[name]


def _do(work: bytes, folder: str, batch: list[Any]) -> Iterable[Any]:
    return _loaded(work, folder)(batch)


@lru_cache(maxsize=16)
def _loaded(work: bytes, folder: str) -> Work[Any, Any]:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, packed: Any) -> UserCode:
            source, keywords, modules = packed
            own = Path(tempfile.mkdtemp(dir=folder))
            for name, code in modules.items():
                (own / name).parent.mkdir(parents=True, exist_ok=True)
                (own / name).write_bytes(code)
            return UserCode(source, keywords, own)

    unpacked: tuple[Work[Any, Any], dict[str, str]] = Unpickler(io.BytesIO(work)).load()
    loaded, signed = unpacked
    for name, wanted in signed.items():
        try:
            found = pipelines.pipeline_id(name)
        except InputError:
            continue  # Work that needs it says so as it loads.
        if found != wanted:
            raise InputError(
                f"its spaCy pipeline {name} is {found}, and this machine's is {wanted}. "
                "Install the same on both, and restart the worker."
            )
    return loaded
