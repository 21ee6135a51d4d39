"""The anonymizing stage, and the rules for reusing a method's stored outputs."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from adversaries.support.cache import Store, cache_folder, digest
from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Dataset, Document, Output
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler
from spia_eval.settings import Settings

log = logging.getLogger(__name__)

_UNFINISHED = "unfinished"


def _load(stored: Any) -> Output:
    text, spans = stored
    return Output(text, None if spans is None else tuple((start, end) for start, end in spans))


class Anonymizing:
    """One method's part in a run. `cleanup` closes what it opens."""

    def __init__(
        self, method: Method, datasets: Sequence[Dataset], settings: Settings, cleanup: ExitStack
    ) -> None:
        self._method = method
        self._journal: Path | None = None
        anonymizer = method.anonymizer
        cleanup.callback(anonymizer.close)
        identity = digest([dict(anonymizer.traits.signature), settings.protocol])
        store = self._store(identity, datasets, settings, cleanup)
        caching = (
            None
            if store is None
            else Caching[Document, Output](
                store,
                key=lambda document: [identity, settings.method_version, digest(repr(document))],
                dump=lambda output: [output.text, output.spans],
                load=_load,
            )
        )
        self.stage = Stage(
            f"Running {method.label}",
            anonymizer.anonymize,
            anonymizer.traits.execution,
            characters=lambda document: len(document.text),
            caching=caching,
        )

    def outputs(
        self, documents: Sequence[Document], scheduler: Scheduler
    ) -> list[Output | DocumentError]:
        return scheduler.run(self.stage, list(map(self._method.view_of, documents)))

    def finish(self) -> None:
        """The run is whole, so a user's method starts afresh next time."""
        if self._journal:
            shutil.rmtree(self._journal, ignore_errors=True)

    def _store(
        self, identity: str, datasets: Sequence[Dataset], settings: Settings, cleanup: ExitStack
    ) -> Store | None:
        reuse = self._method.anonymizer.traits.reuse
        if reuse == "never":
            return None
        if reuse == "always" or settings.method_version:
            return Store("outputs", reuse=settings.cache)
        from filelock import FileLock, Timeout

        name = digest([identity, str(Path.cwd()), [dataset.digest for dataset in datasets]])
        journal = cache_folder(_UNFINISHED) / name
        try:
            cleanup.enter_context(FileLock(journal.with_suffix(".lock"), timeout=0, mode=0o600))
        except Timeout:
            # The same run is going on elsewhere: it was not interrupted.
            return None
        self._journal = journal
        if not settings.cache:
            self.finish()
        elif kept := sum(1 for _ in journal.glob("*/[!.]*")):
            log.warning(
                "Resuming an interrupted run: reusing %s outputs of %s. "
                "If the method has changed since, run again with --no-cache.",
                f"{kept:,}",
                self._method.label,
            )
        return Store(f"{_UNFINISHED}/{name}")
