"""One document with every method's output, and what the report can filter it by."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import starmap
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
from spia_eval.stats.verdicts import is_reference
from spia_eval.store.schema import Record, RunSummary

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


_FINDING_FACETS = {kind: Facet("finding", kind, words) for kind, words in FINDINGS.items()}


class Lineup:
    """Each dataset's methods, and which are reference lines beside usable ones."""

    def __init__(self, methods: Mapping[str, Collection[str]], references: Collection[str]) -> None:
        self.methods = methods
        self.references = {*references} if set().union(*methods.values()) - {*references} else set()

    @classmethod
    def of(cls, summary: RunSummary) -> "Lineup":
        methods: dict[str, list[str]] = {}
        for result in summary.results:
            methods.setdefault(result.dataset, []).append(result.method)
        return cls(methods, {result.method for result in summary.results if is_reference(result)})


class Outcome:
    """What one method made of the document."""

    def __init__(self, position: int, record: Record, *, reference: bool) -> None:
        self.position, self.record, self.reference = position, record, reference
        self.every_leak = leaks_of(record)
        self.leaks = distinct(self.every_leak)
        self.explained = list(zip(self.leaks, reasons_of(self.leaks, record), strict=True))
        self.unchecked = why_unchecked(record)
        # Those of FINDINGS that apply.
        self.findings: set[str] = {leak.kind for leak in self.leaks}
        self.findings.update(["failed"] * bool(record.errors), ["unchecked"] * bool(self.unchecked))

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.record.text, self.record.output or "")

    def severity(self) -> Severity:
        """Direct identifiers first, then what can be inferred, then the other missed spans."""
        direct = inferred = harm = 0.0
        for leak in self.leaks:
            harm += leak.harm
            if leak.kind not in IDENTIFIERS:
                inferred += leak.harm
            elif leak.kind in ("direct", "scanned"):
                direct += leak.share
        return direct, inferred, harm

    def badges(self) -> dict[str, str]:
        """A few words for each of FINDINGS that applies."""
        badges = {"failed": "failed"} if self.record.errors else {}
        if self.unchecked:
            badges["unchecked"] = f"unchecked: {self.unchecked}"
        for kind, number in Counter(leak.kind for leak in self.leaks).items():
            noun, plural, what = _BADGES[kind]
            badges[kind] = f"{counted(number, noun, plural)} {what}"
        return badges

    @property
    def facets(self) -> set[Facet]:
        facets = {_FINDING_FACETS[kind] for kind in self.findings}
        for leak, reason in self.explained:
            facets.update(_facets(leak.kind, leak.category, reason))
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


@lru_cache(maxsize=1 << 12)
def _facets(kind: str, category: str, reason: Reason) -> list[Facet]:
    facets = [Facet("cause", reason.key, "")]
    if kind in FACTS:
        facets.append(Facet("attribute", category, attribute_name(category)))
    elif kind in IDENTIFIERS and kind != "remnant":
        facets.append(Facet("identifier", category, identifier_name(category)))
        if form := reason.form:
            facets.append(Facet("identifier", form.key, form.identifiers))
    return facets


class ComparedDocument:
    def __init__(self, outcomes: list[Outcome]) -> None:
        self.outcomes = sorted(outcomes, key=lambda outcome: outcome.reference)
        # It is ranked by these, so that what `none` leaves does not decide the order.
        self.usable = [each for each in outcomes if not each.reference] or outcomes
        self.record = self.outcomes[0].record

    @cached_property
    def pseudonym(self) -> str:
        return pseudonym(self.record)

    @property
    def worth_showing(self) -> list[Outcome]:
        """A reference line that changed nothing would only repeat the original."""
        return [o for o in self.outcomes if o in self.usable or o.record.output != o.record.text]

    def severity(self) -> tuple[float, ...]:
        return tuple(map(sum, zip(*(each.severity() for each in self.usable), strict=True)))


class Gathering:
    """Brings each document's records together."""

    def __init__(self, lineup: Lineup) -> None:
        self._lineup = lineup
        self._waiting: dict[tuple[str, str], list[Outcome]] = {}

    def add(self, position: int, record: Record) -> ComparedDocument | None:
        """The document, once its last record has come."""
        key, waiting = (record.dataset, record.id), self._waiting
        outcome = Outcome(position, record, reference=record.method in self._lineup.references)
        waiting.setdefault(key, []).append(outcome)
        if len(waiting[key]) >= len(self._lineup.methods.get(record.dataset, ())):
            return ComparedDocument(waiting.pop(key))
        is_crowded = len(waiting) > _MOST_WAITING
        return ComparedDocument(waiting.pop(next(iter(waiting)))) if is_crowded else None

    def rest(self) -> list[ComparedDocument]:
        """Those that lack a record."""
        waiting, self._waiting = self._waiting, {}
        return list(map(ComparedDocument, waiting.values()))


def documents_of(
    records: Iterable[tuple[int, Record]], lineup: Lineup
) -> Iterator[ComparedDocument]:
    gathering = Gathering(lineup)
    yield from filter(None, starmap(gathering.add, records))
    yield from gathering.rest()
