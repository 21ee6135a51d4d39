"""Every command but those of `qlb`."""

import io
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import spia_eval
from adversaries.support.errors import InputError
from spia_eval.cli import options as o
from spia_eval.cli.messages import print_json, say
from spia_eval.cli.options import flag
from spia_eval.settings import EXPORT_OPTIONS, Settings, options_of

_FILE = "CSV, JSON Lines, or a folder of .txt files."
_CHART = "Also draw the chart, as .svg, .png or .pdf."
_NO_TEXT = "Leave out all text and values, for sharing."
_FINDINGS = "Also write one leak a row: .parquet, .csv or .jsonl."
_WHOSE = "Whose outputs, if several methods ran."
_REVIEW = "A reader's decisions on the findings."
_HOLD = "Also hold back rows with these findings: sensitive, inferred, singled_out, linked."
_MASK = "Mask the identifiers that were found, and check again."
_FETCH = (
    "Datasets, spaCy pipelines, encoder, or entailment for judging rewrites. "
    "Default: en_core_web_lg, encoder, tab and panorama."
)
_EXPORTED_AS = "jsonl or csv. Default: by the file's name."

Html = Annotated[Path | None, flag("--out", "FILE", "Where to write the HTML report.")]
Chart = Annotated[Path | None, flag("--chart", "FILE", _CHART)]
Texts = list[str] | None


@o.with_options(*options_of("run"))
def run(
    methods: o.Methods = None,
    datasets: o.Datasets = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.table,
    verbose: o.Verbose = False,
    dry_run: o.DryRun = False,
    **options: Any,
) -> None:
    """Score anonymizers on labelled benchmarks.

    Exit codes: 0 done, 1 a gate failed, 2 bad input, 3 incomplete.
    """
    from spia_eval.cli.printing import evaluate

    settings = Settings(**options, dry_run=dry_run)
    evaluate(datasets, methods or (), settings, "json" if as_json else output_format, verbose)


@o.with_options(*options_of("audit"))
def audit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_FILE)],
    methods: o.Methods = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.table,
    verbose: o.Verbose = False,
    dry_run: o.DryRun = False,
    **options: Any,
) -> None:
    """Check an anonymizer on your own unlabelled text.

    What the adversary infers from each original stands in for gold labels.
    """
    from spia_eval.cli.printing import evaluate

    settings = Settings(**options, dry_run=dry_run, mode="audit")
    evaluate(file, methods or (), settings, "json" if as_json else output_format, verbose)


@o.with_options("baseline", "seed", "published", "metrics")
def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders.")],
    html: Html = None,
    chart: Chart = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.table,
    verbose: o.Verbose = False,
    **options: Any,
) -> None:
    """Put saved runs in one table, with paired tests."""
    from spia_eval.cli.printing import print_run

    metrics = options.pop("metrics")
    compared = spia_eval.compare(runs, **options)
    if html:
        compared.write_report(_html_file(html), include_text=False)
    if chart:
        compared.write_chart(chart)
    print_run(compared, "json" if as_json else output_format, verbose, metrics)


@o.with_options("review", "published", "metrics")
def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    html: Html = None,
    no_text: Annotated[bool, flag("--no-text", "", _NO_TEXT)] = False,
    chart: Chart = None,
    findings: Annotated[Path | None, flag("--findings", "FILE", _FINDINGS)] = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.table,
    verbose: o.Verbose = False,
    **options: Any,
) -> None:
    """Show a saved run again, and write its HTML report."""
    from spia_eval.cli.printing import print_run
    from spia_eval.store.folder import REPORT_FILE

    saved = spia_eval.load_run(run)
    if options["review"]:
        saved = saved.reviewed(options["review"])
    saved.summary.published |= options["published"]
    folder = run if run.is_dir() else run.parent
    name = "report-no-text.html" if no_text else REPORT_FILE
    target = _html_file(html) if html else folder / name
    if html or no_text or options["published"] or options["review"] or not target.exists():
        saved.write_report(target, include_text=not no_text)
    if chart:
        saved.write_chart(chart)
    if findings:
        saved.write_findings(findings, include_text=not no_text)
    chosen = "json" if as_json else output_format
    print_run(saved, chosen, verbose, options["metrics"], include_text=not no_text)
    say(f"\nReport: {target}")


def _html_file(path: Path) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"--out names the HTML report, so {path} should end in .html. "
            "For a table, use --format and redirect standard output."
        )
    return path


def release(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="An audit's run folder.")],
    out: Annotated[Path, flag("--out", "FILE", "Where to write the released rows.")],
    method: Annotated[str | None, flag("--method", "LABEL", _WHOSE)] = None,
    review: Annotated[Path | None, flag("--review", "FILE", _REVIEW)] = None,
    hold: Annotated[Texts, flag("--hold", "LIST", _HOLD)] = None,
    mask: Annotated[bool, flag("--mask", "", _MASK)] = False,
    keep: Annotated[Texts, flag("--keep", "LIST", "Columns to copy, though not audited.")] = None,
    patterns: Annotated[Texts, flag("--patterns", "FILE", "The audit's, for --mask.")] = None,
    as_json: o.Json = False,
) -> None:
    """Write the outputs that have no open identifier finding, in the input's format."""
    from spia_eval.report.escaping import for_terminal

    lists = {"hold": hold or (), "keep": keep or (), "patterns": patterns or ()}
    done = spia_eval.load_run(run).release(out, method=method, review=review, mask=mask, **lists)
    if as_json:
        print_json(vars(done))
        return
    masked = f", {done.masked:,} of them after masking" if done.masked else ""
    lines = [
        f"Released {done.released:,} of {done.released + done.held:,} rows{masked}: {done.path}",
        f"Held back {done.held:,}: {done.held_path}",
        *(f"- {reason} ({rows:,})" for reason, rows in done.reasons.most_common()),
        "The checks miss some identifiers. Only reading the report's sample says how many"
        + (", and it leaves out the rows that were masked here." if done.masked else "."),
    ]
    typer.echo("\n".join(map(for_terminal, lines)))


def list_choices(as_json: o.Json = False) -> None:
    """List the methods, datasets, adversaries, evaluators and metrics."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    choices = _choices()
    if as_json:
        print_json(choices)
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
        for name, each in installed(group).items():
            built_in.setdefault(name, each.about)
    return choices


def fetch(names: Annotated[Texts, typer.Argument(metavar="NAME...", help=_FETCH)] = None) -> None:
    """Download datasets and models now, to run offline later."""
    for name in spia_eval.fetch(names or ()):
        typer.echo(f"{name} is ready.")


@o.with_options(*EXPORT_OPTIONS)
def export(
    datasets: o.Datasets = None,
    out: Annotated[Path | None, flag("--out", "FILE", "Default: standard output.")] = None,
    file_format: Annotated[str | None, flag("--format", "NAME", _EXPORTED_AS)] = None,
    **options: Any,
) -> None:
    """Write a dataset's ids and texts, for a tool that runs elsewhere."""
    if out is None and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    written = spia_eval.export(datasets, out or sys.stdout, format=file_format, **options)
    if out:
        say(
            f"Wrote {written:,} documents to {out}. "
            "Add anonymized_text to each row, then score it with --method file:PATH."
        )
