"""The report's documents: each rendered with all its outputs, with the filters and examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import Environment
from markupsafe import Markup

from adversaries.attributes import BUILT_IN
from spia_eval.causes.leaks import KINDS, OUTCOMES
from spia_eval.causes.names import IDENTIFIER_NAMES, attribute_name
from spia_eval.causes.outline import Facet, Outline
from spia_eval.report.compared import ComparedDocument
from spia_eval.report.highlights import style_of
from spia_eval.report.links import documents_link
from spia_eval.report.selection import Candidate
from spia_eval.report.survey import Survey
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import CauseExample, Record, Result, RunSummary

_FILTERS = {
    "finding": "Finding",
    "attribute": "Attribute",
    "identifier": "Kind of identifier",
    "cause": "Cause",
}
_CONTEXT = 70
_LONGEST_EXAMPLE = 200


@dataclass(frozen=True)
class Excerpt:
    """The passage in which a cause shows. All of it is empty in a report without text."""

    name: str
    before: str
    words: str
    after: str
    link: str


@dataclass(frozen=True)
class ShownDocument:
    dataset: str
    outlines: list[Outline]
    html: Markup


class DocumentList:
    def __init__(
        self,
        summary: RunSummary,
        survey: Survey,
        read: ReadRecords,
        environment: Environment,
        *,
        include_text: bool,
    ) -> None:
        self._summary, self._include_text = summary, include_text
        self.kept, self.references = survey.kept(), survey.references
        causes = (cause for result in summary.results for cause in result.causes)
        cited = {example.pseudonym for cause in causes for example in cause.examples}
        self._cited: dict[tuple[str, str, str], Record] = {}
        shown = {}
        for number, records in _gathered([*self.kept.whole, *self.kept.lines], read):
            document = ComparedDocument(records, self.references)
            html = environment.get_template("document.html").render(
                document=document,
                line=number >= len(self.kept.whole),
                first=not number,
                include_text=include_text,
            )
            outlines = [each.outline for each in document.outputs]
            dataset = document.record.dataset
            shown[number] = ShownDocument(dataset, outlines, Markup(html))
            for record in records if document.pseudonym in cited else ():
                self._cited[dataset, record.method, document.pseudonym] = record
        self.shown = [shown[number] for number in sorted(shown)]
        self.datasets = list(dict.fromkeys(each.dataset for each in self.shown))
        self.methods = list(dict.fromkeys(o.method for each in self.shown for o in each.outlines))
        self._labels = self._facet_labels()
        self._codes = {facet: code for code, facet in enumerate(self._labels)}

    @property
    def legend(self) -> dict[str, str]:
        """The label of each kind of highlight that occurs, with its style."""
        return {k.label: style_of(k) for k in KINDS.values() if ("finding", k.name) in self._codes}

    @property
    def filters(self) -> list[tuple[str, str, list[tuple[str, str, int]]]]:
        """Each filter's name and title, with the value, words and number of its choices."""
        choices = defaultdict(list)
        for (name, value), label in self._labels.items():
            choices[name].append((value, label, self._codes[name, value]))
        return [(name, title, choices[name]) for name, title in _FILTERS.items()]

    @property
    def compares(self) -> bool:
        return len(set(self.methods) - self.references) > 1

    @property
    def kinds_of_leak(self) -> list[str]:
        """What a search can name, whether or not it leaked here."""
        present = (v for (name, _), v in self._labels.items() if name not in ("finding", "cause"))
        return sorted({*IDENTIFIER_NAMES.values(), *map(attribute_name, BUILT_IN), *present})

    def coded(self, shown: ShownDocument) -> str:
        """For the script: each method's number, the numbers of its facets, and its severity."""
        return " ".join(
            f"{self.methods.index(each.method)}:"
            + ",".join(map(str, sorted(self._codes[f] for f in each.facets if f in self._codes)))
            + ":"
            + ",".join(f"{n:g}" for n in ("failed" in each.outcomes, *each.severity))
            for each in shown.outlines
        )

    def excerpt(self, result: Result, example: CauseExample) -> Excerpt:
        name = example.id if self._include_text else example.pseudonym
        record = self._cited.get((result.dataset, result.method, example.pseudonym))
        link = documents_link(dataset=result.dataset, q=example.pseudonym) if record else ""
        output = (record.output or "") if record and self._include_text else ""
        start = example.start or 0
        end = min(example.end or 0, start + _LONGEST_EXAMPLE)
        before = output[max(start - _CONTEXT, 0) : start]
        after = output[end : end + _CONTEXT] + "…" * (len(output) > end + _CONTEXT)
        cut_off = "…" * (bool(before) and start > _CONTEXT)
        return Excerpt(name, cut_off + before, output[start:end], after, link)

    def _facet_labels(self) -> dict[Facet, str]:
        """Of those that occur, in the order of the filters' choices."""
        present = {f for shown in self.shown for each in shown.outlines for f in each.facets}
        causes = (cause for result in self._summary.results[::-1] for cause in result.causes)
        labels = {("cause", cause.key): f"{cause.title} ({cause.unit})" for cause in causes}
        for name, value in (facet for facet in present if facet[0] in ("attribute", "identifier")):
            labels[name, value] = attribute_name(value) if name == "attribute" else value
        outcomes = [(("finding", name), label) for name, label in OUTCOMES.items()]
        ordered = [*outcomes, *sorted(labels.items(), key=lambda each: each[::-1])]
        return {facet: label for facet, label in ordered if facet in present}


def _gathered(
    candidates: Sequence[Candidate], read: ReadRecords
) -> Iterator[tuple[int, list[Record]]]:
    """Each candidate's number and records, as soon as all of them have been read."""
    numbers = {position: n for n, each in enumerate(candidates) for position in each.positions}
    waiting: dict[int, list[Record]] = defaultdict(list)
    for position, record in zip(sorted(numbers), read(numbers) if numbers else (), strict=True):
        number = numbers[position]
        waiting[number].append(record)
        if len(waiting[number]) == len(candidates[number].positions):
            yield number, waiting.pop(number)
