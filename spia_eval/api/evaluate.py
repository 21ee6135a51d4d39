"""`run`, `audit` and their dry run."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from adversaries.support.private_files import replacing
from spia_eval.api.explaining import explain, survey_for, write_presidio_configs
from spia_eval.api.planning import Datasets, Methods, plan_audit, plan_run
from spia_eval.api.run_result import Run
from spia_eval.datasets import Data
from spia_eval.execution.scheduler import Scheduler
from spia_eval.report.html import write_report
from spia_eval.report.survey import Survey
from spia_eval.review.decisions import Review
from spia_eval.review.saved import under_review
from spia_eval.runs.plan import Plan
from spia_eval.runs.runner import finish_all, scored_corpus
from spia_eval.runs.summary import Summarizer
from spia_eval.settings import OPTIONS, Settings, options_of
from spia_eval.stats.new_leaks import check_no_new_leak
from spia_eval.store import folder as store
from spia_eval.store.schema import RoleUsage, RunSummary

Function = TypeVar("Function", bound=Callable[..., Any])
_OF_RUNS, _OF_AUDITS = options_of("run"), options_of("audit")


def documenting(names: Sequence[str]) -> Callable[[Function], Function]:
    """Lists the options in a function's docstring."""

    def document(function: Function) -> Function:
        lines = [f"{name}={getattr(Settings, name)!r}: {OPTIONS[name].help}" for name in names]
        function.__doc__ = "\n    ".join([f"{inspect.getdoc(function)}\n\nOptions:", *lines])
        return function

    return document


@documenting(_OF_RUNS)
def run(methods: Methods, datasets: Datasets = None, **options: Any) -> Run:
    """Evaluates every method on every dataset, as `spia-eval run` does.

    A method is written as for `--method`, or is a function from text to text or to
    (text, spans). A mapping gives them labels. Raises InputError on bad input.
    """
    return execute(plan_run(methods, datasets, Settings.of(options, _OF_RUNS)))


@documenting(_OF_AUDITS)
def audit(path: Data, methods: Methods = (), **options: Any) -> Run:
    """Evaluates methods on your own unlabelled text, as `spia-eval audit` does.

    `path` may also be a frame, a Hugging Face dataset, or an iterable of rows or strings.
    """
    return execute(plan_audit(path, methods, Settings.of(options, _OF_AUDITS, mode="audit")))


@documenting(_OF_RUNS)
def estimate(methods: Methods, datasets: Datasets = None, **options: Any) -> dict[str, RoleUsage]:
    """The model calls, tokens and cost of the same `run`, by role. Sends nothing."""
    from spia_eval.runs.dry_run import estimate_plan

    return estimate_plan(plan_run(methods, datasets, Settings.of(options, _OF_RUNS, dry_run=True)))


def execute(plan: Plan) -> Run:
    with ExitStack() as stack:
        stack.enter_context(closing(plan.settings))
        review = None if plan.settings.review is None else Review(plan.settings.review)
        names = [store.REVIEW_FILE] * bool(review) + list(store.RUN_FILES)
        folder, drafts = stack.enter_context(store.new_run(plan.settings.out, names))
        scheduler = stack.enter_context(closing(Scheduler(plan.settings)))
        summarizer, survey, path = Summarizer(plan), survey_for(plan), drafts[store.RECORDS_FILE]
        corpus = stack.enter_context(scored_corpus(plan, scheduler))
        with replacing(path) as lines:
            for line, counted, outline in finish_all(plan, scheduler, corpus):
                summarizer.add(counted)
                survey.add(outline)
                lines.write(line + "\n")
        summary, read = summarizer.summary(corpus), partial(store.read_records, path)
        if review:
            summary = _apply(review, plan, summary, drafts)
            survey = Survey.of(summary, read())
        if earlier := plan.checks.known_leaks:
            summary.gates += check_no_new_leak(
                earlier, summary.results, read(), plan.settings.chosen_attributes
            )
        explain(summary, survey, read, plan, scheduler)
        with replacing(drafts[store.SUMMARY_FILE]) as file:
            file.write(store.to_json(summary, indent=2) + "\n")
        rows = review.rows() if review else ()
        write_report(summary, read, drafts[store.REPORT_FILE], survey=survey, review=rows)
        write_presidio_configs(summary, folder)
        (folder / store.REVIEW_FILE).unlink(missing_ok=True)
    return Run(summary, folder.absolute())


def _apply(review: Review, plan: Plan, summary: RunSummary, drafts: dict[str, Path]) -> RunSummary:
    path = drafts[store.RECORDS_FILE]
    run = under_review(store.SavedRun(summary, path.parent, path.name), review, plan.checks.earlier)
    with replacing(path) as lines:
        lines.writelines(store.record_to_json(record) + "\n" for record in run.records())
    review.save(drafts[store.REVIEW_FILE])
    return run.summary
