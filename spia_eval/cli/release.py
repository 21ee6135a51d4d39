"""`release`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from spia_eval.cli import options as o

_HOLD = "Also hold back rows with these findings: sensitive, inferred, singled_out, linked."


def release(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="An audit's run folder.")],
    out: Annotated[Path, o.flag(None, "--out", "FILE", "Where to write the released rows.")],
    method: Annotated[
        str | None, o.flag(None, "--method", "LABEL", "Whose outputs, if several methods ran.")
    ] = None,
    review: Annotated[
        Path | None, o.flag(None, "--review", "FILE", "A reader's decisions on the findings.")
    ] = None,
    hold: Annotated[list[str] | None, o.flag(None, "--hold", "LIST", _HOLD)] = None,
    mask: Annotated[
        bool, o.flag(None, "--mask", "", "Mask the identifiers that were found, and check again.")
    ] = False,
    keep: Annotated[
        list[str] | None, o.flag(None, "--keep", "LIST", "Columns to copy, though not audited.")
    ] = None,
    patterns: Annotated[
        list[str] | None, o.flag(None, "--patterns", "FILE", "The audit's, for --mask.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Write the outputs that have no open identifier finding, in the input's format."""
    from spia_eval.api.run_result import load_run
    from spia_eval.report.escaping import for_terminal

    done = load_run(run).release(
        out,
        method=method,
        review=review,
        hold=hold or (),
        mask=mask,
        keep=keep or (),
        patterns=patterns or (),
    )
    if as_json:
        typer.echo(json.dumps(asdict(done) | {"reasons": done.reasons}, indent=2, default=str))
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
