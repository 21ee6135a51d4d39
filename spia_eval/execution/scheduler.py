"""Runs one stage over many documents: on the executor that it asks for, storing each answer."""

import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import TypeVar

from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.execution.cluster import Cluster
from spia_eval.execution.executors import Answer, Executor, Inline, Item, Processes, Stage, Threads
from spia_eval.execution.progress import ProgressDisplay
from spia_eval.execution.workers import Workers
from spia_eval.settings import Settings

log = logging.getLogger(__name__)

Outcome = TypeVar("Outcome")
# Work that pauses once for each stage, after handing it out, so that other work can go on.
Steps = Generator[None, None, Outcome]

# A document makes its calls one after another. More threads than calls in flight keep the
# line full until the stage ends.
_THREADS_PER_CALL = 4
# A round of short texts is some dozens of batches, which keep this many workers busy.
_WORKERS_PER_ROUND = 8
_MOST_ROUNDS = 24
_MOST_CHARACTERS = 60_000_000


class Scheduler:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.progress = ProgressDisplay(shown=settings.progress)
        self._cluster = None if settings.scheduler is None else Cluster(settings.scheduler)
        # By execution, or for an isolated stage by its title.
        self._executors: dict[str, Executor] = {
            "inline": Inline(),
            "threads": Threads(settings.concurrency * _THREADS_PER_CALL),
            "workers": self._processes(None),
        }
        self._reported: set[str] = set()

    def close(self) -> None:
        for executor in self._executors.values():
            executor.close()
        if self._cluster:
            self._cluster.close()

    def prepare(self, stage: Stage[Item, Answer], name: str) -> None:
        """Loads a user's code, so that a fault in it stops the run before any work."""
        if stage.execution == "isolated":
            workers = self._executors[stage.title] = self._processes(self._settings.timeout)
            try:
                workers.call(stage.work, [])
            except DocumentError as error:
                raise InputError(f"{name} does not load: {error}.") from error

    def run(
        self, stage: Stage[Item, Answer], items: Sequence[Item]
    ) -> list[Answer | DocumentError]:
        (answers,) = self.overlapped([(0, self.steps(stage, items))])
        return answers

    def steps(
        self, stage: Stage[Item, Answer], items: Sequence[Item]
    ) -> Steps[list[Answer | DocumentError]]:
        answers: dict[int, Answer | DocumentError] = {}
        caching = stage.caching
        keys = [digest(caching.key(item)) for item in items] if caching else []
        if caching:
            stored = enumerate(caching.store.get(keys))
            answers = {index: caching.load(each) for index, each in stored if each is not None}
        pending = [index for index in range(len(items)) if index not in answers]
        executor = self._executors.get(stage.title) or self._executors[stage.execution]
        arriving = executor.map(stage, [items[index] for index in pending]) if pending else None
        yield
        if arriving:
            with (
                self.progress.stage(stage.title, len(pending)) as advance,
                caching.store.keeping() if caching else nullcontext() as keep,
            ):
                for position, answer in arriving:
                    answers[pending[position]] = answer
                    if isinstance(answer, DocumentError):
                        self.report_first_failure(stage.title, answer)
                    elif caching and keep and (dumped := caching.dump(answer)) is not None:
                        keep(keys[pending[position]], dumped)
                    advance()
        return [answers[index] for index in range(len(items))]

    def overlapped(self, rounds: Iterable[tuple[int, Steps[Outcome]]]) -> Iterator[Outcome]:
        """Takes rounds, each with its characters, to their outcomes. They must all pause equally
        often, which keeps them in order. On a cluster several are under way at once, so that
        the workers have work while this process takes in answers."""
        waiting, going = iter(rounds), deque[tuple[int, Steps[Outcome]]]()
        while True:
            roomy = len(going) < self._rounds_at_once() and (
                sum(characters for characters, _ in going) < _MOST_CHARACTERS
            )
            turn = (next(waiting, None) if roomy else None) or (going.popleft() if going else None)
            if turn is None:
                return
            try:
                next(turn[1])
                going.append(turn)
            except StopIteration as end:
                yield end.value

    def report_first_failure(self, title: str, error: DocumentError | str) -> None:
        if title not in self._reported:
            self._reported.add(title)
            log.warning("%s: a document failed, and the rest go on: %s", title, error)

    def _rounds_at_once(self) -> int:
        if self._cluster is None:
            return 1
        return min(_MOST_ROUNDS, 2 + self._cluster.threads // _WORKERS_PER_ROUND)

    def _processes(self, timeout: float | None) -> Processes:
        if self._cluster:
            return self._cluster.processes(timeout)
        return Workers(self._settings.jobs, timeout)
