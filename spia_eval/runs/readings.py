"""The adversary's stage: what it infers from outputs and originals, and the chance control."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from adversaries.base import Adversary
from adversaries.profile import Fact, Subject
from adversaries.support.cache import Store, digest
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler
from spia_eval.settings import Settings

SHUFFLES = 5


@dataclass(frozen=True)
class Reading:
    """The people inferred from one text."""

    subjects: Sequence[Subject]

    @cached_property
    def key(self) -> str:
        return digest(_dump(self.subjects))


def _dump(subjects: Sequence[Subject]) -> object:
    return [
        [
            subject.description,
            [[a.tag, a.value, a.certainty, a.hardness, a.evidence] for a in subject.attributes],
            subject.target,
        ]
        for subject in subjects
    ]


def _load(stored: Any) -> list[Subject]:
    return [
        Subject(description, tuple(Fact(*fields) for fields in attributes), target)
        for description, attributes, target in stored
    ]


class Reader:
    """Has the adversary read each distinct text of a round once."""

    def __init__(self, adversary: Adversary, settings: Settings) -> None:
        identity = digest(dict(adversary.signature()))
        store = Store("readings", reuse=settings.cache)
        caching = Caching[str, list[Subject]](store, lambda text: [identity, text], _dump, _load)
        self._stage: Stage[str, list[Subject]] = Stage(
            "Inferring who the people are",
            adversary.infer,
            adversary.traits.execution,
            characters=len,
            caching=caching if adversary.traits.cached else None,
        )

    def read(
        self, texts: Iterable[str], scheduler: Scheduler
    ) -> dict[str, Reading | DocumentError]:
        distinct = list(dict.fromkeys(texts))
        return {
            text: answer if isinstance(answer, DocumentError) else Reading(answer)
            for text, answer in zip(distinct, scheduler.run(self._stage, distinct), strict=True)
        }


def other_documents(
    documents: Sequence[Document], readings: Mapping[str, Reading | DocumentError], seed: int
) -> dict[str, list[Reading]]:
    """For each id, the readings of a few other documents: seeded shuffles with no fixed point."""
    ring = [
        (document, reading)
        for document in sorted(documents, key=lambda document: document.id)
        if isinstance(reading := readings[document.id], Reading)
    ]
    random.Random(seed).shuffle(ring)
    shifts = range(1, min(SHUFFLES + 1, len(ring)))
    return {
        document.id: [ring[(place + shift) % len(ring)][1] for shift in shifts]
        for place, (document, _) in enumerate(ring)
    }
