"""One document with every method's output, and what the report can filter it by."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from spia_eval.causes.alignment import Alignment
from spia_eval.causes.grouping import Reason, reasons_of
from spia_eval.causes.leaks import (
    FACTS,
    IDENTIFIERS,
    Leak,
    distinct,
    leaks_of,
    pseudonym,
    why_unchecked,
)
from spia_eval.causes.names import attribute_name, identifier_name
from spia_eval.report.numbers import counted
from spia_eval.store.schema import Record

FINDINGS = {
    "failed": "Failed",
    "unchecked": "Unchecked",
    "direct": "Direct identifier left",
    "scanned": "Identifier found by the scan",
    "singled_out": "Person singled out",
    "linked": "Linked to another document",
    "sensitive": "Sensitive fact left",
    "evidence": "Facts inferred",
    "cue": "Cue left",
    "quasi": "Quasi-identifier left",
    "remnant": "Only a prefix left",
}
# What a badge counts: the noun, its plural if that is irregular, and what became of it.
_BADGES = {
    "direct": ("direct identifier", None, "left"),
    "scanned": ("identifier", None, "found by the scan"),
    "singled_out": ("person", "people", "singled out"),
    "linked": ("link", None, "to other documents"),
    "sensitive": ("sensitive fact", None, "left"),
    "evidence": ("fact", None, "inferred"),
    "cue": ("cue", None, "left"),
    "quasi": ("quasi-identifier", None, "left"),
    "remnant": ("prefix", "prefixes", "left"),
}
# More than a round of the runner, within which all of a document's records come.
_MOST_WAITING = 5_000

Severity = tuple[float, float, float]


class Facet(NamedTuple):
    """A value of one of the page's filters."""

    filter: str
    value: str
    label: str


class Outcome:
    """What one method made of the document."""

    def __init__(self, record: Record, *, reference: bool) -> None:
        self.record, self.reference = record, reference
        self.every_leak = leaks_of(record)
        self.leaks = distinct(self.every_leak)
        self.unchecked = why_unchecked(record)

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.record.text, self.record.output or "")

    @cached_property
    def explained(self) -> list[tuple[Leak, Reason]]:
        return list(zip(self.leaks, reasons_of(self.leaks, self.record), strict=True))

    def severity(self) -> Severity:
        """Direct identifiers first, then what can be inferred, then the other missed spans."""
        direct = sum(leak.share for leak in self.leaks if leak.kind in ("direct", "scanned"))
        inferred = sum(leak.harm for leak in self.leaks if leak.kind not in IDENTIFIERS)
        return direct, inferred, sum(leak.harm for leak in self.leaks)

    def badges(self) -> dict[str, str]:
        """A few words for each of FINDINGS that applies."""
        badges = {"failed": "failed"} if self.record.errors else {}
        if self.unchecked:
            badges["unchecked"] = f"unchecked: {self.unchecked}"
        for kind, number in Counter(leak.kind for leak in self.leaks).items():
            noun, plural, what = _BADGES[kind]
            badges[kind] = f"{counted(number, noun, plural)} {what}"
        return badges

    @cached_property
    def facets(self) -> set[Facet]:
        facets = {Facet("finding", kind, FINDINGS[kind]) for kind in self.badges()}
        for leak, reason in self.explained:
            facets.add(Facet("cause", reason.key, ""))
            if leak.kind in FACTS:
                facets.add(Facet("attribute", leak.category, attribute_name(leak.category)))
            elif leak.kind in IDENTIFIERS and leak.kind != "remnant":
                facets.add(Facet("identifier", leak.category, identifier_name(leak.category)))
                if reason.form:
                    facets.add(Facet("identifier", reason.form.key, reason.form.identifiers))
        return facets

    def identifiers(self) -> list[tuple[Leak, str]]:
        """Each one that is left, with the words of it that can be read."""
        output = self.alignment.output
        return [
            (leak, leak.value)
            if leak.share == 1 or not (places := leak.in_output(self.alignment))
            else (leak, " … ".join(output[start:end] for start, end in places))
            for leak in self.leaks
            if leak.kind in IDENTIFIERS
        ]

    def found(self, key: str) -> list[Any]:
        """The findings of that name, whichever evaluator made them."""
        evaluations = self.record.evaluations.values()
        lists = (each.findings.get(key) for each in evaluations)
        return [finding for each in lists if isinstance(each, list) for finding in each]


@dataclass(frozen=True)
class ComparedDocument:
    # Reference lines come last.
    outcomes: list[Outcome]

    @property
    def record(self) -> Record:
        return self.outcomes[0].record

    @cached_property
    def pseudonym(self) -> str:
        return pseudonym(self.record)

    @cached_property
    def usable(self) -> list[Outcome]:
        """It is ranked by these, so that what `none` leaves does not decide the order."""
        return [each for each in self.outcomes if not each.reference] or self.outcomes

    @property
    def worth_showing(self) -> list[Outcome]:
        """A reference line that changed nothing would only repeat the original."""
        return [o for o in self.outcomes if o in self.usable or o.record.output != o.record.text]

    def severity(self) -> tuple[float, ...]:
        return tuple(map(sum, zip(*(each.severity() for each in self.usable), strict=True)))


def documents_of(
    records: Iterable[Record], methods: Mapping[str, Collection[str]], references: Collection[str]
) -> Iterator[ComparedDocument]:
    """Gathers each document's records. `methods` are those of each dataset."""

    def document(gathered: list[Record]) -> ComparedDocument:
        outcomes = [Outcome(each, reference=each.method in references) for each in gathered]
        return ComparedDocument(sorted(outcomes, key=lambda outcome: outcome.reference))

    waiting: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        key = record.dataset, record.id
        waiting.setdefault(key, []).append(record)
        if len(waiting[key]) >= len(methods.get(record.dataset, ())):
            yield document(waiting.pop(key))
        elif len(waiting) > _MOST_WAITING:
            yield document(waiting.pop(next(iter(waiting))))
    yield from map(document, waiting.values())
