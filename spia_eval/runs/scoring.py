"""The evaluators' stage."""

import hashlib
from collections.abc import Sequence
from functools import partial

from adversaries.base import Execution
from adversaries.support.cache import digest, source_digest
from adversaries.support.errors import DocumentError
from spia_eval.evaluators.base import Evaluator
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler, Steps
from spia_eval.execution.stored_answers import StoredAnswers
from spia_eval.runs.plan import Plan
from spia_eval.runs.work import PackedCase, PackedReadings, Scores, Trial, due_for, evaluate_each


def scorings_of(plan: Plan, scheduler: Scheduler) -> "list[Scoring]":
    """Those that run in workers share one trip there, and whatever they work out from a text."""
    shared = [each for each in plan.evaluators if plan.execution_of(each) == "workers"]
    groups = [shared, *([each] for each in plan.evaluators if each not in shared)]
    placed = [(each, plan.execution_of(each[0])) for each in groups if each]
    if plan.keying and shared:
        shared.append(plan.keying)
    elif plan.keying:
        placed.append(([plan.keying], "inline"))
    return [Scoring(evaluators, execution, plan, scheduler) for evaluators, execution in placed]


class Scoring:
    """The part in a run of evaluators that score together."""

    def __init__(
        self, evaluators: list[Evaluator], execution: Execution, plan: Plan, scheduler: Scheduler
    ) -> None:
        self._evaluators, self._scheduler = evaluators, scheduler
        self._reads = any(each.reads for each in evaluators)
        names = ", ".join(each.name for each in evaluators if each.metrics) or evaluators[0].name
        self._stage: Stage[PackedCase, Scores] = Stage(
            f"Scoring {names}",
            partial(evaluate_each, evaluators, plan.context.adversaries),
            execution,
            characters=lambda case: len(case.document.text),
            # A model's replies are stored by the client, and a user's code can change unseen.
            caching=_caching(plan, evaluators) if execution == "workers" else None,
        )
        scheduler.prepare(self._stage, names)

    def evaluate(self, trials: Sequence[Trial]) -> Steps[None]:
        ready, cases = [], []
        for trial in trials:
            if trial.output and self._due(trial):
                ready.append(trial)
                readings = trial.readings if self._reads else ()
                cases.append(
                    PackedCase(trial.document, trial.output, readings, trial.output_set.method)
                )
        answers = yield from self._scheduler.steps(self._stage, cases)
        for trial, answer in zip(ready, answers, strict=True):
            if isinstance(answer, DocumentError):
                trial.errors |= {
                    each.name: str(answer) for each in self._due(trial) if each.metrics
                }
                continue
            trial.scores |= answer.packed
            trial.errors |= answer.errors
            for name, error in answer.errors.items():
                self._scheduler.report_first_failure(f"Scoring {name}", error)

    def _due(self, trial: Trial) -> list[Evaluator]:
        return due_for(self._evaluators, trial.document, read=bool(trial.readings))


def _caching(plan: Plan, evaluators: Sequence[Evaluator]) -> Caching[PackedCase, Scores]:
    settings, context = plan.settings, plan.context
    parts: list[object] = [[each.name, dict(each.signature())] for each in evaluators]
    if any(each.guesses for each in evaluators):
        parts += [dict(each.signature()) for each in context.guessers]
    if any(each.reads for each in evaluators):
        parts += [dict(settings.chosen_attributes.signature()), repr(context.adversaries)]
    ours = ("spia_eval.evaluators", "spia_eval.runs.work", "spia_eval.runs.crosscheck")
    code = source_digest(*ours, "adversaries", "qlb")
    identity = digest([settings.mode, settings.protocol, parts, code])
    return Caching(
        StoredAnswers("evaluations", reuse=settings.cache),
        key=lambda case: [
            identity,
            repr(case.document),
            case.document.person,
            [case.document.column, case.document.nested, case.output.nested],
            case.output.text,
            case.output.spans,
            list(map(_hashed, case.readings)),
        ],
        dump=_dump,
        load=lambda lines: Scores(dict(line.split("\t") for line in lines.split("\n")), {}),
    )


def _dump(scores: Scores) -> str | None:
    """A line for each evaluator. JSON escapes any tab or line break."""
    return "\n".join(map("\t".join, scores.packed.items())) if scores.reusable else None


def _hashed(readings: PackedReadings) -> str:
    """Each is a line of JSON already, and quoting it as JSON again is slow."""
    lines = [readings.output, readings.original or "", *readings.other_documents]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
