"""Worker processes that can hang or die without taking the run with them.

multiprocessing's pools lose every task when one worker dies, cannot stop a hung one, and run the
user's main script again on start-up.
"""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from adversaries.support.errors import DocumentError, InputError
from spia_eval.execution.processes import describe_exit, kill_tree, too_slow

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_BYTES_PER_WORKER = 1_200_000_000
_LOADING_SECONDS = 900
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_START = "import sys; sys.path[:] = {!r}; from spia_eval.execution.worker_main import main; main()"


def default_jobs() -> int:
    """Every core that this process may use, as far as the memory allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1]
    with suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // _BYTES_PER_WORKER)
    # A container sees the host's cores and memory, whatever its own share is.
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_bytes().split()
        limits.append(math.ceil(int(quota) / int(period)))
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()) // _BYTES_PER_WORKER)
    return max(1, min(limits))


class _Worker:
    def __init__(self, alone: bool) -> None:
        # Workers that each spread their matrix products over every core slow one another down.
        pinned = {} if alone else dict.fromkeys(_THREAD_VARIABLES, "1")
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START.format([str(entry) for entry in sys.path])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**pinned, **os.environ, "PYTHONHASHSEED": "0"},
            start_new_session=True,
        )
        self.usable = True

    def call(self, function: Callable[[Any], Any], argument: object, timeout: float | None) -> Any:
        assert self.process.stdin and self.process.stdout
        request = pickle.dumps((function, argument))
        timer = threading.Timer(timeout or 0, self.kill)
        timer.daemon = True
        if timeout:
            timer.start()
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            timed_out = not self.usable
            self.close()
            if timeout and timed_out:
                raise too_slow(timeout) from error
            raise DocumentError(f"its process {describe_exit(self.process.wait())}") from error
        finally:
            timer.cancel()
        if isinstance(reply, InputError | DocumentError):
            raise reply
        return reply

    def kill(self) -> None:
        self.usable = False
        kill_tree(self.process)

    def close(self) -> None:
        self.kill()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                if pipe:
                    pipe.close()


class WorkerPool:
    """Starts a worker only when a call finds none idle. Call it from at most `size` threads.

    With a `timeout`, each new worker is first given an empty batch, so that the time spent
    loading a model is not held against a document.
    """

    def __init__(self, size: int, timeout: float | None = None) -> None:
        self._size = size
        self._timeout = timeout
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        self._started: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def call(self, function: Callable[[list[Item]], Answer], batch: list[Item]) -> Answer:
        worker = self._take(function)
        try:
            answer: Answer = worker.call(function, batch, self._timeout)
            return answer
        finally:
            if worker.usable:
                self._idle.put(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._started:
            worker.close()

    def _take(self, function: Callable[[list[Item]], object]) -> _Worker:
        with self._lock:
            if self._closed:
                raise InputError("The run was stopped.")
            if not self._idle.empty():
                return self._idle.get()
            worker = _Worker(alone=self._size == 1)
            self._started.append(worker)
        if self._timeout:
            worker.call(function, [], max(self._timeout, _LOADING_SECONDS))
        return worker
