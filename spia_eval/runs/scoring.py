"""The evaluators' stage."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from adversaries.base import AdversaryTraits, Execution
from adversaries.support.cache import digest, source_digest
from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, Evaluation, Evaluator, Readings, applies
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler, Steps
from spia_eval.execution.stored_answers import StoredAnswers
from spia_eval.runs.plan import Plan
from spia_eval.runs.trial import PackedReadings, Trial, unpack_people
from spia_eval.store.schema import Record, StoredEvaluation


class _PackedCase(NamedTuple):
    document: Document
    output: Output
    readings: Sequence[PackedReadings]
    rewritten: bool


class _Scores(NamedTuple):
    # JSON: by evaluator, the fields of its Evaluation, or why it failed.
    packed: str
    failed: bool = False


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
        self._stage: Stage[_PackedCase, _Scores] = Stage(
            f"Scoring {names}",
            partial(_evaluate_each, evaluators, plan.context.adversaries),
            execution,
            characters=lambda case: len(case.document.text),
            # A model's replies are stored by the client, and a user's code can change unseen.
            caching=_caching(plan, evaluators) if execution == "workers" else None,
        )
        scheduler.prepare(self._stage, names)

    def evaluate(self, trials: Sequence[Trial]) -> Steps[None]:
        ready, cases = [], []
        for trial in trials:
            if trial.output and _due(self._evaluators, trial):
                ready.append(trial)
                readings = trial.readings if self._reads else ()
                cases.append(_PackedCase(trial.document, trial.output, readings, trial.rewritten))
        answers = yield from self._scheduler.steps(self._stage, cases)
        for trial, answer in zip(ready, answers, strict=True):
            if isinstance(answer, DocumentError):
                due = _due(self._evaluators, trial)
                trial.record.errors |= {each.name: str(answer) for each in due}
                continue
            for name, score in json.loads(answer.packed).items():
                if isinstance(score, str):
                    trial.record.errors[name] = score
                    self._scheduler.report_first_failure(f"Scoring {name}", score)
                else:
                    store_evaluation(trial.record, name, Evaluation(*score))
        for trial in trials:
            for evaluator in self._evaluators:
                _charge_failure(evaluator, trial.record, trial.document)


def _due(evaluators: Sequence[Evaluator], case: Trial | _PackedCase) -> list[Evaluator]:
    return [e for e in evaluators if applies(e, case.document) and (case.readings or not e.reads)]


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


def _evaluate_each(
    evaluators: Sequence[Evaluator],
    adversaries: Mapping[str, AdversaryTraits],
    batch: list[_PackedCase],
) -> Iterator[_Scores]:
    for evaluator in evaluators:
        if not batch or any(applies(evaluator, case.document) for case in batch):
            evaluator.load()
    for case in batch:
        readings = [
            Readings(
                unpack_people(packed.output),
                None if packed.original is None else unpack_people(packed.original),
                list(map(unpack_people, packed.other_documents)),
                traits,
                name,
            )
            for packed, (name, traits) in zip(case.readings, adversaries.items(), strict=False)
        ]
        earlier: dict[str, Evaluation] = {}
        shared = Case(case.document, case.output, readings, case.rewritten, earlier)
        scores = {
            each.name: _score(each, shared if each.reads else replace(shared, readings=()), earlier)
            for each in _due(evaluators, case)
        }
        yield _Scores(json.dumps(scores), any(isinstance(each, str) for each in scores.values()))


def _score(evaluator: Evaluator, case: Case, earlier: dict[str, Evaluation]) -> list[object] | str:
    try:
        done = earlier[evaluator.name] = evaluator.evaluate(case)
    except (InputError, OSError):
        raise
    except Exception as error:
        return describe(error)
    return [done.counts, dict(done.findings), done.failure, done.unchecked]


def _charge_failure(evaluator: Evaluator, record: Record, document: Document) -> None:
    scored = record.evaluations.get(evaluator.name)
    whole = (
        scored and evaluator.name not in record.errors and evaluator.name not in record.unchecked
    )
    if not whole and applies(evaluator, document):
        kept = scored.counts if scored else {}
        forfeit = evaluator.forfeit(document).items()
        record.forfeits[evaluator.name] = {name: n for name, n in forfeit if name not in kept}


def _caching(plan: Plan, evaluators: Sequence[Evaluator]) -> Caching[_PackedCase, _Scores]:
    settings, context = plan.settings, plan.context
    parts: list[object] = [[each.name, dict(each.signature())] for each in evaluators]
    if any(each.guesses for each in evaluators):
        parts += [dict(each.signature()) for each in context.guessers]
    if any(each.reads for each in evaluators):
        parts += [dict(settings.chosen_attributes.signature()), repr(context.adversaries)]
    code = source_digest("spia_eval.evaluators", __name__, "adversaries", "qlb")
    identity = digest([settings.mode, settings.protocol, parts, code])
    return Caching(
        StoredAnswers("evaluations", reuse=settings.cache),
        key=lambda case: [
            identity,
            repr(case.document),
            case.document.person,
            case.output.text,
            case.output.spans,
            case.readings,
            case.rewritten,
        ],
        dump=lambda scores: None if scores.failed else scores.packed,
        load=_Scores,
    )
