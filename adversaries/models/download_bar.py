"""The bar that a download shows on a terminal's standard error."""

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn


def download_bar(name: str) -> Progress:
    console = Console(stderr=True)
    columns = (name, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
