"""One document with every method's output, its findings, and its texts with their highlights."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from markupsafe import Markup

from adversaries.text.alignment import Alignment
from adversaries.text.spans import merged
from spia_eval.causes.grouping import kind_as_found
from spia_eval.causes.keys import document_key, finding_keys, pseudonym
from spia_eval.causes.leaks import asides_of, leaks_of, why_unchecked
from spia_eval.causes.names import attribute_name, identifier_name
from spia_eval.causes.outline import outline_of
from spia_eval.causes.places import in_original, in_output, words_of
from spia_eval.evaluators.leaks import Leak, LeakKind
from spia_eval.report.highlights import Highlight, highlighted, style_of
from spia_eval.report.numbers import counted
from spia_eval.store.schema import Record

_MOST_FINDINGS = 500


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
        self.leaks, self.unchecked = leaks_of(record), why_unchecked(record)
        self.outline = outline_of(record, 0, self.leaks)
        # Dismissed ones too, so that a reader can think again.
        every = leaks_of(record, dismissed=True) if record.decisions else self.leaks
        keyed = list(zip(every, finding_keys(record, every), strict=True))
        self.left_out = max(len(keyed) - _MOST_FINDINGS, 0)
        self.findings = [
            Finding(leak, key, _name(leak), words_of(leak, self.alignment))
            for leak, key in keyed[:_MOST_FINDINGS]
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
        found = [
            each.at(span) for each in output.findings for span in in_output(each.leak, alignment)
        ]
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
