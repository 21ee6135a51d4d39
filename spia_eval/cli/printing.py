"""Prints results on standard output, in the format that was asked for."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

import typer

from spia_eval.cli.messages import was_said
from spia_eval.cli.options import Format

if TYPE_CHECKING:
    from spia_eval.api.run_result import Run
    from spia_eval.store.schema import RoleUsage


def print_run(run: Run, chosen: Format, as_json: bool, verbose: bool) -> None:
    if as_json or chosen is Format.JSON:
        typer.echo(run.to_json())
    elif chosen is Format.TABLE:
        from rich.console import Console

        from spia_eval.report.terminal import print_summary

        notes = [note for note in run.summary.notes if verbose or not was_said(note)]
        print_summary(run.summary.model_copy(update={"notes": notes}), Console(), verbose=verbose)
    else:
        from spia_eval.report.formats import render

        # A file's worth of text, so it is UTF-8 whatever the locale.
        text = render(run.summary, chosen.value)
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
