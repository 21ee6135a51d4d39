"""Turns a user's choices into the parts of a run, refusing bad ones before any work starts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from adversaries.base import Adversary, Execution
from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.adversaries.registry import adversaries_from, default_judge
from spia_eval.adversaries.saved import SavedInferences
from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Dataset, Document
from spia_eval.evaluators.base import Evaluator, EvaluatorContext, applies, measures_privacy
from spia_eval.evaluators.registry import METRICS, Chosen, choose_evaluators
from spia_eval.evaluators.scan.pattern_files import read_patterns
from spia_eval.evaluators.utility import is_users_judge
from spia_eval.runs.crosscheck.keying import Keying
from spia_eval.settings import Settings
from spia_eval.stats.gates import Gate, parse_gate
from spia_eval.stats.tally import TalliedResult, scored_results
from spia_eval.store.folder import SavedRun

if TYPE_CHECKING:
    from adversaries.llm.judge import LlmJudge


@dataclass(frozen=True)
class Plan:
    context: EvaluatorContext
    datasets: Sequence[Dataset]
    methods: Sequence[Method]
    evaluators: Sequence[Evaluator] = ()
    adversaries: Mapping[str, Adversary] = field(default_factory=dict)
    # None where outputs are not held against other documents.
    keying: Keying | None = None
    gates: Sequence[Gate] = ()
    # The runs of --fail-on-drop and --fail-on-new-leak.
    earlier: Sequence[TalliedResult] | None = None
    known_leaks: SavedRun | None = None

    @property
    def settings(self) -> Settings:
        return self.context.settings

    def is_read(self, document: Document) -> bool:
        """Whether the adversaries have to read this document."""
        return any(each.reads and applies(each, document) for each in self.evaluators)

    def execution_of(self, evaluator: Evaluator) -> Execution:
        guessers = self.context.guessers if evaluator.guesses else ()
        asking = [each for each in self.adversaries.values() if each.traits.execution == "threads"]
        judged = self.context.judge and (evaluator.judged or guessers)
        return "threads" if judged or (guessers and asking) else evaluator.execution

    def repeats_of(self, method: Method) -> int:
        # A dry run need not ask for the traits, which can take a download.
        repeats = self.settings.repeats
        return repeats if repeats > 1 and method.anonymizer.traits.samples else 1

    def documents(self) -> Iterator[Document]:
        for dataset in self.datasets:
            yield from dataset.documents()


def make_plan(
    datasets: Sequence[Dataset],
    methods: Sequence[Method],
    settings: Settings,
    earlier: SavedRun | None,
    known_leaks: SavedRun | None = None,
) -> Plan:
    labels = [method.label for method in methods]
    _refuse_twins("dataset", [dataset.name for dataset in datasets], "Rename one of the files")
    _refuse_twins("method", labels, "Put LABEL= in front of each")
    if settings.baseline is not None and settings.baseline not in labels:
        raise unknown_name("baseline", settings.baseline, labels)
    chosen = choose_evaluators(settings, datasets)
    if known_leaks:
        # A damaged run is refused before any work.
        scored_results(known_leaks)
    tallied = scored_results(earlier) if earlier else None
    checks = _gates(settings, chosen), tallied, known_leaks
    model = default_judge(settings)
    reads, guesses = any(each.reads for each in chosen), any(each.guesses for each in chosen)
    adversaries = adversaries_from(settings) if reads or guesses else {}
    guessers = [found for each in adversaries.values() if guesses and (found := each.guesser())]
    judged = guessers or any(each.judged for each in chosen)
    judge = _judge(settings.judge or model, settings) if judged else None
    traits = {name: each.traits for name, each in adversaries.items()}
    context = EvaluatorContext(settings, judge, guessers, traits)
    evaluators = [each.build(context) if isinstance(each, type) else each for each in chosen]
    private = any(map(measures_privacy, evaluators))
    keying = Keying(read_patterns(settings.patterns, settings.encoding) if private else None)
    plan = Plan(context, datasets, methods, evaluators, adversaries, keying, *checks)
    limited = settings.limit is not None or any(dataset.partial for dataset in datasets)
    for adversary in adversaries.values():
        if reads and isinstance(adversary, SavedInferences):
            adversary.open(labels, lambda: filter(plan.is_read, plan.documents()), limited=limited)
    for method in methods:
        method.anonymizer.check(map(method.view_of, plan.documents()), limited=limited)
    return plan


def _gates(settings: Settings, evaluators: Sequence[Chosen]) -> list[Gate]:
    if settings.min_coverage > 1:
        raise InputError(f"--min-coverage is a share from 0 to 1, not {settings.min_coverage:g}.")
    gates = settings.fail_under or ()
    if isinstance(gates, Mapping):
        gates = [f"{metric}={value}" for metric, value in gates.items()]
    metrics = METRICS | {metric.name: metric for each in evaluators for metric in each.metrics}
    return [parse_gate(gate, metrics) for gate in ([gates] if isinstance(gates, str) else gates)]


def _refuse_twins(kind: str, names: list[str], remedy: str) -> None:
    if not names:
        raise InputError(f"Name at least one {kind} with --{kind}. `spia-eval list` shows them.")
    twins = [name for name, times in Counter(names).items() if times > 1]
    if twins:
        raise InputError(f"More than one {kind} is called {first_few(twins)}. {remedy}.")


def _judge(name: Any, settings: Settings) -> LlmJudge | None:
    if name is None or is_users_judge(name) or name.lower() == "none":
        return None
    from adversaries.llm.judge import LlmJudge

    return LlmJudge(settings.model("judge", name))
