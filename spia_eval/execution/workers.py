"""Worker processes that can hang or die without taking the run with them.

Each worker is a loky executor of its own, since a pool loses every task when one worker dies.
Unlike multiprocessing, loky does not run the user's main script again on start-up.
"""

import gc
import os
import queue
import re
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.execution.children import describe_exit, too_slow
from spia_eval.execution.executors import (
    Answer,
    Answers,
    Item,
    Processes,
    Stage,
    Work,
    halving,
    on_threads,
)

_BYTES_PER_WORKER = 1_200_000_000
_LOADING_SECONDS = 900
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    # loky would take a model that loads late for a leak, and replace its worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
    # Dask has glibc hand memory back at once, so that every matrix would be paged in anew.
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}
# spaCy is quicker on large batches, and small ones keep every core busy to the end.
_LARGEST_BATCH, _SMALLEST_BATCH, _PARTS_OF_THE_REST = 80_000, 4_000, 5
_BATCH_ITEMS = 100
# A call costs more than a cheap function does, so such work goes in batches of about this long.
_QUICK_SECONDS = 0.05
_CALLS_TO_PROVE_QUICK = 500


def default_jobs() -> int:
    """Every core that this process may use, as far as the memory allows."""
    import loky

    memory: int = psutil.virtual_memory().total
    # A container sees the host's memory, whatever its own share is.
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return max(1, min(int(loky.cpu_count()), memory // _BYTES_PER_WORKER))


class Workers(Processes):
    """Starts a worker only when a call finds none idle.

    With a `timeout` a call is one document, until the work has proved quick. Each new worker is
    first given an empty batch, so that the time spent loading a model is not held against one.
    """

    def __init__(self, jobs: int | None, timeout: float | None = None) -> None:
        self._jobs, self._timeout = jobs, timeout
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        self._started: list[Any] = []
        self._lock = threading.Lock()
        self._closed = False
        self._answered, self._seconds = 0, 0.0

    def map(self, stage: Stage[Item, Answer], items: Sequence[Item]) -> Answers[Answer]:
        jobs = self._jobs or default_jobs()
        if not self._timeout:
            batches = by_length([stage.characters(item) for item in items])
            return on_threads(jobs, partial(self.call, stage.work), items, batches)
        size = 1
        if self._answered >= _CALLS_TO_PROVE_QUICK:
            quick = int(_QUICK_SECONDS * self._answered / self._seconds)
            size = max(1, min(_BATCH_ITEMS, quick))
        places = range(len(items))
        batches = [list(places[first : first + size]) for first in places[::size]]
        return on_threads(jobs, partial(self._or_one_by_one, stage.work), items, batches)

    def call(self, work: Work[Item, Answer], batch: list[Item]) -> list[Answer | DocumentError]:
        worker, started = self._take(work), time.perf_counter()
        answer = _ask(worker, work, batch, self._timeout)
        if batch:
            self._answered += len(batch)
            self._seconds += time.perf_counter() - started
        self._idle.put(worker)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._started:
            worker.shutdown(kill_workers=True)

    def _or_one_by_one(
        self, work: Work[Item, Answer], batch: list[Item]
    ) -> list[Answer | DocumentError]:
        """Halving would wait out a hang once for each half."""
        if len(batch) > 1:
            with suppress(DocumentError):
                return self.call(work, batch)
        return [each for item in batch for each in halving(partial(self.call, work), [item])]

    def _take(self, work: Work[Item, Answer]) -> Any:
        from loky import ProcessPoolExecutor
        from loky.backend.context import LokyContext

        # Workers that each spread their matrix products over every core slow one another down.
        pinned = {name: os.environ.get(name, "1") for name in _THREAD_VARIABLES if self._jobs != 1}
        with self._lock:
            if self._closed:
                raise InputError("The run was stopped.")
            if not self._idle.empty():
                return self._idle.get()
            start = partial(_start, os.getpid())
            # By name, it would get the copy of loky that joblib registers.
            worker = ProcessPoolExecutor(
                1, context=LokyContext(), initializer=start, env=pinned | _ENVIRONMENT
            )
            self._started.append(worker)
        if self._timeout and (
            error := _ask(worker, work, [], max(self._timeout, _LOADING_SECONDS))
        ):
            assert isinstance(error, Exception)
            raise error
        return worker


def _ask(
    worker: Any, work: Work[Item, Answer], batch: list[Item], timeout: float | None
) -> list[Answer | DocumentError] | Exception:
    """Raises DocumentError only if the worker is lost."""
    from loky import BrokenProcessPool

    try:
        return worker.submit(_answer, work, batch).result(timeout)  # type: ignore[no-any-return]
    except TimeoutError as error:
        worker.shutdown(kill_workers=True)
        raise too_slow(timeout or 0) from error
    except BrokenProcessPool as error:
        code = re.search(r"\((-?\d+)\)\}", str(error))
        raise DocumentError(
            f"its process {describe_exit(int(code[1])) if code else 'died'}"
        ) from error


def _answer(work: Work[Item, Answer], batch: list[Item]) -> object:
    try:
        return list(work(batch))
    except InputError as error:
        return InputError(str(error))
    except (Exception, SystemExit) as error:
        return DocumentError(describe(error))


def _start(runner: int) -> None:
    # Ctrl-C is for the runner, and what a user's function prints is no part of the results.
    signal.signal(signal.SIGINT, lambda *_: None)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # Loaded models are millions of objects, which frequent collections would walk for nothing.
    gc.set_threshold(50_000)
    threading.Thread(target=_exit_with, args=(runner,), daemon=True).start()


def _exit_with(runner: int) -> None:
    """Leaves no busy orphan behind, even after kill -9."""
    # Not by the parent's id, which on Windows stays the same once it is gone.
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(runner)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)


def by_length(sizes: list[int]) -> list[list[int]]:
    """Longest first, and the same whatever the number of workers."""
    batches: list[list[int]] = []
    room, rest = 0, sum(sizes)
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        if not batches or sizes[index] > room or len(batches[-1]) == _BATCH_ITEMS:
            batches.append([])
            room = min(_LARGEST_BATCH, max(_SMALLEST_BATCH, rest // _PARTS_OF_THE_REST))
        batches[-1].append(index)
        room, rest = room - sizes[index], rest - sizes[index]
    return batches
