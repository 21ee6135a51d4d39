"""The Executor protocol, and the two executors that stay in this process."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeVar

from adversaries.base import Execution
from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.execution.stored_answers import StoredAnswers

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Work = Callable[[list[Item]], Iterable[Answer | DocumentError]]
# Each answer with its item's position, in the order that they arrive.
Answers = Iterator[tuple[int, Answer | DocumentError]]


@dataclass(frozen=True)
class Caching(Generic[Item, Answer]):
    store: StoredAnswers
    key: Callable[[Item], object]
    # To JSON, or to None for an answer that is not to be kept.
    dump: Callable[[Answer], str | None]
    load: Callable[[str], Answer]


@dataclass(frozen=True)
class Stage(Generic[Item, Answer]):
    title: str
    work: Work[Item, Answer]
    execution: Execution
    characters: Callable[[Item], int]
    caching: Caching[Item, Answer] | None = None


class Executor(Protocol):
    def map(self, stage: Stage[Item, Answer], items: Sequence[Item]) -> Answers[Answer]:
        """An item that fails gets a DocumentError. An InputError stops the run.

        The work may start at once, or when the first answer is asked for.
        """

    def close(self) -> None:
        return


class Processes(Executor, Protocol):
    def call(self, work: Work[Item, Answer], batch: list[Item]) -> list[Answer | DocumentError]:
        """One batch, in one process. Raises DocumentError if it fails as a whole."""


class Inline(Executor):
    def map(self, stage: Stage[Item, Answer], items: Sequence[Item]) -> Answers[Answer]:
        yield from zip(range(len(items)), stage.work(list(items)), strict=True)


@dataclass(frozen=True)
class Threads(Executor):
    threads: int

    def map(self, stage: Stage[Item, Answer], items: Sequence[Item]) -> Answers[Answer]:
        return on_threads(self.threads, stage.work, items, [[n] for n in range(len(items))])


def on_threads(
    threads: int, work: Work[Item, Answer], items: Sequence[Item], batches: list[list[int]]
) -> Answers[Answer]:
    pool = ThreadPoolExecutor(threads)
    try:
        attempt = partial(halving, work)
        futures = {
            pool.submit(attempt, [items[index] for index in batch]): batch for batch in batches
        }
        for future in as_completed(futures):
            yield from zip(futures[future], future.result(), strict=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def halving(work: Work[Item, Answer], batch: list[Item]) -> list[Answer | DocumentError]:
    """Halves a batch that fails until only the documents at fault are left failing."""
    try:
        return list(work(batch))
    except (InputError, OSError):
        raise
    except Exception as error:
        if len(batch) == 1:
            return [DocumentError(describe(error))]
    middle = math.ceil(len(batch) / 2)
    return halving(work, batch[:middle]) + halving(work, batch[middle:])
