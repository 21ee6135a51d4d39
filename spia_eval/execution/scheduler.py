"""Runs one stage over many documents: in parallel, storing each answer, isolating failures."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from adversaries.support.cache import Store
from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.anonymizers.base import Execution
from spia_eval.execution.progress import ProgressDisplay
from spia_eval.execution.workers import WorkerPool
from spia_eval.settings import Settings

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Large enough for spaCy to batch well, small enough to keep every core busy to the end.
_BATCH_CHARACTERS = 12_000
_BATCH_ITEMS = 100
# A document makes its calls one after another. More threads than calls in flight keep the
# line full until the stage ends.
_THREADS_PER_CALL = 4


@dataclass(frozen=True)
class Caching(Generic[Item, Answer]):
    """How a stage's answers are stored."""

    store: Store
    key: Callable[[Item], object]
    dump: Callable[[Answer], object]
    load: Callable[[Any], Answer]


@dataclass(frozen=True)
class Stage(Generic[Item, Answer]):
    title: str
    work: Callable[[list[Item]], Iterable[Answer | DocumentError]]
    execution: Execution
    characters: Callable[[Item], int]
    caching: Caching[Item, Answer] | None = None
    # Workers set apart for a user's code, which gets one document a call.
    own_workers: WorkerPool | None = None


def listed(work: Callable[[list[Item]], Iterable[Answer]], batch: list[Item]) -> list[Answer]:
    return list(work(batch))


class Scheduler:
    def __init__(self, settings: Settings, progress: ProgressDisplay) -> None:
        self._settings = settings
        self._progress = progress
        self._workers = WorkerPool(settings.jobs)
        self._reported: set[str] = set()

    def close(self) -> None:
        self._workers.close()

    def run(
        self, stage: Stage[Item, Answer], items: Sequence[Item]
    ) -> list[Answer | DocumentError]:
        answers: dict[int, Answer | DocumentError] = {}
        caching = stage.caching
        keys = [caching.key(item) for item in items] if caching else []
        for index, key in enumerate(keys):
            if caching and (stored := caching.store.get(key)) is not None:
                answers[index] = caching.load(stored)
        pending = [index for index in range(len(items)) if index not in answers]
        if pending:
            with self._progress.stage(stage.title, len(pending)) as advance:
                for index, answer in self._work(stage, items, pending):
                    answers[index] = answer
                    if isinstance(answer, DocumentError):
                        self._report_first_failure(stage.title, answer)
                    elif caching:
                        caching.store.put(keys[index], caching.dump(answer))
                    advance()
        return [answers[index] for index in range(len(items))]

    def _report_first_failure(self, title: str, error: DocumentError) -> None:
        if title not in self._reported:
            self._reported.add(title)
            log.warning("%s: a document failed, and the rest go on: %s", title, error)

    def _work(
        self, stage: Stage[Item, Answer], items: Sequence[Item], pending: list[int]
    ) -> Iterator[tuple[int, Answer | DocumentError]]:
        if stage.execution == "inline":
            yield from zip(pending, stage.work([items[index] for index in pending]), strict=True)
            return
        work = partial(listed, stage.work)
        batches = [[index] for index in pending]
        threads = self._settings.concurrency * _THREADS_PER_CALL
        if stage.execution == "workers":
            work = partial((stage.own_workers or self._workers).call, work)
            threads = self._settings.jobs
            if not stage.own_workers:
                batches = _batches(pending, lambda index: stage.characters(items[index]))
        executor = ThreadPoolExecutor(threads)
        try:
            futures = {
                executor.submit(_isolated, work, [items[index] for index in batch]): batch
                for batch in batches
            }
            for future in as_completed(futures):
                yield from zip(futures[future], future.result(), strict=True)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)


def _isolated(
    work: Callable[[list[Item]], list[Answer | DocumentError]], batch: list[Item]
) -> list[Answer | DocumentError]:
    """Halves a batch that fails until only the documents at fault are left failing."""
    try:
        return work(batch)
    except (InputError, OSError):
        raise
    except Exception as error:
        if len(batch) == 1:
            return [DocumentError(describe(error))]
    middle = math.ceil(len(batch) / 2)
    return _isolated(work, batch[:middle]) + _isolated(work, batch[middle:])


def _batches(indices: list[int], characters: Callable[[int], int]) -> list[list[int]]:
    """Longest first, and the same whatever the number of workers."""
    batches: list[list[int]] = []
    room = 0
    for index in sorted(indices, key=characters, reverse=True):
        if not batches or characters(index) > room or len(batches[-1]) == _BATCH_ITEMS:
            batches.append([])
            room = _BATCH_CHARACTERS
        batches[-1].append(index)
        room -= characters(index)
    return batches
