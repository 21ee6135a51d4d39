"""The report, as one list of sections. A new one is an entry here, and every format shows it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spia_eval.report import remarks, tables, verdicts
from spia_eval.report.blocks import Block, Remarks
from spia_eval.report.results import groups_of
from spia_eval.store.schema import Record, RunSummary

_ADVISED = 5


class ReportView(NamedTuple):
    """What a reader asked to see."""

    summary: RunSummary
    verbose: bool = False
    # It should fit one screen.
    brief: bool = False
    # The columns of the table, where they are not the main metrics.
    metrics: Sequence[str] = ()
    records: Iterable[Record] = ()


class ReportSection(NamedTuple):
    id: str
    title: str
    blocks: Callable[[ReportView], Iterable[Block]] = lambda view: ()
    # On the page this stands in place of the blocks. If it is empty, the section is left out.
    template: str = "blocks.html"


def _verdict(view: ReportView) -> Iterator[Block]:
    if view.summary.comparison.verdicts:
        yield Remarks("", verdicts.top_lines(view.summary))
        for verdict in map(verdicts.WordedVerdict, groups_of(view.summary)):
            lines = [each.words for each in verdict.statements()]
            if not view.verbose:
                lines += (f"Fix first: {fix}." for fix in verdicts.fixes_of(verdict.leader)[:1])
            yield Remarks(f"{verdict.about}: {verdict.headline}", lines)


def _advice(view: ReportView) -> Iterator[Block]:
    for about, fixes, _ in verdicts.fix_lists(view.summary) if view.verbose else ():
        lines = [f"{n}. {fix}. {fix.cause.advice}" for n, fix in enumerate(fixes[:_ADVISED], 1)]
        yield Remarks(f"What to fix first in {about}", lines)


def _results(view: ReportView) -> Iterator[Block]:
    if (main := tables.main_table(view.summary, view.metrics)).metrics or not view.brief:
        yield main
    if view.verbose or view.brief:
        yield from tables.adversary_tables(view.summary)
    if view.verbose:
        yield from tables.further_tables(view.summary)


def _differences(view: ReportView) -> Iterator[Block]:
    if view.verbose:
        yield from tables.difference_tables(view.summary)
    elif not view.brief or view.summary.kind == "comparison":
        yield tables.main_differences(view.summary, view.metrics)


def _details(view: ReportView) -> Iterator[Block]:
    yield remarks.model_usage(view.summary.usage)
    if not view.brief:
        yield from remarks.background(view.summary)


def _alerts(view: ReportView) -> Iterator[Block]:
    yield Remarks("", verdicts.limits(view.summary, brief=view.brief))
    yield from remarks.alerts(view.summary, brief=view.brief)
    yield remarks.failing(view.summary, view.records)


SECTIONS = (
    ReportSection("summary", "Verdict", _verdict, "verdict.html"),
    ReportSection("fixes", "What to fix first", _advice, "fixes.html"),
    ReportSection("signoff", "For the signer", template="signoff.html"),
    ReportSection("results", "Results", _results),
    ReportSection("charts", "Charts", template="charts.html"),
    ReportSection("differences", "Differences", _differences),
    ReportSection("documents", "Documents", template="documents.html"),
    ReportSection("sample", "What may remain", template="sample.html"),
    ReportSection("glossary", "Glossary", template="glossary.html"),
    ReportSection("details", "Details", _details),
    # Last, where the eye lands when a terminal has scrolled. The page has them in its verdict.
    ReportSection("alerts", "", _alerts, ""),
)


def blocks_of(view: ReportView, sections: Iterable[ReportSection] = SECTIONS) -> list[Block]:
    blocks = (block for section in sections for block in section.blocks(view))
    return [block for block in blocks if not isinstance(block, Remarks) or block.lines]
