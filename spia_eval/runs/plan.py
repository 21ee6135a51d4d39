"""Turns a user's choices into the parts of a run, refusing bad ones before any work starts."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from adversaries.profile import Adversary
from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Dataset, Document
from spia_eval.evaluators.base import Case, Evaluator
from spia_eval.evaluators.registry import FOR_AUDITS, FOR_RUNS, EvaluatorContext, Registration
from spia_eval.runs.saved_inferences import SavedInferences
from spia_eval.settings import Settings

if TYPE_CHECKING:
    from adversaries.llm.attribute_guesser import AttributeGuesser
    from adversaries.llm.judge import LlmJudge

Kind = Literal["run", "audit"]
OFFLINE = "offline"
_SAVED = "file:"


@dataclass(frozen=True)
class Scoring:
    """An evaluator that is part of this run."""

    evaluator: Evaluator[Case]
    registration: Registration
    calls_model: bool


@dataclass(frozen=True)
class Plan:
    kind: Kind
    settings: Settings
    datasets: Sequence[Dataset]
    methods: Sequence[Method]
    scorings: Sequence[Scoring]
    adversary: Adversary | SavedInferences | None
    adversary_calls_model: bool
    judge: LlmJudge | None
    guesser: AttributeGuesser | None

    def scorings_for(self, dataset: Dataset) -> list[Scoring]:
        return [scoring for scoring in self.scorings if scoring.registration.applies_to(dataset)]

    def is_read(self, document: Document) -> bool:
        """Whether the adversary has to read this document."""
        return any(
            scoring.registration.reads and scoring.registration.applies_to(document)
            for scoring in self.scorings
        )

    def documents(self) -> Iterator[Document]:
        for dataset in self.datasets:
            yield from dataset.documents()


def make_plan(
    kind: Kind,
    datasets: Sequence[Dataset],
    methods: Sequence[Method],
    settings: Settings,
    *,
    evaluators: Sequence[str] | None,
    adversary: str,
    judge: str | None,
    limited: bool,
) -> Plan:
    _refuse_twins("dataset", [dataset.name for dataset in datasets], "Rename one of the files")
    _refuse_twins("method", [method.label for method in methods], "Put LABEL= in front of each")
    chosen = _choose_evaluators(kind, evaluators, datasets)
    adversary_model = _model_named_by(adversary)
    reads = any(registration.reads for registration in chosen)
    if reads and kind == "audit" and adversary.startswith(_SAVED):
        raise InputError("An audit's adversary reads the originals too, so it cannot be file:.")
    reader = _adversary(adversary, settings) if reads else None
    models = {registration.model for registration in chosen}
    guesser = _guesser(adversary_model, settings) if "guesser" in models else None
    judged = "judge" in models or guesser
    built_judge = _judge(judge or adversary_model, settings) if judged else None
    context = EvaluatorContext(settings.protocol, built_judge, guesser, adversary == OFFLINE)
    scorings = [Scoring(each.build(context), each, each.calls_model(context)) for each in chosen]
    plan = Plan(
        kind,
        settings,
        datasets,
        methods,
        scorings,
        reader,
        adversary_model is not None,
        built_judge,
        guesser,
    )
    if isinstance(plan.adversary, SavedInferences):
        plan.adversary.check(filter(plan.is_read, plan.documents()), len(methods), limited=limited)
    for method in methods:
        method.anonymizer.check(map(method.view_of, plan.documents()), limited=limited)
    return plan


def _refuse_twins(kind: str, names: list[str], remedy: str) -> None:
    if not names:
        raise InputError(f"Name at least one {kind} with --{kind}. `spia-eval list` shows them.")
    twins = [name for name, times in Counter(names).items() if times > 1]
    if twins:
        raise InputError(f"More than one {kind} is called {first_few(twins)}. {remedy}.")


def _choose_evaluators(
    kind: Kind, names: Sequence[str] | None, datasets: Sequence[Dataset]
) -> list[Registration]:
    offered = FOR_AUDITS if kind == "audit" else FOR_RUNS
    for name in names or ():
        if name not in offered:
            raise unknown_name("evaluator", name, offered)
    asked = [each for name, each in offered.items() if not names or name in names]
    for dataset in datasets:
        if not any(each.applies_to(dataset) for each in asked):
            fitting = [name for name, each in offered.items() if each.applies_to(dataset)]
            raise InputError(
                f"{dataset.name} has no labels for --evaluators {','.join(names or ())}. "
                f"It can be scored with: {', '.join(fitting)}."
            )
    return [each for each in asked if any(each.applies_to(dataset) for dataset in datasets)]


def _model_named_by(adversary: str) -> str | None:
    if adversary == OFFLINE or adversary.startswith(_SAVED):
        return None
    if adversary == "none" or difflib.get_close_matches(adversary.lower(), [OFFLINE], cutoff=0.7):
        raise unknown_name("adversary", adversary, [OFFLINE, "PROVIDER/MODEL", "file:PATH"])
    return adversary


def _adversary(name: str, settings: Settings) -> Adversary | SavedInferences:
    if name.startswith(_SAVED):
        return SavedInferences(name.removeprefix(_SAVED))
    if name == OFFLINE:
        from adversaries.offline import OfflineAdversary

        return OfflineAdversary()
    from adversaries.llm.profiler import LlmAdversary

    return LlmAdversary(settings.model("adversary", name))


def _judge(name: str | None, settings: Settings) -> LlmJudge | None:
    if name is None or name.lower() == "none":
        return None
    from adversaries.llm.judge import LlmJudge

    return LlmJudge(settings.model("judge", name))


def _guesser(name: str | None, settings: Settings) -> AttributeGuesser | None:
    if name is None:
        return None
    from adversaries.llm.attribute_guesser import AttributeGuesser

    return AttributeGuesser(settings.model("adversary", name))
