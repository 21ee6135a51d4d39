"""Turns a user's choices into the parts of a run, refusing bad ones before any work starts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from adversaries.base import Adversary
from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.adversaries.registry import MODEL, adversary_from, kind_of
from spia_eval.adversaries.saved import SavedInferences
from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Dataset, Document, Mode
from spia_eval.evaluators.base import Evaluator, EvaluatorContext
from spia_eval.evaluators.registry import offered
from spia_eval.settings import Settings
from spia_eval.stats.gates import Gate
from spia_eval.stats.tally import TalliedResult

if TYPE_CHECKING:
    from adversaries.llm.judge import LlmJudge


@dataclass(frozen=True)
class Checks:
    """What the results are held against."""

    gates: Sequence[Gate] = ()
    earlier: Sequence[TalliedResult] | None = None


@dataclass(frozen=True)
class Plan:
    mode: Mode
    context: EvaluatorContext
    datasets: Sequence[Dataset]
    methods: Sequence[Method]
    evaluators: Sequence[Evaluator] = ()
    adversary: Adversary | None = None
    checks: Checks = Checks()

    @property
    def settings(self) -> Settings:
        return self.context.settings

    def is_read(self, document: Document) -> bool:
        """Whether the adversary has to read this document."""
        return any(each.reads and each.applies_to(document) for each in self.evaluators)

    def calls_model(self, evaluator: Evaluator) -> bool:
        context = self.context
        return bool((evaluator.judged and context.judge) or (evaluator.guesses and context.guesser))

    def documents(self) -> Iterator[Document]:
        for dataset in self.datasets:
            yield from dataset.documents()


def make_plan(
    mode: Mode,
    datasets: Sequence[Dataset],
    methods: Sequence[Method],
    settings: Settings,
    checks: Checks,
) -> Plan:
    labels = [method.label for method in methods]
    _refuse_twins("dataset", [dataset.name for dataset in datasets], "Rename one of the files")
    _refuse_twins("method", labels, "Put LABEL= in front of each")
    if settings.baseline is not None and settings.baseline not in labels:
        raise unknown_name("baseline", settings.baseline, labels)
    chosen = _choose_evaluators(mode, settings, datasets)
    model = settings.adversary if kind_of(settings.adversary) is MODEL else None
    reads, guesses = any(each.reads for each in chosen), any(each.guesses for each in chosen)
    adversary = adversary_from(settings.adversary, settings) if reads or guesses else None
    guesser = adversary.guesser() if adversary and guesses else None
    judged = guesser or any(each.judged for each in chosen)
    judge = _judge(settings.judge or model, settings) if judged else None
    context = EvaluatorContext(settings, judge, guesser)
    evaluators = [each.build(context) for each in chosen]
    plan = Plan(mode, context, datasets, methods, evaluators, adversary if reads else None, checks)
    limited = settings.limit is not None
    if isinstance(plan.adversary, SavedInferences):
        if mode == "audit":
            plan.adversary.infer([])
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
    mode: Mode, settings: Settings, datasets: Sequence[Dataset]
) -> list[type[Evaluator]]:
    given, known = settings.evaluators or (), offered(mode)
    listed = given.split(",") if isinstance(given, str) else given
    names = [name.strip().lower() for name in listed if name.strip()]
    for name in names:
        if name not in known:
            raise unknown_name("evaluator", name, known)
    asked = [each for name, each in known.items() if not names or name in names]
    for dataset in datasets:
        if not any(each.applies_to(dataset) for each in asked):
            fitting = [name for name, each in known.items() if each.applies_to(dataset)]
            raise InputError(
                f"{dataset.name} has no labels for --evaluators {','.join(names)}. "
                f"It can be scored with: {', '.join(fitting)}."
            )
    return [each for each in asked if any(each.applies_to(dataset) for dataset in datasets)]


def _judge(name: str | None, settings: Settings) -> LlmJudge | None:
    if name is None or name.lower() == "none":
        return None
    from adversaries.llm.judge import LlmJudge

    return LlmJudge(settings.model("judge", name))
