"""Prints results on standard output. It is slow to import, so commands do that as they start."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typer

from spia_eval.api.run_result import Run
from spia_eval.causes.recognizers import presidio_configs
from spia_eval.cli.messages import print_json, say, was_said
from spia_eval.evaluators.registry import METRICS
from spia_eval.report import failing, sharing, terminal
from spia_eval.report.formats import render
from spia_eval.report.sections import ReportView
from spia_eval.report.tables import metric_names
from spia_eval.settings import Settings
from spia_eval.store.catalog import metrics_of
from spia_eval.store.folder import REPORT_FILE, to_json
from spia_eval.store.schema import SCHEMA, RoleUsage


def print_run(
    run: Run, chosen: str, verbose: bool, metrics: Any, *, include_text: bool = True
) -> None:
    columns = metric_names(metrics, metrics_of(run.results))
    summary = run.summary if include_text else sharing.without_text(run.summary)
    records = run.records() if include_text else sharing.pseudonymous(run.summary, run.records())
    if chosen == "json":
        typer.echo(to_json(summary, indent=2))
    elif chosen == "table":
        notes = [note for note in summary.notes if verbose or not was_said(note)]
        shown = summary.model_copy(update={"notes": notes})
        terminal.print_summary(ReportView(shown, verbose, not verbose, columns))
    else:
        if for_ci := {"junit": failing.junit, "sarif": failing.sarif}.get(chosen):
            written = for_ci(summary, records)
        else:
            named = records if chosen == "markdown" else ()
            written = render(ReportView(summary, verbose, False, columns, named), chosen)
        # A file's worth of text, so it is UTF-8 whatever the locale.
        typer.echo(written.encode(errors="backslashreplace"), nl=not written.endswith("\n"))


def print_estimate(usage: Mapping[str, RoleUsage], as_json: bool) -> None:
    if as_json:
        by_role = {role: used.model_dump() for role, used in usage.items()}
        print_json({"schema": SCHEMA, "dry_run": True, "usage": by_role})
    elif usage:
        typer.echo("Dry run: nothing was sent. These are estimates, for an empty cache.")
        terminal.print_usage(usage)
    else:
        typer.echo("Dry run: this run makes no model calls and costs nothing.")


def evaluate(data: Any, methods: Any, settings: Settings, chosen: str, verbose: bool) -> None:
    from spia_eval.api.functions import execute, plan_for
    from spia_eval.runs.dry_run import estimate_plan

    plan = plan_for(data, methods, settings)
    own = [metric.name for each in plan.evaluators for metric in each.metrics]
    # A bad name is refused before any work.
    metric_names(settings.metrics, [*METRICS, *own])
    if settings.dry_run:
        print_estimate(estimate_plan(plan), chosen == "json")
        return
    finished = execute(plan)
    print_run(finished, chosen, verbose, settings.metrics)
    if folder := finished.folder:
        folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
        say(f"\nAdvice, examples and every leak: {folder / REPORT_FILE}")
        for name in presidio_configs(finished.results):
            say(f"Recognizers that Presidio lacks: {folder / name}")
    raise typer.Exit(finished.exit_code)
