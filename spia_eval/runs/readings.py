"""The adversaries' stage: what they infer from outputs and originals, and the chance control."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from adversaries.base import Adversary
from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError
from adversaries.text.recovery import Infer, read_undisguised
from spia_eval.adversaries.saved import SavedInferences
from spia_eval.documents import Document
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler, Steps
from spia_eval.execution.stored_answers import StoredAnswers
from spia_eval.runs.keyed_text import KeyedText
from spia_eval.runs.plan import Plan
from spia_eval.runs.rounds import Section
from spia_eval.runs.work import (
    PackedReadings,
    Reading,
    Trial,
    pack_people,
    read_one_by_one,
    read_together,
)

SHUFFLES = 5


class _Round(NamedTuple):
    """One adversary's answers in a round."""

    # For each trial.
    outputs: list[Reading | DocumentError]
    # By document. Saved inferences may have none, and then the outputs' serve for chance.
    originals: dict[str, Reading | DocumentError] | None


class Inferring:
    """Has one adversary read each distinct text of a round once."""

    def __init__(self, name: str, adversary: Adversary, plan: Plan, scheduler: Scheduler) -> None:
        self.name, self.adversary, self._scheduler = name, adversary, scheduler
        traits, settings = adversary.traits, plan.settings
        self._attributes = settings.chosen_attributes
        signature = {**adversary.signature(), **self._attributes.signature()}
        read: Infer = adversary.infer
        if settings.protocol == "strict" and not traits.recovers:
            read, signature = partial(read_undisguised, read), signature | {"recovered": "yes"}
        identity, store = digest(signature), StoredAnswers("readings", reuse=settings.cache)
        caching = Caching[str, Reading](store, lambda text: [identity, text], str, str)
        self._stage: Stage[str, Reading] = Stage(
            f"Inferring who the people are ({name})",
            partial(read_one_by_one if traits.execution == "inline" else read_together, read),
            traits.execution,
            characters=len,
            caching=caching if traits.cached else None,
        )
        scheduler.prepare(self._stage, name)

    def read(self, documents: Sequence[Document], trials: Sequence[Trial]) -> Steps[_Round]:
        if isinstance(saved := self.adversary, SavedInferences):
            before = {each.id: saved.subjects_of(each, None) for each in documents}
            return _Round(
                [
                    pack_people(saved.subjects_of(t.document, t.output_set.method) or ())
                    for t in trials
                ],
                {id: pack_people(each) for id, each in before.items() if each is not None} or None,
            )
        # Each original beside its outputs: a run that hits its cost cap has whole documents.
        originals = {each.id: KeyedText(each, self._attributes) for each in documents}
        outputs = [KeyedText(trial.output, self._attributes) for trial in trials if trial.output]
        wanted = {id: [each.text] for id, each in originals.items()}
        for trial, output in zip(trials, outputs, strict=True):
            wanted[trial.document.id].append(output.text)
        # Given one length, they also share a batch, where the sentences in common are read once.
        lengths = {text: max(map(len, group)) for group in wanted.values() for text in group}
        stage = replace(self._stage, characters=lengths.__getitem__)
        answers = yield from self._scheduler.steps(stage, list(lengths))
        by_text = dict(zip(lengths, answers, strict=True))
        return _Round(
            [each.quoting_the_source(by_text[each.text]) for each in outputs],
            {id: each.quoting_the_source(by_text[each.text]) for id, each in originals.items()},
        )


def infer(
    plan: Plan, readers: Sequence[Inferring], sections: Sequence[Section], trials: Sequence[Trial]
) -> Steps[None]:
    """Gives each trial every adversary's readings. If one of them failed on it, it has failed."""
    documents = [each for section in sections for each in section.documents if plan.is_read(each)]
    due = [trial for trial in trials if trial.output and plan.is_read(trial.document)]
    rounds = []
    for reader in readers:
        rounds.append((yield from reader.read(documents, due)))
    for method in plan.methods:
        own = [
            (at, trial) for at, trial in enumerate(due) if trial.output_set.method == method.label
        ]
        controls = [
            each.originals or {trial.document.id: each.outputs[at] for at, trial in own}
            for each in rounds
        ]
        others: dict[str, list[str]] = {}
        for section in sections:
            ids = [each.id for each in section.documents]
            read = [id for id in ids if all(isinstance(c.get(id), Reading) for c in controls)]
            others |= _shuffled(read, plan.settings.seed)
        for at, trial in own:
            id, readings = trial.document.id, []
            for reader, answers, control in zip(readers, rounds, controls, strict=True):
                output, original = answers.outputs[at], control[id]
                who = f"{reader.name}: " if len(readers) > 1 else ""
                if isinstance(output, DocumentError):
                    trial.errors["adversary"] = f"{who}{output}"
                elif isinstance(original, DocumentError):
                    trial.errors["adversary"] = f"{who}on the original: {original}"
                else:
                    before = original if answers.originals else None
                    chance = [str(control[other]) for other in others.get(id, ())]
                    readings.append(PackedReadings(output, before, chance))
            trial.readings = () if "adversary" in trial.errors else readings


def _shuffled(ids: Sequence[str], seed: int) -> dict[str, list[str]]:
    """For each id, a few of the others: seeded shuffles with no fixed point."""
    ring = sorted(ids)
    random.Random(seed).shuffle(ring)
    shifts = range(1, min(SHUFFLES + 1, len(ring)))
    return {id: [ring[(at + shift) % len(ring)] for shift in shifts] for at, id in enumerate(ring)}
