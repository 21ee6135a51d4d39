"""Gives a finished run's results their causes, and writes what helps to mend them."""

from pathlib import Path

from adversaries.support.private_files import replacing
from spia_eval.causes.collector import EXAMPLES
from spia_eval.causes.presidio import presidio_configs
from spia_eval.causes.samples import read_samples
from spia_eval.causes.trials import attempt, worth_trying
from spia_eval.execution.scheduler import Scheduler
from spia_eval.report.outcomes import Lineup
from spia_eval.report.survey import Survey
from spia_eval.runs.masking_trials import can_try, try_masking
from spia_eval.runs.plan import Plan
from spia_eval.stats.verdicts import REFERENCES
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import RunSummary


def survey_for(plan: Plan) -> Survey:
    labels = [method.label for method in plan.methods]
    references = [
        method.label
        for method in plan.methods
        if method.anonymizer.traits.signature.get("method") in REFERENCES
    ]
    lineup = Lineup({dataset.name: labels for dataset in plan.datasets}, references)
    return Survey(lineup, plan.settings.seed)


def explain(
    summary: RunSummary, survey: Survey, read: ReadRecords, plan: Plan, scheduler: Scheduler
) -> None:
    drawn = []
    for result in summary.results:
        collector = survey.collector(result)
        result.causes = collector.causes()
        result.documents_with = dict(sorted(collector.documents_with.items()))
        tried = {cause.key for cause in worth_trying(result.causes) if can_try(plan, result)}
        for cause in result.causes:
            draws = collector.drawn(cause.key)[: None if cause.key in tried else EXAMPLES]
            keys = [(draw.position, cause.key) for draw in draws]
            drawn.append((result, cause, keys, cause.key in tried))
    wanted = [key for _, _, keys, _ in drawn for key in keys]
    samples = read_samples(wanted, read)
    attempts = []
    for result, cause, keys, is_tried in drawn:
        cause.examples = [samples[key].example for key in keys[:EXAMPLES]]
        if is_tried:
            attempts.append(attempt(result, cause, [samples[key] for key in keys]))
    try_masking(plan, [each for each in attempts if each.sample], scheduler)


def write_presidio_configs(summary: RunSummary, folder: Path) -> None:
    for name, config in presidio_configs(summary.results).items():
        with replacing(folder / name) as file:
            file.write(config)
