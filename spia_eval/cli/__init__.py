"""The command line: parse, call the library, print. Heavy imports wait inside the commands."""

import gc
import io
import os
import signal
import sys
import traceback
from typing import Annotated

import typer

from spia_eval.cli import commands, qlb
from spia_eval.cli.messages import BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, PlainErrors
from spia_eval.cli.options import flag
from spia_eval.version import __version__

app = typer.Typer(
    cls=PlainErrors,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(commands.run)
app.command()(commands.audit)
app.command()(commands.compare)
app.command()(commands.report)
app.command()(commands.release)
app.command("list")(commands.list_choices)
app.command()(commands.fetch)
app.command()(commands.export)
app.add_typer(qlb.app, name="qlb")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"spia-eval {__version__}")
        raise typer.Exit


_VERSION = flag("--version", "", "Show the version.", callback=_print_version, is_eager=True)


@app.callback()
def _root(version: Annotated[bool, _VERSION] = False) -> None:
    """Tells whether a text anonymizer really protects the people in a text.

    Start with: spia-eval run --method presidio
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A round of records is a million objects, which frequent collections would walk for nothing.
    gc.set_threshold(50_000)
    # A CI job that is cancelled cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="spia-eval")
    except SystemExit as stop:
        if stop.code in (BAD_INPUT, INTERRUPTED):
            # Python would wait for the calls that are still in flight.
            sys.stdout.flush()
            os._exit(int(stop.code))
        # Nor need it look for garbage as it ends.
        gc.freeze()
        raise
    except Exception:
        # Python's own exit code, 1, would read as a failed gate.
        traceback.print_exc()
        sys.exit(INTERNAL_ERROR)
