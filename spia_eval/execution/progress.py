"""Progress on standard error: a bar in a terminal, an occasional line in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_SECONDS_BETWEEN_LINES = 10


class ProgressDisplay:
    def __init__(self, *, shown: bool) -> None:
        self._console = Console(stderr=True, quiet=not shown, markup=False, highlight=False)
        self._last_line = time.monotonic()
        # Where a long run has got to, shown after each stage's title.
        self.position = ""

    @contextmanager
    def stage(self, title: str, total: int) -> Iterator[Callable[[], None]]:
        """Gives a function to call for each finished item."""
        title = "".join(filter(str.isprintable, title))[:60] + self.position
        bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            disable=not self._console.is_interactive,
        )
        task = bar.add_task(title, total=total)

        def advance() -> None:
            bar.advance(task)
            if bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                self._console.print(f"{title}: {bar.tasks[0].completed:,.0f} of {total:,}")

        if bar.disable:
            yield advance
        else:
            with bar:
                yield advance
