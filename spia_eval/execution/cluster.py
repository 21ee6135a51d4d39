"""A Dask cluster as an executor: the client's side. `remote.py` is the workers'."""

import logging
import pickle
import queue
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.execution import remote
from spia_eval.execution.executors import Answer, Answers, Item, Processes, Stage, Work
from spia_eval.execution.workers import by_length

log = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_CHECKS = 5
_SECONDS_WITHOUT_WORKERS = 300
# Whichever meets a broken connection first logs a traceback for what is reported here in a line.
_DASK_LOGGERS = ("distributed", "distributed.client", "tornado.application", "asyncio")


class Cluster:
    def __init__(self, scheduler: Any) -> None:
        """`scheduler` is an address, or a `distributed.Client`, which is left open."""
        try:
            import distributed
        except ImportError as error:
            raise InputError(
                '--scheduler needs Dask. In the clone: pip install ".[dask]"'
            ) from error
        owned = isinstance(scheduler, str)
        if not owned and not isinstance(scheduler, distributed.Client):
            raise InputError(
                f"scheduler must be an address or a Dask Client, not {type(scheduler).__name__}."
            )
        self._cleanup = ExitStack()
        self._client: Any = (
            self._cleanup.enter_context(_connection(scheduler)) if owned else scheduler
        )
        self._entry = _entry(remote.installation())
        self._answered = self._had_workers = time.monotonic()
        self._warned = False
        self.threads = 0
        self._members: set[str] | None = None
        try:
            self._check()
            with self._connected():
                for worker, refusal in self._client.run(self._entry, "greet").items():
                    _raise_refusal(refusal, f"The Dask worker {worker}")
        except BaseException:
            self.close()
            raise

    def processes(self, timeout: float | None) -> Processes:
        return _RemoteProcesses(self, timeout)

    def close(self) -> None:
        self._cleanup.close()

    def share(self, value: bytes) -> Any:
        """A value that each worker is sent once, and that the scheduler can make again."""
        with self._connected():
            return self._client.submit(bytes, value, key=f"spia-eval-work-{uuid.uuid4().hex}")

    def tell(self, task: str, *arguments: object) -> None:
        """Every worker that can still be reached."""
        if self._client.status == "running":
            with suppress(Exception):
                self._client.run(self._entry, task, *arguments, on_error="ignore")

    def start(self, task: str, calls: Sequence[tuple[object, ...]]) -> Iterator[tuple[int, Any]]:
        """Submits now. Each result comes with its call's position; None if workers died of it."""
        name = uuid.uuid4().hex
        with self._connected():
            futures = self._client.map(
                self._entry,
                [task] * len(calls),
                *zip(*calls, strict=True),
                key=[f"spia-eval-{name}-{position}" for position in range(len(calls))],
                pure=False,  # Or Dask would hash every batch.
            )
        return self._results(futures)

    def _results(self, futures: list[Any]) -> Iterator[tuple[int, Any]]:
        from distributed import KilledWorker

        left = {future: position for position, future in enumerate(futures)}
        done = queue.SimpleQueue[Any]()
        for future in futures:
            if future.done():
                done.put(future)
            else:
                future.add_done_callback(done.put)
        while left:
            if time.monotonic() - self._answered > _SECONDS_BETWEEN_CHECKS:
                self._check()
            with suppress(queue.Empty), self._connected():
                ready = [done.get(timeout=_SECONDS_BETWEEN_CHECKS)]
                ready += [done.get() for _ in range(done.qsize())]
                # A result that died with its worker is made again, and waited for anew.
                for future in ready:
                    if not future.done():
                        future.add_done_callback(done.put)
                ready = [future for future in ready if future.done()]
                try:
                    results = self._client.gather(ready)
                except KilledWorker:
                    killed = [isinstance(each.exception(), KilledWorker) for each in ready]
                    results = [
                        None if k else f.result() for f, k in zip(ready, killed, strict=True)
                    ]
                for future, result in zip(ready, results, strict=True):
                    _raise_refusal(result, "A Dask worker")
                    yield left.pop(future), result
                    future.release()

    def _check(self) -> None:
        """Workers may come late, as on a cluster that scales with its load, but not never."""
        with self._connected():
            threads = self._client.nthreads()
            if self._members is None or threads.keys() - self._members:
                _check_pythons(self._client.get_versions())
        self.threads, self._members = sum(threads.values()), set(threads)
        self._answered = time.monotonic()
        if self.threads:
            self._had_workers = self._answered
        elif self._answered - self._had_workers > _SECONDS_WITHOUT_WORKERS:
            raise InputError(
                f"The Dask scheduler has had no workers for {_SECONDS_WITHOUT_WORKERS} s. "
                "Start some with `dask worker`, and repeat the command."
            )
        elif not self._warned:
            self._warned = True
            log.warning("The Dask scheduler has no workers. Waiting for one.")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError(f"the client is {self._client.status}")
            yield
        except (InputError, queue.Empty):
            raise
        except Exception as error:
            raise InputError(
                f"The Dask cluster was lost ({describe(error)}). "
                "What was done is stored; repeat the command with --resume to carry on."
            ) from error


