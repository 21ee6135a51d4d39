"""The anonymizing stage, and the rules for reusing a method's stored outputs."""

import json
import logging
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from adversaries.support.cache import cache_folder, digest
from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.nested import join, split
from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Document, Output
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler, Steps
from spia_eval.execution.stored_answers import StoredAnswers
from spia_eval.runs.plan import Plan
from spia_eval.runs.signature import method_signature
from spia_eval.runs.work import anonymize_each

log = logging.getLogger(__name__)

_UNFINISHED = "unfinished"
# Stored outputs that are made again, to tell whether a program or a service is still the same.
_SPOT_CHECKS = 3


def _load(stored: str) -> Output:
    text, spans = json.loads(stored)
    return Output(text, None if spans is None else tuple(map(tuple, spans)), reused=True)


class Anonymizing:
    """One method's part in a run, under one seed. `cleanup` closes what it opens."""

    def __init__(
        self, method: Method, repeat: int, plan: Plan, scheduler: Scheduler, cleanup: ExitStack
    ) -> None:
        settings = plan.settings
        anonymizer = method.anonymizer.with_seed(settings.seed + repeat)
        method = replace(method, anonymizer=anonymizer)
        self.method, self.repeat, self._scheduler = method, repeat, scheduler
        self._journal: Path | None = None
        self._checked = not settings.resume
        cleanup.callback(anonymizer.close)
        # A method that takes no seed may sample all the same, so each repeat has its own outputs.
        parts = [method_signature(method, settings), settings.protocol, *[repeat] * bool(repeat)]
        identity = digest(parts)
        store = self._store(identity, plan, cleanup)
        self._stage = Stage(
            f"Running {method.label}" + f", repeat {repeat + 1}" * bool(repeat),
            partial(anonymize_each, anonymizer),
            anonymizer.traits.execution,
            characters=lambda document: len(document.text),
            caching=None
            if store is None
            else Caching[Document, Output](
                store,
                key=lambda document: [identity, settings.method_version, digest(repr(document))],
                dump=lambda output: json.dumps([output.text, output.spans]),
                load=_load,
            ),
        )
        scheduler.prepare(self._stage, method.label)
        traits = anonymizer.traits
        costly = traits.reuse != "never" or "method_module" in traits.signature
        if settings.scheduler is not None and traits.execution == "inline" and costly:
            log.warning("%s runs on this machine, not on the cluster.", method.label)

    def outputs(self, documents: Sequence[Document]) -> Steps[list[Output | DocumentError]]:
        anonymizer = self.method.anonymizer
        shown = list(map(self.method.view_of, split(anonymizer, documents)))
        if self._journal and not self._checked:
            self._resume(shown)
        answers = yield from self._scheduler.steps(self._stage, shown)
        return join(anonymizer, documents, answers)

    def finish(self) -> None:
        """The run is whole, so a user's method starts afresh next time."""
        if self._journal:
            shutil.rmtree(self._journal, ignore_errors=True)

    def _resume(self, documents: Sequence[Document]) -> None:
        """A change in a py: method's code gives it another journal. Others are spot-checked."""
        self._checked, caching = True, self._stage.caching
        assert caching and self._journal
        keys = [digest(caching.key(each)) for each in documents]
        stored = zip(documents, caching.store.get(keys), strict=True)
        kept = [(document, _load(output)) for document, output in stored if output is not None]
        if kept and self._stage.execution != "isolated":
            # An output that the method changed says most about it.
            tried = sorted(kept, key=lambda pair: pair[0].text == pair[1].text)[:_SPOT_CHECKS]
            again = self._scheduler.run(replace(self._stage, caching=None), [d for d, _ in tried])
            if again != [output for _, output in tried]:
                kept = []
                log.warning(
                    "%s no longer gives the outputs of the interrupted run, so it starts afresh.",
                    self.method.label,
                )
        if not kept:
            self.finish()
            return
        log.warning(
            "Resuming an interrupted run: reusing %s outputs of %s.",
            f"{caching.store.count():,}",
            self.method.label,
        )

    def _store(self, identity: str, plan: Plan, cleanup: ExitStack) -> StoredAnswers | None:
        reuse, settings = self.method.anonymizer.traits.reuse, plan.settings
        if reuse == "never":
            return None
        if reuse == "always" or settings.method_version:
            return StoredAnswers("outputs", reuse=settings.cache)
        from filelock import FileLock, Timeout

        name = digest([identity, str(Path.cwd()), [dataset.digest for dataset in plan.datasets]])
        journal = cache_folder(_UNFINISHED) / name
        try:
            cleanup.enter_context(FileLock(journal.with_suffix(".lock"), timeout=0, mode=0o600))
        except Timeout:
            # The same run is going on elsewhere: it was not interrupted.
            return None
        self._journal = journal
        if not (settings.cache and settings.resume):
            self.finish()
        store = StoredAnswers(f"{_UNFINISHED}/{name}", reuse=settings.resume)
        cleanup.callback(self._suggest_resuming, store)
        return store

    def _suggest_resuming(self, store: StoredAnswers) -> None:
        if self._journal and self._journal.exists() and (kept := store.count()):
            log.warning(
                "%s outputs of %s are kept. If it is unchanged, add --resume to reuse them.",
                f"{kept:,}",
                self.method.label,
            )
