"""The report's documents: each rendered with all its outputs, with the filters and examples."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from jinja2 import Environment
from markupsafe import Markup

from adversaries.attributes import BUILT_IN
from spia_eval.causes.forms import forms
from spia_eval.causes.names import IDENTIFIER_NAMES, attribute_name
from spia_eval.report.highlights import KINDS
from spia_eval.report.links import documents_link
from spia_eval.report.outcomes import FINDINGS, ComparedDocument, Facet, Lineup, documents_of
from spia_eval.report.panes import original_pane, output_pane
from spia_eval.report.selection import Selection
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import CauseExample, Result, RunSummary

_FILTERS = {
    "finding": "Finding",
    "attribute": "Attribute",
    "identifier": "Kind of identifier",
    "cause": "Cause",
}
_CONTEXT = 70
_LONGEST_EXAMPLE = 200


@dataclass(frozen=True)
class Example:
    """The passage in which a cause shows. All of it is empty in a report without text."""

    name: str
    before: str = ""
    words: str = ""
    after: str = ""
    link: str = ""


@dataclass(frozen=True)
class Shown:
    """A document as the page has it."""

    dataset: str
    pseudonym: str
    # By method.
    facets: dict[str, set[Facet]]
    heading: str
    body: str


class DocumentList:
    def __init__(
        self,
        summary: RunSummary,
        selection: Selection,
        read: ReadRecords,
        environment: Environment,
        *,
        include_text: bool,
    ) -> None:
        self._summary, self._include_text = summary, include_text
        self._heading = environment.get_template("heading.html")
        self._body = environment.get_template(
            "document.html" if include_text else "counts_only.html"
        )
        self._public = _public_names(summary)
        self._examples: dict[tuple[str, str, str], list[CauseExample]] = defaultdict(list)
        self._quoted: dict[tuple[str, str, str, int | None], Example] = {}
        lineup = Lineup.of(summary)
        self.selection, self.references = selection, lineup.references
        for result in (each for each in summary.results if each.method not in self.references):
            for example in (example for cause in result.causes for example in cause.examples):
                self._examples[result.dataset, result.method, example.pseudonym].append(example)
        shown = self.shown = self._show_all(selection, read, lineup)
        self.datasets = list(dict.fromkeys(each.dataset for each in shown))
        self.methods = list(dict.fromkeys(method for each in shown for method in each.facets))
        self._kept = {(each.dataset, each.pseudonym) for each in shown}
        self.filters = self._filters()
        options = [facet for _, _, facets in self.filters for facet in facets]
        self.codes = {facet[:2]: code for code, facet in enumerate(options)}

    @property
    def key(self) -> dict[str, str]:
        """The highlights that occur."""
        return {
            k: words for k, words in FINDINGS.items() if k in KINDS and ("finding", k) in self.codes
        }

    @property
    def options(self) -> list[tuple[str, str, list[tuple[str, str, int]]]]:
        """Each filter's name and title, with the value, words and number of its choices."""
        return [
            (name, title, [(f.value, f.label, self.codes[f[:2]]) for f in facets])
            for name, title, facets in self.filters
        ]

    @property
    def compares(self) -> bool:
        return len(set(self.methods) - self.references) > 1

    @property
    def kinds_of_leak(self) -> list[str]:
        """What a search can name, whether or not it leaked here."""
        present = (f.label for name, _, facets in self.filters[1:3] for f in facets)
        known = [*IDENTIFIER_NAMES.values(), *map(attribute_name, BUILT_IN)]
        return sorted({*known, *present})

    def coded(self, shown: Shown) -> str:
        """For the script: each method's number, and the numbers of its facets."""
        return " ".join(
            f"{self.methods.index(method)}:"
            + ",".join(map(str, sorted({self.codes[f[:2]] for f in facets if f[:2] in self.codes})))
            for method, facets in shown.facets.items()
        )

    def example(self, result: Result, example: CauseExample) -> Example:
        key = result.dataset, result.method, example.pseudonym, example.start
        found = self._quoted.get(key, Example(example.id))
        kept = (result.dataset, example.pseudonym) in self._kept
        link = documents_link(dataset=result.dataset, q=example.pseudonym) if kept else ""
        return Example(found.name, found.before, found.words, found.after, link)

    def _show_all(self, selection: Selection, read: ReadRecords, lineup: Lineup) -> list[Shown]:
        entries = [*selection.whole, *selection.lines]
        places = {position: n for n, each in enumerate(entries) for position in each.positions}
        records = zip(sorted(places), read(places), strict=True) if places else ()
        shown = {}
        for document in documents_of(records, lineup):
            place = places[document.outcomes[0].position]
            shown[place] = self._show(document, line=place >= len(selection.whole))
            self._quote(document)
        return [shown[place] for place in sorted(shown)]

    def _quote(self, document: ComparedDocument) -> None:
        for record in (outcome.record for outcome in document.usable if self._include_text):
            key, output = (record.dataset, record.method, document.pseudonym), record.output or ""
            for example in self._examples.get(key, ()):
                start = example.start or 0
                end = min(example.end or 0, start + _LONGEST_EXAMPLE)
                before = "…" * (start > _CONTEXT) + output[max(start - _CONTEXT, 0) : start]
                after = output[end : end + _CONTEXT] + "…" * (len(output) > end + _CONTEXT)
                quoted = Example(record.id, before, output[start:end], after)
                self._quoted[*key, example.start] = quoted

    def _show(self, document: ComparedDocument, *, line: bool) -> Shown:
        facets = {
            outcome.record.method: {facet for facet in outcome.facets if self._may_show(facet)}
            for outcome in document.outcomes
        }
        heading = self._heading.render(document=document, include_text=self._include_text)
        body = self._body.render(
            document=document,
            line=line,
            facets=facets,
            original_pane=original_pane,
            output_pane=output_pane,
        )
        dataset = document.record.dataset
        return Shown(dataset, document.pseudonym, facets, Markup(heading), Markup(body))

    def _may_show(self, facet: Facet) -> bool:
        return (
            self._include_text
            or facet.filter in ("finding", "cause")
            or facet.value in self._public
        )

    def _filters(self) -> list[tuple[str, str, list[Facet]]]:
        causes = (cause for result in self._summary.results[::-1] for cause in result.causes)
        titles = {c.key: c.title + " (quasi-identifiers)" * (c.kind == "quasi") for c in causes}
        labels: dict[str, dict[str, str]] = defaultdict(dict)
        for shown in self.shown:
            for name, value, label in sorted(set().union(*shown.facets.values())):
                if label := label or titles.get(value, ""):
                    labels[name].setdefault(value, label)
        order = list(FINDINGS.values())
        return [
            (
                name,
                title,
                sorted(
                    (Facet(name, *each) for each in labels[name].items()),
                    key=lambda f: (order.index(f.label) if name == "finding" else 0, f.label),
                ),
            )
            for name, title in _FILTERS.items()
        ]


def _public_names(summary: RunSummary) -> set[str]:
    """Our own names, and those that the figures are given by anyway."""
    sliced = (
        name
        for result in summary.results
        for dimensions in result.breakdowns.values()
        for slices in dimensions.values()
        for name in slices
    )
    return {*BUILT_IN, *IDENTIFIER_NAMES, *forms(), *sliced}
