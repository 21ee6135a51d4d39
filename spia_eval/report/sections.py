"""The report, as one list of sections. A new one is an entry here, and every format shows it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from spia_eval.report import decisions, fixes, overall, plain_words, remarks, tables
from spia_eval.report.blocks import Block, Remarks
from spia_eval.store.schema import Record, RunSummary


@dataclass(frozen=True)
class View:
    """What a reader asked to see."""

    summary: RunSummary
    verbose: bool = False
    # It should fit one screen.
    brief: bool = False
    # The columns of the table, where they are not the main metrics.
    metrics: Sequence[str] = ()
    records: Iterable[Record] = ()


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Callable[[View], Iterable[Block]] = lambda view: ()
    # On the page this stands in place of the blocks. If it is empty, the section is left out.
    template: str = "blocks.html"


def _verdict(view: View) -> Iterator[Block]:
    if view.summary.comparison.verdicts:
        yield Remarks("", overall.top_lines(view.summary))
        for decision in decisions.decisions(view.summary):
            lines = [each.words for each in decision.statements]
            first = [] if view.verbose else fixes.first_fix(decision.leader)
            yield Remarks(f"{decision.about}: {decision.headline}", lines + first)


def _results(view: View) -> Iterator[Block]:
    if (main := tables.main_table(view.summary, view.metrics)).metrics or not view.brief:
        yield main
    if view.verbose or view.brief:
        yield from tables.adversary_tables(view.summary)
    if view.verbose:
        yield from tables.further_tables(view.summary)


def _differences(view: View) -> Iterator[Block]:
    if view.verbose:
        yield from tables.difference_tables(view.summary)
    elif not view.brief or view.summary.kind == "comparison":
        yield tables.main_differences(view.summary, view.metrics)


def _details(view: View) -> Iterator[Block]:
    yield remarks.model_usage(view.summary.usage)
    if not view.brief:
        yield from remarks.background(view.summary)


def _alerts(view: View) -> Iterator[Block]:
    yield Remarks("", plain_words.limits(view.summary, brief=view.brief))
    yield from remarks.alerts(view.summary, brief=view.brief)
    yield remarks.failing(view.summary, view.records)


SECTIONS = (
    Section("summary", "Verdict", _verdict, "verdict.html"),
    Section(
        "fixes", "What to fix first", lambda v: fixes.advice(v.summary) * v.verbose, "fixes.html"
    ),
    Section("signoff", "For the signer", template="signoff.html"),
    Section("results", "Results", _results),
    Section("charts", "Charts", template="charts.html"),
    Section("differences", "Differences", _differences),
    Section("documents", "Documents", template="documents.html"),
    Section("sample", "What may remain", template="sample.html"),
    Section("glossary", "Glossary", template="glossary.html"),
    Section("details", "Details", _details),
    # Last, where the eye lands when a terminal has scrolled. The page has them in its verdict.
    Section("alerts", "", _alerts, ""),
)


def blocks_of(view: View, sections: Iterable[Section] = SECTIONS) -> list[Block]:
    blocks = (block for section in sections for block in section.blocks(view))
    return [block for block in blocks if not isinstance(block, Remarks) or block.lines]
