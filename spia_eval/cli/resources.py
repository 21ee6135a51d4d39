"""`list`, `fetch` and `export`."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from adversaries.support.errors import InputError, unknown_name
from spia_eval.cli import options as o
from spia_eval.cli.messages import say
from spia_eval.settings import Settings

_MAIN_JOB = ("en_core_web_lg", "tab", "panorama")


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

    return {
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


def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME...",
            help="Datasets or spaCy pipelines. Default: en_core_web_lg, tab and panorama.",
        ),
    ] = None,
    datasets: Annotated[list[str] | None, typer.Option("--dataset", hidden=True)] = None,
) -> None:
    """Download datasets and pipelines now, to run offline later."""
    from adversaries.models.pipelines import FETCHABLE, ensure_pipeline
    from spia_eval.datasets import NAMED

    wanted = [*(names or ()), *(datasets or ())] or list(_MAIN_JOB)
    for name in wanted:
        if name not in NAMED and name not in FETCHABLE:
            raise unknown_name("dataset or pipeline", name, [*NAMED, *FETCHABLE])
    for name in wanted:
        if name in NAMED:
            NAMED[name].fetch()
        else:
            ensure_pipeline(name)
        typer.echo(f"{name} is ready.")


@o.with_options("limit")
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
    from adversaries.support.private_files import replacing
    from spia_eval.api.planning import open_datasets
    from spia_eval.datasets import export_documents

    if file_format not in (None, "jsonl", "csv"):
        raise unknown_name("format", file_format, ("jsonl", "csv"))
    is_csv = file_format == "csv" if file_format else out and out.suffix.lower() == ".csv"
    chosen: Literal["jsonl", "csv"] = "csv" if is_csv else "jsonl"
    if out and out.exists() and any(Path(n).exists() and out.samefile(n) for n in datasets or ()):
        raise InputError(f"--out {out} is the dataset itself, and would lose its labels.")
    opened = open_datasets(datasets, Settings(**options))
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        export_documents(opened, sys.stdout, chosen)
        return
    with replacing(out) as file:
        export_documents(opened, file, chosen)
    say(
        f"Wrote {sum(dataset.size for dataset in opened):,} documents to {out}. "
        "Add anonymized_text to each row, then score it with --method file:PATH."
    )
