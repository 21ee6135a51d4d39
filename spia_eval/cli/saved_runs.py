"""`compare` and `report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from adversaries.support.errors import InputError
from spia_eval.cli import options as o
from spia_eval.cli.messages import say
from spia_eval.cli.printing import print_run

Html = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="Where to write the HTML report.")
]
Chart = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw the chart, as .svg, .png or .pdf.")
]


@o.with_options("baseline", "seed", "published", "metrics")
def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders.")],
    html: Html = None,
    chart: Chart = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.TABLE,
    verbose: o.Verbose = False,
    **options: Any,
) -> None:
    """Put saved runs in one table, with paired tests."""
    from spia_eval.api import run_result

    metrics = options.pop("metrics")
    compared = run_result.compare(runs, **options)
    if html:
        compared.write_report(_html_file(html), include_text=False)
    if chart:
        compared.write_chart(chart)
    print_run(compared, output_format, as_json, verbose, metrics)


@o.with_options("review", "published", "metrics")
def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    html: Html = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave out all text and values, for sharing.")
    ] = False,
    chart: Chart = None,
    findings: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write one leak a row: .parquet, .csv or .jsonl."),
    ] = None,
    as_json: o.Json = False,
    output_format: o.OutputFormat = o.Format.TABLE,
    verbose: o.Verbose = False,
    **options: Any,
) -> None:
    """Show a saved run again, and write its HTML report."""
    from spia_eval.api.run_result import load_run
    from spia_eval.store.folder import REPORT_FILE

    saved = load_run(run)
    if options["review"]:
        saved = saved.reviewed(options["review"])
    saved.summary.published |= options["published"]
    folder = run if run.is_dir() else run.parent
    target = (
        _html_file(html) if html else folder / ("report-no-text.html" if no_text else REPORT_FILE)
    )
    if html or no_text or options["published"] or options["review"] or not target.exists():
        saved.write_report(target, include_text=not no_text)
    if chart:
        saved.write_chart(chart)
    if findings:
        saved.write_findings(findings, include_text=not no_text)
    print_run(saved, output_format, as_json, verbose, options["metrics"], include_text=not no_text)
    say(f"\nReport: {target}")


def _html_file(path: Path) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"--out names the HTML report, so {path} should end in .html. "
            "For a table, use --format and redirect standard output."
        )
    return path
