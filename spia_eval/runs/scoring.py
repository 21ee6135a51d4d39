"""The evaluators' stage."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic_core import from_json

from adversaries.base import Execution
from adversaries.support.cache import digest, source_digest
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document
from spia_eval.evaluators.base import Evaluation, Evaluator, applies
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler, Steps
from spia_eval.execution.stored_answers import StoredAnswers
from spia_eval.runs.plan import Plan
from spia_eval.runs.trial import Trial
from spia_eval.runs.work import PackedCase, PackedReadings, Scores, due_for, evaluate_each
from spia_eval.store.schema import Record, StoredEvaluation


def scorings_of(plan: Plan, scheduler: Scheduler) -> "list[Scoring]":
    """Those that run in workers share one trip there, and whatever they work out from a text."""
    shared = [each for each in plan.evaluators if plan.execution_of(each) == "workers"]
    groups = [shared, *([each] for each in plan.evaluators if each not in shared)]
    return [Scoring(each, plan.execution_of(each[0]), plan, scheduler) for each in groups if each]


class Scoring:
    """The part in a run of evaluators that score together."""

    def __init__(
        self, evaluators: list[Evaluator], execution: Execution, plan: Plan, scheduler: Scheduler
    ) -> None:
        self._evaluators, self._scheduler = evaluators, scheduler
        self._reads = any(each.reads for each in evaluators)
        names = ", ".join(each.name for each in evaluators)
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
                cases.append(PackedCase(trial.document, trial.output, readings, trial.rewritten))
        answers = yield from self._scheduler.steps(self._stage, cases)
        checked: dict[tuple[int, str], Sequence[str]] = {}
        for trial, answer in zip(ready, answers, strict=True):
            if isinstance(answer, DocumentError):
                due = self._due(trial)
                trial.record.errors |= {each.name: str(answer) for each in due}
                continue
            for name, score in _unpacked(answer).items():
                if isinstance(score, str):
                    trial.record.errors[name] = score
                    self._scheduler.report_first_failure(f"Scoring {name}", score)
                else:
                    store_evaluation(trial.record, name, Evaluation(*score))
                    checked[id(trial), name] = score[-1]
        for trial in trials:
            for evaluator in self._evaluators:
                unread = trial.output and (trial.document.unread or trial.output.unread)
                kept = checked.get((id(trial), evaluator.name), ())
                if unread and applies(evaluator, trial.document):
                    trial.record.unchecked[evaluator.name], kept = unread, ()
                _charge_failure(evaluator, trial.record, trial.document, kept)

    def _due(self, trial: Trial) -> list[Evaluator]:
        return due_for(self._evaluators, trial.document, read=bool(trial.readings))


def _unpacked(scores: Scores) -> Any:
    """pydantic is twice as fast as `json`, but cannot hold a lone surrogate."""
    try:
        return from_json(scores.packed)
    except ValueError:
        return json.loads(scores.packed)


def store_evaluation(record: Record, name: str, evaluation: Evaluation) -> None:
    if evaluation.failure:
        record.errors[name] = evaluation.failure
    if evaluation.unchecked:
        record.unchecked[name] = evaluation.unchecked
        if not evaluation.counts:
            record.evaluations.pop(name, None)
            return
    findings = dict(evaluation.findings)
    record.evaluations[name] = StoredEvaluation(counts=evaluation.counts, findings=findings)


def _charge_failure(
    evaluator: Evaluator, record: Record, document: Document, checked: Sequence[str]
) -> None:
    scored = record.evaluations.get(evaluator.name)
    whole = (
        scored and evaluator.name not in record.errors and evaluator.name not in record.unchecked
    )
    if not whole and applies(evaluator, document):
        kept = scored.counts if scored and evaluator.name not in record.unchecked else checked
        forfeit = evaluator.forfeit(document).items()
        record.forfeits[evaluator.name] = {name: n for name, n in forfeit if name not in kept}


def _caching(plan: Plan, evaluators: Sequence[Evaluator]) -> Caching[PackedCase, Scores]:
    settings, context = plan.settings, plan.context
    parts: list[object] = [[each.name, dict(each.signature())] for each in evaluators]
    if any(each.guesses for each in evaluators):
        parts += [dict(each.signature()) for each in context.guessers]
    if any(each.reads for each in evaluators):
        parts += [dict(settings.chosen_attributes.signature()), repr(context.adversaries)]
    code = source_digest("spia_eval.evaluators", "spia_eval.runs.work", "adversaries", "qlb")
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
            case.rewritten,
        ],
        dump=lambda scores: None if scores.failed else scores.packed,
        load=Scores,
    )


def _hashed(readings: PackedReadings) -> str:
    """Each is a line of JSON already, and quoting it as JSON again is slow."""
    lines = [readings.output, readings.original or "", *readings.other_documents]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
