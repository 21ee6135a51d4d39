"""`run` and `audit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spia_eval.cli import options as o
from spia_eval.cli.messages import say
from spia_eval.cli.printing import print_estimate, print_run
from spia_eval.settings import Settings, options_of

if TYPE_CHECKING:
    from spia_eval.runs.plan import Plan


@o.with_options(*options_of("run"))
def run(
    methods: o.Methods = None,
    datasets: o.Datasets = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.TABLE,
    verbose: o.Verbose = False,
    dry_run: o.DryRun = False,
    **options: Any,
) -> None:
    """Score anonymizers on labelled benchmarks.

    Exit codes: 0 done, 1 a gate failed, 2 bad input, 3 incomplete.
    """
    from spia_eval.api.planning import plan_run

    settings = Settings(**options, dry_run=dry_run)
    _evaluate(plan_run(methods or (), datasets, settings), output_format, as_json, verbose)


@o.with_options(*options_of("audit"))
def audit(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV, JSON Lines, or a folder of .txt files.")
    ],
    methods: o.Methods = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.TABLE,
    verbose: o.Verbose = False,
    dry_run: o.DryRun = False,
    **options: Any,
) -> None:
    """Check an anonymizer on your own unlabelled text.

    What the adversary infers from each original stands in for gold labels.
    """
    from spia_eval.api.planning import plan_audit

    settings = Settings(**options, dry_run=dry_run, mode="audit")
    _evaluate(plan_audit(file, methods or (), settings), output_format, as_json, verbose)


def _evaluate(plan: Plan, output_format: o.Format, as_json: bool, verbose: bool) -> None:
    from spia_eval.api.evaluate import execute
    from spia_eval.causes.presidio import presidio_configs
    from spia_eval.evaluators.registry import METRICS
    from spia_eval.report.tables import metric_names
    from spia_eval.runs.dry_run import estimate_plan
    from spia_eval.store.folder import REPORT_FILE

    own = [metric.name for each in plan.evaluators for metric in each.metrics]
    # A bad name is refused before any work.
    metric_names(plan.settings.metrics, [*METRICS, *own])
    if plan.settings.dry_run:
        print_estimate(estimate_plan(plan), output_format, as_json)
        return
    finished = execute(plan)
    print_run(finished, output_format, as_json, verbose, plan.settings.metrics)
    if folder := finished.folder:
        folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
        say(f"\nAdvice, examples and every leak: {folder / REPORT_FILE}")
        for name in presidio_configs(finished.results):
            say(f"Recognizers that Presidio lacks: {folder / name}")
    raise typer.Exit(finished.exit_code)
