"""Gives a finished run's results their causes, and writes what helps to mend them."""

from pathlib import Path

from adversaries.support.private_files import replacing
from spia_eval.causes.presidio import presidio_configs
from spia_eval.causes.samples import read_samples
from spia_eval.execution.scheduler import Scheduler
from spia_eval.report.survey import Survey
from spia_eval.runs.masking_trials import Attempt, try_masking, worth_trying
from spia_eval.runs.plan import Plan
from spia_eval.stats.comparability import REFERENCES
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import RunSummary


def survey_for(plan: Plan) -> Survey:
    references = {
        method.label: method.anonymizer.traits.signature.get("method") in REFERENCES
        for method in plan.methods
    }
    return Survey(references)


def explain(
    summary: RunSummary, survey: Survey, read: ReadRecords, plan: Plan, scheduler: Scheduler
) -> None:
    survey.fill_in(summary, read)
    tried = [
        (result, cause, survey.drawn(result, cause))
        for result in summary.results
        for cause in worth_trying(plan, result)
    ]
    samples = read_samples((each for *_, drawn in tried for each in drawn), read)
    attempts = (
        Attempt.of(r, cause, [samples[each] for each in drawn]) for r, cause, drawn in tried
    )
    try_masking(plan, [each for each in attempts if each.sample], scheduler)


def write_presidio_configs(summary: RunSummary, folder: Path) -> None:
    for name, config in presidio_configs(summary.results).items():
        with replacing(folder / name) as file:
            file.write(config)
