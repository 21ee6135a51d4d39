"""`spia-eval qlb`: score, check and run QuasiLeak-Bench detectors."""

import typer

app = typer.Typer(help="Score, check and run QuasiLeak-Bench detectors.", no_args_is_help=True)
