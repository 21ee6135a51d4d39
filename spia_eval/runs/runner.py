"""Takes a plan's documents through the stages, a round at a time, and gives their records."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from adversaries.support.errors import DocumentError
from spia_eval.execution.executors import Stage
from spia_eval.execution.scheduler import Scheduler, Steps
from spia_eval.runs.finishing import Draft, FinishedRecord, Finisher
from spia_eval.runs.outputs import Anonymizing
from spia_eval.runs.plan import Plan
from spia_eval.runs.readings import Inferring, infer
from spia_eval.runs.rounds import Section, chunks, rounds
from spia_eval.runs.scoring import scorings_of
from spia_eval.runs.whole_run import ScoredCorpus
from spia_eval.runs.work import OutputSet, Trial
from spia_eval.store.schema import Record

_DRAFTS_A_ROUND = 2_000
# Finishing costs about what scoring a text of this many times fewer characters does.
_BYTES_A_CHARACTER = 50


def run_plan(plan: Plan, scheduler: Scheduler) -> Generator[Record, None, None]:
    """For a small run inside another, whose outputs are not held against other originals."""
    plan = replace(plan, keying=None)
    with scored_corpus(plan, scheduler) as corpus:
        yield from map(_finisher(plan).record, corpus.drafts())


@contextmanager
def scored_corpus(plan: Plan, scheduler: Scheduler) -> Iterator[ScoredCorpus]:
    """The run counts as interrupted, and can be resumed, unless the block ends well."""
    with ExitStack() as cleanup, closing(ScoredCorpus(plan)) as corpus:
        stages = [
            Anonymizing(method, repeat, plan, scheduler, cleanup)
            for method in plan.methods
            for repeat in range(plan.repeats_of(method))
        ]
        for trial in _trials(plan, stages, scheduler):
            corpus.add(trial)
        yield corpus
        if not plan.settings.cost_cap_reached:
            for stage in stages:
                stage.finish()


def finish_all(plan: Plan, scheduler: Scheduler, corpus: ScoredCorpus) -> Iterator[FinishedRecord]:
    settings, work = plan.settings, _finisher(plan).finish_each
    portable = all(plan.execution_of(each) == "workers" for each in plan.evaluators)
    # A small run that comes from the cache would have to start workers for this alone.
    large = sum(each.size for each in plan.datasets) > _DRAFTS_A_ROUND and settings.jobs != 1
    stage: Stage[Draft, FinishedRecord] = Stage(
        "Writing the records",
        work,
        "workers" if portable and (large or settings.scheduler is not None) else "inline",
        characters=lambda draft: len(draft.trial) // _BYTES_A_CHARACTER,
    )

    def steps(drafts: list[Draft]) -> Steps[list[FinishedRecord]]:
        answers = yield from scheduler.steps(stage, drafts)
        return [
            next(work([draft])) if isinstance(answer, DocumentError) else answer
            for draft, answer in zip(drafts, answers, strict=True)
        ]

    in_rounds = chunks(corpus.drafts(), lambda draft: len(draft.trial), _DRAFTS_A_ROUND)
    started = ((sum(len(each.trial) for each in drafts), steps(drafts)) for drafts in in_rounds)
    for finished in scheduler.overlapped(started):
        yield from finished


def _finisher(plan: Plan) -> Finisher:
    return Finisher(plan.evaluators, plan.settings.seed, plan.settings.protocol == "strict")


def _trials(plan: Plan, stages: Sequence[Anonymizing], scheduler: Scheduler) -> Iterator[Trial]:
    reading = plan.adversaries.items() if any(each.reads for each in plan.evaluators) else ()
    readers = [Inferring(name, adversary, plan, scheduler) for name, adversary in reading]
    scorings = scorings_of(plan, scheduler)

    def steps(sections: Sequence[Section]) -> Steps[list[Trial]]:
        trials = []
        for stage in stages:
            trials += yield from _anonymize(stage, sections)
        if readers:
            yield from infer(plan, readers, sections, trials)
        for scoring in scorings:
            yield from scoring.evaluate(trials)
        return trials

    total, done = sum(dataset.size for dataset in plan.datasets), 0
    started = (
        (sum(len(each.text) for section in sections for each in section.documents), steps(sections))
        for sections in rounds(plan.datasets)
    )
    for trials in scheduler.overlapped(started):
        done += len(trials) // len(stages)
        scheduler.progress.position = f" ({done:,} of {total:,} done)" if done < total else ""
        yield from trials


def _anonymize(stage: Anonymizing, sections: Sequence[Section]) -> Steps[list[Trial]]:
    traits, trials = stage.method.anonymizer.traits, []
    for section in sections:
        output_set = OutputSet(section.dataset.name, stage.method.label, stage.repeat)
        trials += [Trial(output_set, each) for each in section.documents]
    answers = yield from stage.outputs([trial.document for trial in trials])
    for trial, answer in zip(trials, answers, strict=True):
        if isinstance(answer, DocumentError):
            trial.errors["anonymizer"] = str(answer)
        else:
            trial.output, trial.reused = answer, answer.reused and traits.reuse == "resume"
    return trials
