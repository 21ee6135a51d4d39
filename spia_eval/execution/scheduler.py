"""Runs one stage over many documents: on the executor that it asks for, storing each answer."""

import logging
from collections.abc import Sequence

from adversaries.support.errors import DocumentError, InputError
from spia_eval.execution.executors import Answer, Executor, Inline, Item, Stage, Threads
from spia_eval.execution.progress import ProgressDisplay
from spia_eval.execution.workers import Workers
from spia_eval.settings import Settings

log = logging.getLogger(__name__)

# A document makes its calls one after another. More threads than calls in flight keep the
# line full until the stage ends.
_THREADS_PER_CALL = 4


class Scheduler:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.progress = ProgressDisplay(shown=settings.progress)
        # By execution, or for an isolated stage by its title.
        self._executors: dict[str, Executor] = {
            "inline": Inline(),
            "threads": Threads(settings.concurrency * _THREADS_PER_CALL),
            "workers": Workers(settings.jobs),
        }
        self._reported: set[str] = set()

    def close(self) -> None:
        for executor in self._executors.values():
            executor.close()

    def prepare(self, stage: Stage[Item, Answer], name: str) -> None:
        """Loads a user's code, so that a fault in it stops the run before any work."""
        if stage.execution == "isolated":
            workers = Workers(self._settings.jobs, self._settings.timeout)
            self._executors[stage.title] = workers
            try:
                workers.call(stage.work, [])
            except DocumentError as error:
                raise InputError(f"{name} does not load: {error}.") from error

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
            executor = self._executors.get(stage.title) or self._executors[stage.execution]
            with self.progress.stage(stage.title, len(pending)) as advance:
                for position, answer in executor.map(stage, [items[index] for index in pending]):
                    answers[pending[position]] = answer
                    if isinstance(answer, DocumentError):
                        self._report_first_failure(stage.title, answer)
                    elif caching:
                        caching.store.put(keys[pending[position]], caching.dump(answer))
                    advance()
        return [answers[index] for index in range(len(items))]

    def _report_first_failure(self, title: str, error: DocumentError) -> None:
        if title not in self._reported:
            self._reported.add(title)
            log.warning("%s: a document failed, and the rest go on: %s", title, error)
