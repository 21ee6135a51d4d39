"""Prints results on standard output, in the format that was asked for."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import typer

from spia_eval.cli.messages import was_said
from spia_eval.cli.options import Format

if TYPE_CHECKING:
    from spia_eval.api.run_result import Run
    from spia_eval.store.schema import RoleUsage


def print_run(
    run: Run,
    chosen: Format,
    as_json: bool,
    verbose: bool,
    metrics: str | Sequence[str] | None = None,
    *,
    include_text: bool = True,
) -> None:
    from rich.console import Console

    from spia_eval.report import ci_formats, formats, sharing, terminal
    from spia_eval.report.sections import ReportView
    from spia_eval.report.tables import metric_names
    from spia_eval.store.catalog import metrics_of
    from spia_eval.store.folder import to_json

    columns = metric_names(metrics, metrics_of(run.results))
    summary = run.summary if include_text else sharing.without_text(run.summary)
    records = run.records() if include_text else sharing.pseudonymous(run.summary, run.records())
    if as_json or chosen is Format.JSON:
        typer.echo(to_json(summary, indent=2))
    elif chosen is Format.TABLE:
        notes = [note for note in summary.notes if verbose or not was_said(note)]
        shown = summary.model_copy(update={"notes": notes})
        terminal.print_summary(ReportView(shown, verbose, not verbose, columns), Console())
    else:
        if for_ci := {Format.JUNIT: ci_formats.junit, Format.SARIF: ci_formats.sarif}.get(chosen):
            text = for_ci(summary, records)
        else:
            named = records if chosen is Format.MARKDOWN else ()
            text = formats.render(ReportView(summary, verbose, False, columns, named), chosen.value)
        # A file's worth of text, so it is UTF-8 whatever the locale.
        typer.echo(text.encode(errors="backslashreplace"), nl=not text.endswith("\n"))


def print_estimate(usage: Mapping[str, RoleUsage], chosen: Format, as_json: bool) -> None:
    from rich.console import Console

    from spia_eval.report.terminal import print_usage
    from spia_eval.store.schema import SCHEMA

    if as_json or chosen is Format.JSON:
        by_role = {role: used.model_dump() for role, used in usage.items()}
        typer.echo(json.dumps({"schema": SCHEMA, "dry_run": True, "usage": by_role}, indent=2))
    elif usage:
        typer.echo("Dry run: nothing was sent. These are estimates, for an empty cache.")
        print_usage(dict(usage), Console())
    else:
        typer.echo("Dry run: this run makes no model calls and costs nothing.")
