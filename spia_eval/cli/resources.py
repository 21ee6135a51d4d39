"""`list`, `fetch` and `export`."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from spia_eval.cli import options as o
from spia_eval.cli.messages import say
from spia_eval.settings import EXPORT_OPTIONS


def list_choices(as_json: o.Json = False) -> None:
    """List the methods, datasets, adversaries, evaluators and metrics."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    choices = _choices()
    if as_json:
        typer.echo(json.dumps(choices, indent=2))
        return
    for heading, entries in choices.items():
        table = Table(heading.capitalize(), "", box=None, pad_edge=False)
        table.columns[0].width = max(len(name) for each in choices.values() for name in each)
        for name, about in entries.items():
            table.add_row(Text(name), Text(about))
        Console().print(table, "")


def _choices() -> dict[str, dict[str, str]]:
    from spia_eval.adversaries import registry as adversaries
    from spia_eval.anonymizers.registry import KINDS
    from spia_eval.datasets import NAMED
    from spia_eval.evaluators.registry import METRICS, offered
    from spia_eval.plugins import installed

    choices = {
        "methods": {kind.usage: kind.about for kind in KINDS},
        "datasets": {
            name: f"{each.description.rstrip('.')} ({each.licence}; "
            f"{'at hand' if each.is_at_hand() else 'not downloaded yet'})"
            for name, each in NAMED.items()
        },
        "adversaries": {kind.usage: kind.about for kind in adversaries.KINDS},
        "evaluators": {
            name: each.about + ("" if name in offered("run") else " (audits only)")
            for name, each in (offered("audit") | offered("run")).items()
        },
        "metrics": {name: metric.meaning for name, metric in METRICS.items()},
    }
    for group in ("anonymizers", "datasets", "adversaries", "evaluators"):
        built_in = choices["methods" if group == "anonymizers" else group]
        built_in |= {
            name: each.about for name, each in installed(group).items() if name not in built_in
        }
    return choices


def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME...",
            help="Datasets, spaCy pipelines, encoder, or entailment for judging rewrites. "
            "Default: en_core_web_lg, encoder, tab and panorama.",
        ),
    ] = None,
) -> None:
    """Download datasets and models now, to run offline later."""
    from spia_eval.api import resources

    for name in resources.fetch(names or ()):
        typer.echo(f"{name} is ready.")


@o.with_options(*EXPORT_OPTIONS)
def export(
    datasets: o.Datasets = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
    file_format: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="jsonl or csv. Default: by the file's name."),
    ] = None,
    **options: Any,
) -> None:
    """Write a dataset's ids and texts, for a tool that runs elsewhere."""
    from spia_eval.api import resources

    if out is None and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    written = resources.export(datasets, out or sys.stdout, format=file_format, **options)
    if out:
        say(
            f"Wrote {written:,} documents to {out}. "
            "Add anonymized_text to each row, then score it with --method file:PATH."
        )
