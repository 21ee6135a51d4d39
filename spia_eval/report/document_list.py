"""The report's documents: each with every method's output and findings, and the filters."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from jinja2 import Template
from markupsafe import Markup

from adversaries.attributes import BUILT_IN
from adversaries.text.alignment import Alignment
from adversaries.text.spans import merged
from spia_eval.causes.grouping import kind_as_found
from spia_eval.causes.keys import document_key, pseudonym
from spia_eval.causes.leaks import KINDS, OUTCOMES, asides_of, keyed_leaks, why_unchecked
from spia_eval.causes.names import IDENTIFIER_NAMES, attribute_name, identifier_name
from spia_eval.causes.outline import Facet, Outline, outline_of
from spia_eval.causes.samples import in_original, in_output, words_of
from spia_eval.evaluators.leaks import Leak, LeakKind
from spia_eval.report.blocks import counted
from spia_eval.report.highlights import Highlight, highlighted, style_of
from spia_eval.report.results import documents_link
from spia_eval.report.survey import Candidate, Survey
from spia_eval.store.folder import ReadRecords, read_at
from spia_eval.store.schema import CauseExample, Record, Result, RunSummary

_MOST_FINDINGS = 500
_FILTERS = {
    "finding": "Finding",
    "attribute": "Attribute",
    "identifier": "Kind of identifier",
    "cause": "Cause",
}
_CONTEXT = 70
_LONGEST_EXAMPLE = 200


class Finding(NamedTuple):
    leak: Leak
    key: str
    # Its category, in plain words.
    name: str
    # What the output shows of it.
    words: str

    def at(self, span: tuple[int, int]) -> Highlight:
        kind = self.leak.kind
        note = f"{kind.label}: {self.name}".removesuffix(": ")
        return Highlight(*span, style_of(kind), note, self.key)


class ShownOutput:
    """What one method made of the document."""

    def __init__(self, record: Record, *, reference: bool) -> None:
        self.record, self.reference, self.key = record, reference, document_key(record)
        self.alignment = Alignment(record.text, record.output or "")
        # Dismissed ones too, so that a reader can think again.
        keyed, self.unchecked = keyed_leaks(record), why_unchecked(record)
        self.leaks = [leak for key, leak in keyed if record.decisions.get(key) != "dismissed"]
        self.outline = outline_of(record, 0, self.leaks)
        self.left_out = max(len(keyed) - _MOST_FINDINGS, 0)
        self.findings = [
            Finding(leak, key, _name(leak), words_of(leak, self.alignment))
            for key, leak in keyed[:_MOST_FINDINGS]
        ]

    def badges(self) -> list[tuple[str, str]]:
        """Each one's style and words."""
        kinds = Counter(leak.kind for leak in self.leaks)
        return [(style_of(kind), counted(number, kind.unit)) for kind, number in kinds.items()]

    def listed(self) -> Mapping[LeakKind, Mapping[str, list[Finding]]]:
        """By kind, and by the person or group that they belong to."""
        listed = defaultdict[LeakKind, dict[str, list[Finding]]](lambda: defaultdict(list))
        for finding in self.findings:
            listed[finding.leak.kind][finding.leak.whose].append(finding)
        return listed

    def asides(self) -> Mapping[str, list[str]]:
        by_title = defaultdict[str, list[str]](list)
        for title, words in asides_of(self.record)[:_MOST_FINDINGS]:
            by_title[title].append(words)
        return by_title


class ComparedDocument:
    def __init__(self, records: Collection[Record], references: Collection[str]) -> None:
        outputs = (ShownOutput(each, reference=each.method in references) for each in records)
        self.outputs = sorted(outputs, key=lambda output: output.reference)
        self.usable = [each for each in self.outputs if not each.reference] or self.outputs
        self.record = self.outputs[0].record
        self.pseudonym = pseudonym(self.record)

    @property
    def worth_showing(self) -> list[ShownOutput]:
        """A reference line that changed nothing would only repeat the original."""
        return [o for o in self.outputs if o in self.usable or o.record.output != o.record.text]

    def original_pane(self) -> Markup:
        """What any usable method left. With only one, also what it masked."""
        found = [
            finding.at(span)
            for output in self.usable
            for finding in output.findings
            for span in in_original(finding.leak, output.alignment)
        ]
        if len(self.usable) == 1:
            found += (Highlight(*span, "masked") for span in self.record.spans or ())
        return highlighted(self.record.text, found)

    def output_pane(self, output: ShownOutput) -> Markup:
        alignment = output.alignment
        found = [f.at(span) for f in output.findings for span in in_output(f.leak, alignment)]
        found += (Highlight(*span, "masked") for span in alignment.changed())
        found += (Highlight(*span, "placeholder") for span in alignment.placeholders)
        return highlighted(alignment.output, [*found, *self._left_only_here(output)])

    def _left_only_here(self, output: ShownOutput) -> Iterator[Highlight]:
        for other in self.usable if output in self.usable else ():
            if other is not output and other.record.output is not None:
                gone = other.alignment.removed()
                left = (place for each in gone for _, place in output.alignment.in_place(each))
                for span in merged(left, output.alignment.output):
                    yield Highlight(*span, "differs", f"masked by {other.record.method}")


