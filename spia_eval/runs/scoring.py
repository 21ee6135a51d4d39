"""The evaluators' stage."""

from collections.abc import Iterator, Sequence
from functools import partial

from adversaries.support.cache import Store, digest, source_digest
from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.documents import Document
from spia_eval.evaluators.base import Case, Evaluation, Evaluator, applies
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler
from spia_eval.runs.plan import Plan
from spia_eval.runs.trial import Trial
from spia_eval.store.schema import Record, StoredEvaluation

# A case, after all that decides its evaluation.
Keyed = tuple[object, Case]


class Scoring:
    """One evaluator's part in a run."""

    def __init__(self, evaluator: Evaluator, plan: Plan, scheduler: Scheduler) -> None:
        self._evaluator, self._scheduler = evaluator, scheduler
        execution = plan.execution_of(evaluator)
        self._stage: Stage[Keyed, Evaluation] = Stage(
            f"Scoring {evaluator.name}",
            partial(_evaluate_each, evaluator),
            execution,
            characters=lambda item: len(item[1].document.text),
            # A model's replies are stored by the client, and a user's code can change unseen.
            caching=_caching(plan, evaluator) if execution == "workers" else None,
        )
        scheduler.prepare(self._stage, evaluator.name)

    def evaluate(self, trials: Sequence[Trial]) -> None:
        evaluator, reads = self._evaluator, self._evaluator.reads
        due = [trial for trial in trials if applies(evaluator, trial.document)]
        ready, cases = [], list[Keyed]()
        for trial in due:
            if trial.output and (trial.readings or not reads):
                ready.append(trial)
                readings = trial.readings if reads else ()
                case = Case(trial.document, trial.output, readings, trial.rewritten)
                cases.append(([trial.key, reads and trial.readings_key], case))
        for trial, answer in zip(ready, self._scheduler.run(self._stage, cases), strict=True):
            if isinstance(answer, DocumentError):
                trial.record.errors[evaluator.name] = str(answer)
            else:
                store_evaluation(trial.record, evaluator.name, answer)
        for trial in due:
            _charge_failure(evaluator, trial.record, trial.document)


def store_evaluation(record: Record, name: str, evaluation: Evaluation) -> None:
    if evaluation.failure:
        record.errors[name] = evaluation.failure
    if evaluation.unchecked:
        record.unchecked[name] = evaluation.unchecked
        record.evaluations.pop(name, None)
        return
    findings = dict(evaluation.findings)
    record.evaluations[name] = StoredEvaluation(counts=evaluation.counts, findings=findings)


def _evaluate_each(
    evaluator: Evaluator, batch: list[Keyed]
) -> Iterator[Evaluation | DocumentError]:
    evaluator.load()
    for _, case in batch:
        try:
            yield evaluator.evaluate(case)
        except (InputError, OSError):
            raise
        except Exception as error:
            yield DocumentError(describe(error))


def _charge_failure(evaluator: Evaluator, record: Record, document: Document) -> None:
    scored = record.evaluations.get(evaluator.name)
    if scored is None or evaluator.name in record.errors:
        kept = scored.counts if scored else {}
        forfeit = evaluator.forfeit(document).items()
        record.forfeits[evaluator.name] = {name: n for name, n in forfeit if name not in kept}


def _caching(plan: Plan, evaluator: Evaluator) -> Caching[Keyed, Evaluation]:
    settings = plan.settings
    guessers = [dict(each.signature()) for each in plan.context.guessers if evaluator.guesses]
    attributes = dict(settings.chosen_attributes.signature()) if evaluator.reads else {}
    code = source_digest("spia_eval.evaluators", "adversaries", "qlb")
    own = [evaluator.name, dict(evaluator.signature()), guessers, attributes]
    identity = digest([settings.mode, settings.protocol, own, code])
    return Caching(
        Store("evaluations", reuse=settings.cache),
        key=lambda item: [identity, item[0]],
        dump=lambda each: [each.counts, each.findings, each.failure, each.unchecked],
        load=lambda stored: Evaluation(*stored),
    )