class _RemoteProcesses(Processes):
    """With a `timeout` it runs a user's code, in processes that end with the run."""

    def __init__(self, cluster: Cluster, timeout: float | None) -> None:
        self._cluster, self._timeout = cluster, timeout
        self._pool = uuid.uuid4().hex if timeout else None
        # The work is kept beside its future, so that no other takes its id.
        self._shared: dict[int, tuple[object, Any]] = {}

    def map(self, stage: Stage[Item, Answer], items: Sequence[Item]) -> Answers[Answer]:
        batches = by_length([stage.characters(item) for item in items])
        results = self._start(stage.work, [[items[index] for index in each] for each in batches])
        return (
            pair
            for at, result in results
            for pair in zip(batches[at], _answers(result, len(batches[at])), strict=True)
        )

    def call(self, work: Work[Item, Answer], batch: list[Item]) -> list[Answer | DocumentError]:
        ((_, result),) = self._start(work, [batch])
        answers = _answers(result, max(1, len(batch)))
        if answers and not batch:
            raise answers[0]
        return answers

    def close(self) -> None:
        self._shared.clear()
        if self._pool:
            self._cluster.tell("release", self._pool)

    def _start(
        self, work: Work[Item, Answer], batches: Sequence[list[Item]]
    ) -> Iterator[tuple[int, Any]]:
        if id(work) not in self._shared:
            self._shared[id(work)] = work, self._cluster.share(remote.pack(work))
        shared = self._shared[id(work)][1]
        calls = [(self._pool, self._timeout, shared, pickle.dumps(each)) for each in batches]
        return self._cluster.start("answer", calls)


def _answers(result: bytes | None, items: int) -> list[Any]:
    if result is None:
        return [DocumentError("one Dask worker after another died on its batch")] * items
    answers: list[Any] = pickle.loads(result)
    return answers


def _check_pythons(versions: dict[str, Any]) -> None:
    """Before any code is sent: another Python's bytecode would crash the worker."""
    members = {f"worker {address}": each for address, each in versions["workers"].items()}
    ours = "{}.{}".format(*sys.version_info)
    for member, found in ({"scheduler": versions["scheduler"]} | members).items():
        theirs = ".".join(found["host"]["python"].split(".")[:2]) if "host" in found else ours
        if theirs != ours:
            refusal = f"it runs Python {theirs}, and this machine {ours}. Use the same on both."
            _raise_refusal(refusal, f"The Dask {member}")


def _raise_refusal(result: object, who: str) -> None:
    if isinstance(result, str):
        raise InputError(f"{who} cannot take part: {result}")


@contextmanager
def _connection(address: str) -> Iterator[Any]:
    from distributed import Client

    with ExitStack() as stack:
        for logger in map(logging.getLogger, _DASK_LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        try:
            client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({describe(error)}). "
                "Start one with `dask scheduler`, or leave --scheduler out."
            ) from error
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(timeout=_SECONDS_TO_CONNECT)


def _entry(wanted: dict[str, str]) -> Callable[..., object]:
    """A nested function travels as code, so it runs where spia-eval is missing or of another
    version, and the scheduler needs none. It gives a refusal as a string."""

    def spia_eval(task: str, *arguments: object) -> object:
        import importlib

        try:
            tasks = importlib.import_module("spia_eval.execution.remote")
            found = tasks.installation()
        except (ImportError, AttributeError):
            found = {}
        for name, version in wanted.items():
            if found.get(name) != version:
                return (
                    f"it has {name} {found.get(name, 'in an older version, or not at all')}, and "
                    f"this machine has {version}. Install the same on both, and restart the worker."
                )
        return getattr(tasks, task)(*arguments)

    return spia_eval
