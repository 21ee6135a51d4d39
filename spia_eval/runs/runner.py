"""Takes a plan's documents through the stages, a round at a time, and yields their records."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from adversaries.support.cache import Store, digest, source_digest
from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.adversaries.saved import SavedInferences
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, Evaluation, Evaluator, Readings
from spia_eval.execution.executors import Caching, Stage
from spia_eval.execution.scheduler import Scheduler
from spia_eval.runs.outputs import Anonymizing
from spia_eval.runs.plan import Plan
from spia_eval.runs.readings import Reader, Reading, other_documents
from spia_eval.runs.rounds import Block, rounds
from spia_eval.store.schema import Record, StoredEvaluation


@dataclass
class _Trial:
    """One document under one method, filled in stage by stage."""

    document: Document
    record: Record
    output: Output | None
    rewritten: bool
    readings: Readings | None = None
    # Hashes of all that an evaluator is shown.
    key: list[object] = field(default_factory=list)
    readings_key: list[object] = field(default_factory=list)


def run_plan(plan: Plan) -> Generator[Record, None, None]:
    with ExitStack() as cleanup:
        scheduler = Scheduler(plan.settings)
        cleanup.callback(scheduler.close)
        stages = [Anonymizing(each, plan.datasets, plan.settings, cleanup) for each in plan.methods]
        for method, each in zip(plan.methods, stages, strict=True):
            scheduler.prepare(each.stage, method.label)
        total, done = sum(dataset.size for dataset in plan.datasets), 0
        for blocks in rounds(plan.datasets):
            size = sum(len(block.documents) for block in blocks)
            scheduler.progress.position = f" ({done:,} of {total:,} done)" if size < total else ""
            trials = _anonymize(plan, stages, blocks, scheduler)
            _infer(plan, blocks, trials, scheduler)
            for evaluator in plan.evaluators:
                _evaluate(plan, evaluator, trials, scheduler)
            yield from (trial.record for trial in trials)
            done += size
        if not plan.settings.cost_cap_reached:
            for stage in stages:
                stage.finish()


def _anonymize(
    plan: Plan, stages: Sequence[Anonymizing], blocks: Sequence[Block], scheduler: Scheduler
) -> list[_Trial]:
    placed = [(block.dataset, document) for block in blocks for document in block.documents]
    documents = [document for _, document in placed]
    keys = [digest(repr(document)) for document in documents]
    trials = []
    for method, stage in zip(plan.methods, stages, strict=True):
        answers = stage.outputs(documents, scheduler)
        for (dataset, document), key, answer in zip(placed, keys, answers, strict=True):
            record = Record(
                dataset=dataset.name, method=method.label, id=document.id, text=document.text
            )
            trial = _Trial(document, record, None, method.anonymizer.traits.rewrites)
            if isinstance(answer, DocumentError):
                record.errors["anonymizer"] = str(answer)
            else:
                trial.output = answer
                trial.key = [key, digest([answer.text, answer.spans]), trial.rewritten]
                record.output = answer.text
                record.spans = None if answer.spans is None else list(answer.spans)
            trials.append(trial)
    return trials


def _infer(
    plan: Plan, blocks: Sequence[Block], trials: Sequence[_Trial], scheduler: Scheduler
) -> None:
    if plan.adversary is None:
        return
    documents = [each for block in blocks for each in block.documents if plan.is_read(each)]
    texts = [(t, t.output.text) for t in trials if t.output and plan.is_read(t.document)]
    saved = isinstance(plan.adversary, SavedInferences)
    controls: dict[str, Reading | DocumentError]
    if isinstance(plan.adversary, SavedInferences):
        controls = {each.id: Reading(plan.adversary.subjects_of(each)) for each in documents}
        found = [controls[trial.document.id] for trial, _ in texts]
    else:
        reader = Reader(plan.adversary, plan.settings)
        # Each original beside its outputs: a run that hits its cost cap has whole documents.
        wanted = {each.id: [each.text] for each in documents}
        for trial, text in texts:
            wanted[trial.document.id].append(text)
        by_text = reader.read((text for group in wanted.values() for text in group), scheduler)
        controls = {each.id: by_text[each.text] for each in documents}
        found = [by_text[text] for _, text in texts]
    others: dict[str, list[Reading]] = {}
    for block in blocks:
        read = [each for each in block.documents if each.id in controls]
        others |= other_documents(read, controls, plan.settings.seed)
    for (trial, _), reading in zip(texts, found, strict=True):
        control = controls[trial.document.id]
        if isinstance(reading, DocumentError):
            trial.record.errors["adversary"] = str(reading)
        elif isinstance(control, DocumentError):
            trial.record.errors["adversary"] = f"on the original: {control}"
        else:
            shuffled = others[trial.document.id]
            trial.readings = Readings(
                reading.subjects,
                None if saved else control.subjects,
                [each.subjects for each in shuffled],
                plan.adversary.traits,
            )
            trial.readings_key = [
                saved,
                repr(plan.adversary.traits),
                *(each.key for each in (reading, control, *shuffled)),
            ]


def _evaluate_each(
    evaluator: Evaluator, batch: list[tuple[object, Case]]
) -> Iterator[Evaluation | DocumentError]:
    for _, case in batch:
        try:
            yield evaluator.evaluate(case)
        except (InputError, OSError):
            raise
        except Exception as error:
            yield DocumentError(describe(error))


def _evaluate(
    plan: Plan, evaluator: Evaluator, trials: Sequence[_Trial], scheduler: Scheduler
) -> None:
    reads, calls_model = evaluator.reads, plan.calls_model(evaluator)
    due = [trial for trial in trials if evaluator.applies_to(trial.document)]
    ready, cases = [], list[tuple[object, Case]]()
    for trial in due:
        if trial.output and (trial.readings or not reads):
            ready.append(trial)
            case = Case(
                trial.document, trial.output, trial.readings if reads else None, trial.rewritten
            )
            cases.append(([trial.key, reads and trial.readings_key], case))
    stage: Stage[tuple[object, Case], Evaluation] = Stage(
        f"Scoring {evaluator.name}",
        partial(_evaluate_each, evaluator),
        "threads" if calls_model else "workers",
        characters=lambda item: len(item[1].document.text),
        caching=None if calls_model else _caching(plan, evaluator),
    )
    for trial, answer in zip(ready, scheduler.run(stage, cases), strict=True):
        if isinstance(answer, DocumentError):
            trial.record.errors[evaluator.name] = str(answer)
            continue
        if answer.failure:
            trial.record.errors[evaluator.name] = answer.failure
        trial.record.evaluations[evaluator.name] = StoredEvaluation(
            counts=answer.counts, findings=dict(answer.findings)
        )
    for trial in due:
        _charge_failure(evaluator, trial)


def _charge_failure(evaluator: Evaluator, trial: _Trial) -> None:
    scored = trial.record.evaluations.get(evaluator.name)
    if scored is None or evaluator.name in trial.record.errors:
        kept = scored.counts if scored else {}
        trial.record.forfeits[evaluator.name] = {
            name: count
            for name, count in evaluator.forfeit(trial.document).items()
            if name not in kept
        }


def _caching(plan: Plan, evaluator: Evaluator) -> Caching[tuple[object, Case], Evaluation]:
    code = source_digest(
        "spia_eval.evaluators",
        "adversaries.text",
        "adversaries.attributes",
        "adversaries.countries",
        "qlb",
    )
    identity = digest(
        [plan.mode, evaluator.name, dict(evaluator.signature()), plan.settings.protocol, code]
    )
    return Caching(
        Store("evaluations", reuse=plan.settings.cache),
        key=lambda item: [identity, item[0]],
        dump=lambda evaluation: [evaluation.counts, evaluation.findings, evaluation.failure],
        load=lambda stored: Evaluation(*stored),
    )
