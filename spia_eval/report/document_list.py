"""The report's documents: each rendered with all its outputs, with the filters and examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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
    before: str = ""
    words: str = ""
    after: str = ""
    link: str = ""


@dataclass(frozen=True)
class ShownDocument:
    dataset: str
    pseudonym: str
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
        self._examples: dict[tuple[str, str, str], list[CauseExample]] = defaultdict(list)
        self._excerpts: dict[tuple[str, str, str, int | None], Excerpt] = {}
        for result in summary.results:
            for example in (example for cause in result.causes for example in cause.examples):
                self._examples[result.dataset, result.method, example.pseudonym].append(example)
        candidates, template = [*self.kept.whole, *self.kept.lines], "document.html"
        shown = {}
        for number, records in _gathered(candidates, read):
            document = ComparedDocument(records, self.references)
            html = environment.get_template(template).render(
                document=document,
                line=number >= len(self.kept.whole),
                first=not number,
                include_text=include_text,
            )
            outlines = [each.outline for each in document.outputs]
            dataset = document.record.dataset
            shown[number] = ShownDocument(dataset, document.pseudonym, outlines, Markup(html))
            self._quote(document)
        self.shown = [shown[number] for number in sorted(shown)]
        self.datasets = list(dict.fromkeys(each.dataset for each in self.shown))
        self.methods = list(dict.fromkeys(o.method for each in self.shown for o in each.outlines))
        self._pseudonyms = {(each.dataset, each.pseudonym) for each in self.shown}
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
        key = result.dataset, result.method, example.pseudonym, example.start
        found = self._excerpts.get(
            key, Excerpt(example.id if self._include_text else example.pseudonym)
        )
        if (result.dataset, example.pseudonym) not in self._pseudonyms:
            return found
        return replace(found, link=documents_link(dataset=result.dataset, q=example.pseudonym))

    def _quote(self, document: ComparedDocument) -> None:
        for record in (output.record for output in document.usable if self._include_text):
            key, output = (record.dataset, record.method, document.pseudonym), record.output or ""
            for example in self._examples.get(key, ()):
                start = example.start or 0
                end = min(example.end or 0, start + _LONGEST_EXAMPLE)
                before = "…" * (start > _CONTEXT) + output[max(start - _CONTEXT, 0) : start]
                after = output[end : end + _CONTEXT] + "…" * (len(output) > end + _CONTEXT)
                excerpt = Excerpt(record.id, before, output[start:end], after)
                self._excerpts[*key, example.start] = excerpt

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
