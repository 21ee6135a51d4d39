"""Takes a plan's documents through the stages, a round at a time, and yields their records."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack

from adversaries.support.errors import DocumentError
from spia_eval.execution.scheduler import Scheduler, Steps
from spia_eval.runs.combining import combined
from spia_eval.runs.outputs import Anonymizing
from spia_eval.runs.plan import Plan
from spia_eval.runs.readings import Reader, infer
from spia_eval.runs.rounds import Block, rounds
from spia_eval.runs.scoring import scorings_of
from spia_eval.runs.trial import Trial
from spia_eval.store.schema import Record


def run_plan(plan: Plan, scheduler: Scheduler) -> Generator[Record, None, None]:
    with ExitStack() as cleanup:
        stages = [Anonymizing(each, plan, scheduler, cleanup) for each in plan.methods]
        yield from combined(_records(plan, stages, scheduler), plan.evaluators)
        if not plan.settings.cost_cap_reached:
            for stage in stages:
                stage.finish()


def _records(plan: Plan, stages: Sequence[Anonymizing], scheduler: Scheduler) -> Iterator[Record]:
    reading = plan.adversaries.items() if any(each.reads for each in plan.evaluators) else ()
    readers = [Reader(name, adversary, plan, scheduler) for name, adversary in reading]
    scorings = scorings_of(plan, scheduler)

    def steps(blocks: Sequence[Block]) -> Steps[list[Trial]]:
        trials = yield from _anonymize(plan, stages, blocks)
        if readers:
            yield from infer(plan, readers, blocks, trials)
        for scoring in scorings:
            yield from scoring.evaluate(trials)
        return trials

    total, done = sum(dataset.size for dataset in plan.datasets), 0
    started = (
        (sum(len(each.text) for block in blocks for each in block.documents), steps(blocks))
        for blocks in rounds(plan.datasets)
    )
    for trials in scheduler.overlapped(started):
        done += len(trials) // len(plan.methods)
        scheduler.progress.position = f" ({done:,} of {total:,} done)" if done < total else ""
        yield from (trial.record for trial in trials)


def _anonymize(
    plan: Plan, stages: Sequence[Anonymizing], blocks: Sequence[Block]
) -> Steps[list[Trial]]:
    placed = [(block.dataset, document) for block in blocks for document in block.documents]
    documents = [document for _, document in placed]
    trials = []
    for method, stage in zip(plan.methods, stages, strict=True):
        traits = method.anonymizer.traits
        answers = yield from stage.outputs(documents)
        for (dataset, document), answer in zip(placed, answers, strict=True):
            record = Record(
                dataset=dataset.name, method=method.label, id=document.id, text=document.text
            )
            trial = Trial(document, record, None, traits.rewrites)
            if isinstance(answer, DocumentError):
                record.errors["anonymizer"] = str(answer)
            else:
                trial.output = answer
                record.output, record.nested = answer.text, answer.nested
                record.spans = None if answer.spans is None else list(answer.spans)
                record.reused = answer.reused and traits.reuse == "resume"
            trials.append(trial)
    return trials
