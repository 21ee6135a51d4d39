"""What leaked from one output, in one shape whichever evaluator found it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from adversaries.identifiers.kinds import INDIRECT
from adversaries.support.cache import digest
from spia_eval.causes.alignment import Alignment, joined, occurrences
from spia_eval.documents import Span
from spia_eval.store.schema import Record

Kind = Literal[
    "direct", "scanned", "singled_out", "linked", "sensitive", "evidence", "cue", "quasi", "remnant"
]
# The harm of one leak, in inferred facts. The gravest come first.
HARM: dict[Kind, float] = {
    "direct": 10,
    "scanned": 10,
    "singled_out": 5,
    "linked": 5,
    "sensitive": 5,
    "evidence": 1,
    "cue": 1,
    "quasi": 0.25,
    "remnant": 0.05,
}
IDENTIFIERS: tuple[Kind, ...] = ("direct", "scanned", "quasi", "remnant")
FACTS: tuple[Kind, ...] = ("sensitive", "evidence", "cue")
# With fewer of its digits left, a number no longer points at anybody.
_TELLING_DIGITS = 3

Findings = Mapping[str, Any]


# Not frozen, which would make each several times slower to build.
@dataclass(slots=True)
class Leak:
    kind: Kind
    # An entity type, a kind that the scan knows, or an attribute.
    category: str
    # The identifier as the original has it, or the fact as it was inferred.
    value: str
    # The words that gave a fact away.
    quotation: str = ""
    # Where it stands in the original and in the output, as far as its evaluator says.
    stretch: Span | None = None
    places: tuple[Span, ...] = ()
    # Under 1 if it leaked in part.
    share: float = 1.0

    @property
    def harm(self) -> float:
        return HARM[self.kind] * self.share

    def in_output(self, alignment: Alignment) -> list[Span]:
        output = alignment.output
        if self.places:
            return joined(output, self.places)
        if self.stretch:
            return joined(output, (place for _, place in alignment.left_of(self.stretch)))
        return list(islice(occurrences(output, self.quotation), 1))

    def in_original(self, alignment: Alignment) -> list[Span]:
        """Only the words that are left, unless a disguise hides which they are."""
        if self.kind in IDENTIFIERS and not self.stretch:
            return list(occurrences(alignment.original, self.value))
        if not self.stretch:
            return []
        if self.share == 1 and alignment.original[slice(*self.stretch)] == self.value:
            return [self.stretch]
        pieces = [piece for piece, _ in alignment.left_of(self.stretch)]
        return joined(alignment.original, pieces) if pieces else [self.stretch]


def leaks_of(record: Record) -> list[Leak]:
    """The gravest first."""
    found = [
        leak
        for name, read in _READERS.items()
        if name in record.evaluations
        for leak in read(record.evaluations[name].findings, record)
    ]
    return sorted(found, key=lambda leak: -HARM[leak.kind])


def distinct(leaks: Iterable[Leak]) -> list[Leak]:
    """An identifier counts once however often it is written; a fact, once for each person."""
    once: dict[object, Leak] = {}
    for number, leak in enumerate(leaks):
        once.setdefault((leak.kind, leak.value) if leak.kind in IDENTIFIERS else number, leak)
    return list(once.values())


def why_unchecked(record: Record) -> str | None:
    """Why finding nothing in this output says nothing."""
    if record.unchecked:
        return next(iter(record.unchecked.values()))
    nobody = any(each.counts.get("nobody_found") for each in record.evaluations.values())
    return "the adversary found nobody" if nobody else None


def pseudonym(record: Record) -> str:
    """The same in every run. The text is hashed too, so trying likely ids does not undo it."""
    return f"doc-{digest([record.id, record.text])[:10]}"


def _places(finding: Findings) -> tuple[Span, ...]:
    return tuple(map(tuple, finding.get("left") or ()))


def _missed(findings: Findings, record: Record) -> Iterator[Leak]:
    for mention in findings.get("missed", ()):
        kind: Kind = "direct" if mention["identifier_type"] == "DIRECT" else "quasi"
        # A mention can be missed with every word masked, for a digit or a sign between them.
        share = max(1 - mention["masked_tokens"] / max(mention["tokens"], 1), 0.1)
        if share < 1 and _only_its_frame_is_left(mention, record.output or ""):
            kind = "remnant"
        stretch = mention["start"], mention["end"]
        category, value = mention["entity_type"], mention["text"]
        yield Leak(kind, category, value, "", stretch, _places(mention), share)


def _only_its_frame_is_left(mention: Findings, output: str) -> bool:
    """As `IE-DL-` is of a licence's number. Only `paper` counts that as missed."""
    written = mention["text"]
    is_number = mention["identifier_type"] == "DIRECT" and _digits(written) * 2 >= len(written)
    if "left" in mention or not is_number:
        return False
    pieces = "".join(c if c.isalnum() else " " for c in written).split()
    return sum(_digits(piece) for piece in pieces if piece in output) < _TELLING_DIGITS


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _scanned(findings: Findings, record: Record) -> Iterator[Leak]:
    for found in findings.get("identifiers", ()):
        if found["in_original"]:
            # Initials or the last digits of a number narrow people down, and no more.
            is_indirect = found["kind"] in INDIRECT or found.get("fragment")
            kind: Kind = "quasi" if is_indirect else "scanned"
            stretch = tuple(found["source"]) if "source" in found else None
            places = ((found["start"], found["end"]),)
            yield Leak(kind, found["kind"], found["text"], "", stretch, places)


