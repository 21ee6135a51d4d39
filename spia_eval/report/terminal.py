"""The summary of a run on a terminal."""

from collections.abc import Iterator, Mapping

from rich.console import Console
from rich.text import Text

from spia_eval.causes.names import in_sentence
from spia_eval.report import plain_words, remarks
from spia_eval.report.decisions import decisions
from spia_eval.report.escaping import one_line
from spia_eval.report.fixes import Fix, fix_lists
from spia_eval.report.remarks import Remarks
from spia_eval.report.terminal_table import TerminalTable
from spia_eval.store.schema import RoleUsage, RunSummary

# Prose is hard to read on longer lines.
_PROSE_WIDTH = 100
_FIXES_LISTED = 5
_STYLES = {"plain": "bold", "caution": "bold yellow", "alarm": "bold red"}


def print_summary(summary: RunSummary, console: Console, *, verbose: bool = False) -> None:
    screen = Screen(console)
    screen.paragraph(plain_words.headline(summary), style="bold")
    fixes = {id(each.result): each for each in fix_lists(summary)}
    for decision in decisions(summary):
        lines = [point.words for point in decision.points if verbose or not point.repeated]
        if not verbose and (first := fixes.get(id(decision.leader))):
            lines.append(f"Fix first: {_fix(first.fixes[0])}.")
        screen.paragraph("")
        screen.paragraph(f"{decision.about}: {decision.headline}", style="bold")
        for line in lines:
            screen.paragraph(line, bullet=True)
    for each in fixes.values() if verbose else ():
        lines = [
            f"{number}. {_fix(fix)}. {fix.cause.advice}"
            for number, fix in enumerate(each.fixes[:_FIXES_LISTED], 1)
        ]
        screen.remarks(Remarks(f"What to fix first in {each.about}", lines))
    table = TerminalTable(summary, console.width, screen.printable, verbose=verbose)
    screen.table(table.results())
    if verbose or summary.kind == "comparison":
        screen.table(table.differences())
    if limits := plain_words.limits(summary, brief=not verbose):
        screen.paragraph("")
        screen.paragraph(" ".join(limits))
    for section in remarks.background(summary) if verbose else [remarks.model_usage(summary.usage)]:
        screen.remarks(section)
    if verbose:
        # A signature is copied whole, so it is left for the terminal to wrap.
        screen.remarks(remarks.short_signatures(summary), wrap=False)
    # Last, where the eye lands when the output has scrolled.
    for section in remarks.alerts(summary, brief=not verbose):
        screen.remarks(section)


def _fix(fix: Fix) -> str:
    return f"{in_sentence(fix.cause.title)} ({'; '.join(filter(None, [fix.size, fix.gain]))})"


def print_usage(usage: Mapping[str, RoleUsage], console: Console) -> None:
    screen = Screen(console)
    for line in remarks.model_usage(usage).lines or ["No model calls."]:
        screen.paragraph(line, bullet=True)


class Screen:
    """Prints text as text: no markup, no control codes, nothing that the encoding lacks."""

    def __init__(self, console: Console) -> None:
        self._console = console

    def printable(self, text: str) -> str:
        encoding = self._console.encoding
        return one_line(text).encode(encoding, "backslashreplace").decode(encoding)

    def paragraph(self, text: str, *, style: str = "", bullet: bool = False) -> None:
        width = max(min(self._console.width, _PROSE_WIDTH) - 2 * bullet, 20)
        lines = Text(self.printable(text), style).wrap(self._console, width, overflow="fold")
        for number, line in enumerate(lines):
            line.rstrip()
            self._print(Text("" if not bullet else "  " if number else "- ") + line)

    def table(self, lines: Iterator[Text | str]) -> None:
        for line in lines:
            if isinstance(line, str) and line:
                self.paragraph(line, style="dim")
            else:
                self._print(line or Text())

    def remarks(self, section: Remarks, *, wrap: bool = True) -> None:
        if not section.lines:
            return
        self._print(Text())
        self.paragraph(section.title, style=_STYLES[section.tone])
        for line in section.lines:
            if wrap:
                self.paragraph(line, bullet=True)
            else:
                self._print(Text(f"- {self.printable(line)}", "dim"))

    def _print(self, line: Text) -> None:
        self._console.print(line, soft_wrap=True)