def _name(leak: Leak) -> str:
    if leak.kind.about == "identifier":
        return identifier_name(kind_as_found(leak))
    return ", ".join(map(attribute_name, leak.category.split("+")))


class DocumentList:
    def __init__(
        self, summary: RunSummary, survey: Survey, read: ReadRecords, template: Template, text: bool
    ) -> None:
        """`template` renders one document. Without `text`, nothing of its words is given out."""
        self._include_text = text
        self.whole, self.lines = survey.kept()
        self.seen, self.references = survey.documents, survey.references
        causes = (cause for result in summary.results for cause in result.causes)
        cited = {example.pseudonym for cause in causes for example in cause.examples}
        self._cited: dict[tuple[tuple[str, str], str], Record] = {}
        shown = {}
        for number, records in _gathered([*self.whole, *self.lines], read):
            document = ComparedDocument(records, self.references)
            line, first = number >= len(self.whole), not number
            html = template.render(document=document, line=line, first=first, include_text=text)
            shown[number] = Markup(html), [each.outline for each in document.outputs]
            for record in records if document.pseudonym in cited else ():
                self._cited[record.row, document.pseudonym] = record
        self.shown = [shown[number] for number in sorted(shown)]
        outlines = [outline for _, of_document in self.shown for outline in of_document]
        self.datasets, self.methods = ([*dict.fromkeys(o.row[n] for o in outlines)] for n in (0, 1))
        self._labels = _facet_labels(summary, {f for each in outlines for f in each.facets})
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

    def coded(self, outlines: list[Outline]) -> str:
        """For the script: each method's number, the numbers of its facets, and its severity."""
        return " ".join(
            f"{self.methods.index(each.row[1])}:"
            + ",".join(map(str, sorted(self._codes[f] for f in each.facets if f in self._codes)))
            + ":"
            + ",".join(f"{n:g}" for n in ("failed" in each.outcomes, *each.severity))
            for each in outlines
        )

    def excerpt(self, result: Result, example: CauseExample) -> tuple[str, str, str, str]:
        """A link to its document, and the words that show a cause, between their surroundings."""
        if (record := self._cited.get((result.row, example.pseudonym))) is None:
            return "", "", "", ""
        output, start = (record.output or "") if self._include_text else "", example.start or 0
        end = min(example.end or 0, start + _LONGEST_EXAMPLE)
        before = output[max(start - _CONTEXT, 0) : start]
        before = "…" * (bool(before) and start > _CONTEXT) + before
        after = output[end : end + _CONTEXT] + "…" * (len(output) > end + _CONTEXT)
        link = documents_link(dataset=result.dataset, q=example.pseudonym)
        return link, before, output[start:end], after


def _gathered(
    candidates: Sequence[Candidate], read: ReadRecords
) -> Iterator[tuple[int, list[Record]]]:
    """Each candidate's number and records, as soon as all of them have been read."""
    numbers = {position: n for n, each in enumerate(candidates) for position in each.positions}
    waiting: dict[int, list[Record]] = defaultdict(list)
    for position, record in read_at(read, numbers):
        number = numbers[position]
        waiting[number].append(record)
        if len(waiting[number]) == len(candidates[number].positions):
            yield number, waiting.pop(number)


def _facet_labels(summary: RunSummary, present: set[Facet]) -> dict[Facet, str]:
    """Of those that occur, in the order of the filters' choices."""
    causes = (cause for result in summary.results[::-1] for cause in result.causes)
    labels = {("cause", cause.key): f"{cause.title} ({cause.unit})" for cause in causes}
    for name, value in (facet for facet in present if facet[0] in ("attribute", "identifier")):
        labels[name, value] = attribute_name(value) if name == "attribute" else value
    outcomes = [(("finding", name), label) for name, label in OUTCOMES.items()]
    ordered = [*outcomes, *sorted(labels.items(), key=lambda each: each[::-1])]
    return {facet: label for facet, label in ordered if facet in present}