def _inferred(findings: Findings, record: Record) -> Iterator[Leak]:
    for subject in findings.get("subjects", ()):
        for label in subject["labels"]:
            if label["score"] > 0:
                places, value = _places(label), label["guess"] or label["gold"][0]
                quotation = _quotation(label, places, record)
                yield Leak("evidence", label["tag"], value, quotation, None, places, label["score"])


def _quotation(finding: Findings, places: tuple[Span, ...], record: Record) -> str:
    left = " ".join((record.output or "")[start:end] for start, end in places)
    return (finding.get("evidence") or left).strip()


def _sensitive(findings: Findings, record: Record) -> Iterator[Leak]:
    for fact in findings.get("facts", ()):
        if fact["survives"]:
            places = _places(fact)
            quotation = _quotation(fact, places, record)
            yield Leak("sensitive", fact["tag"], fact["value"], quotation, places=places)


def _cues(findings: Findings, record: Record) -> Iterator[Leak]:
    for group in findings.get("groups", ()):
        for cue in group["cues"]:
            if cue["state"] != "removed":
                share, stretch = 1 if cue["state"] == "whole" else 0.5, (cue["start"], cue["end"])
                yield Leak("cue", group["attribute"], cue["text"], "", stretch, _places(cue), share)
    for attribute in findings.get("attributes", ()):
        if attribute["inferred"]:
            yield Leak("evidence", attribute["attribute"], attribute["guess"] or "")


def _linkage(findings: Findings, record: Record) -> Iterator[Leak]:
    for person in findings.get("singled_out", ()):
        facts = sorted(person["facts"], key=lambda fact: fact["tag"])
        tags = "+".join(dict.fromkeys(fact["tag"] for fact in facts))
        yield Leak("singled_out", tags, "; ".join(fact["value"] for fact in facts))
    for link in findings.get("linked", ()):
        yield Leak("linked", "", link["id"])
    for tie in findings.get("ties", ()):
        yield Leak("linked", "tie", tie["text"], tie["text"])


_READERS: dict[str, Callable[[Findings, Record], Iterator[Leak]]] = {
    "spans": _missed,
    "scan": _scanned,
    "inference": _inferred,
    "sensitive": _sensitive,
    "cues": _cues,
    "linkage": _linkage,
}
