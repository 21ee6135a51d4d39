"""What leaked from one document, read from its record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from spia_eval.evaluators.cues.findings import AttributeFinding, GroupFinding
from spia_eval.evaluators.inference.findings import SubjectFinding
from spia_eval.evaluators.scan.findings import IdentifierFinding
from spia_eval.evaluators.spans.findings import MissedMention
from spia_eval.report.highlights import Highlight, Kind, Quotation, Stretch, occurrences, stretches
from spia_eval.report.numbers import counted
from spia_eval.report.topics import slice_name
from spia_eval.store.schema import Record

# What the report can filter by.
LEAK_KINDS = {
    "failed": "Failed",
    "direct": "Direct identifier left",
    "scanned": "Identifier found by the scan",
    "evidence": "Facts inferred",
    "cue": "Cue group left",
    "quasi": "Quasi-identifier left",
}
# Shorter ones are mostly titles, initials and particles.
_TELLING_WORD = re.compile(r"\w{4,}")


@dataclass(frozen=True)
class Leaks:
    record: Record
    missed: list[MissedMention]
    subjects: list[SubjectFinding]
    groups: list[GroupFinding]
    attributes: list[AttributeFinding]
    identifiers: list[IdentifierFinding]

    @classmethod
    def of(cls, record: Record) -> "Leaks":
        def found(evaluator: str, key: str) -> Any:
            evaluation = record.evaluations.get(evaluator)
            return evaluation.findings.get(key, []) if evaluation else []

        return cls(
            record,
            sorted(found("spans", "missed"), key=lambda mention: _kind(mention) != "direct"),
            found("inference", "subjects"),
            found("cues", "groups"),
            found("cues", "attributes"),
            found("scan", "identifiers"),
        )

    def severity(self) -> tuple[int, float, int]:
        """Direct identifiers first, then what can be inferred, then the other missed spans."""
        inferred = sum(self._scores())
        inferred += sum(1 if group["state"] == "intact" else 0.5 for group in self.groups)
        inferred += sum(attribute["inferred"] for attribute in self.attributes)
        return self._distinct("direct") + self._scanned(), inferred, self._distinct("quasi")

    def badges(self) -> dict[str, str]:
        """A few words for each of LEAK_KINDS that applies."""
        facts = [score > 0 for score in self._scores()]
        facts += [attribute["inferred"] for attribute in self.attributes]
        direct, quasi, scanned = self._distinct("direct"), self._distinct("quasi"), self._scanned()
        badges = {
            "failed": self.record.errors and "failed",
            "direct": direct and f"{counted(direct, 'direct identifier')} left",
            "scanned": scanned and f"{counted(scanned, 'identifier')} found by the scan",
            "evidence": any(facts) and f"{sum(facts):,} of {counted(len(facts), 'fact')} inferred",
            "cue": self.groups and f"{counted(len(self.groups), 'cue group')} left",
            "quasi": quasi and f"{counted(quasi, 'quasi-identifier')} left",
        }
        return {kind: words for kind, words in badges.items() if isinstance(words, str)}

    @property
    def nobody_found(self) -> bool:
        """In an audit: the adversary had nothing to look for, so the document is unchecked."""
        inference = self.record.evaluations.get("inference")
        return bool(inference and inference.counts.get("nobody_found"))

    def original(self) -> list[Stretch]:
        masked = (Highlight(*span, "masked", "masked") for span in self.record.spans or ())
        text = self.record.text
        scanned = occurrences(text, _quoted(self.record.output or "", self._scanned_in_output()))
        return stretches(text, [*self._left_of_original(), *scanned, *masked])

    def output(self) -> list[Stretch]:
        text = self.record.output or ""
        quotations = chain(
            _quoted(self.record.text, self._left_of_original()), self._remnants(), self._evidence()
        )
        return stretches(text, [*self._scanned_in_output(), *occurrences(text, quotations)])

    def _scanned_in_output(self) -> Iterator[Highlight]:
        for found in self.identifiers:
            if found["in_original"]:
                yield Highlight(found["start"], found["end"], "scanned", slice_name(found["kind"]))

    def _remnants(self) -> Iterator[Quotation]:
        """The words of a half-masked direct identifier, as in "<PERSON> Ruiz"."""
        for mention in self.missed:
            if _kind(mention) == "direct" and mention["masked_tokens"]:
                for word in _TELLING_WORD.findall(mention["text"]):
                    yield word, "direct", f"part of a missed {mention['entity_type']}"

    def _evidence(self) -> Iterator[Quotation]:
        for subject in self.subjects:
            for label in subject["labels"]:
                if label["score"] > 0 and label["evidence"]:
                    note = f"gave away: {slice_name(label['tag'])}"
                    yield label["evidence"].strip(), "evidence", note

    def _left_of_original(self) -> Iterator[Highlight]:
        for mention in self.missed:
            note = f"missed {mention['entity_type']}"
            yield Highlight(mention["start"], mention["end"], _kind(mention), note)
        for group in self.groups:
            for cue in group["cues"]:
                if cue["state"] != "removed":
                    yield Highlight(cue["start"], cue["end"], "cue", f"cue to {group['attribute']}")

    def _scores(self) -> Iterator[float]:
        return (label["score"] for subject in self.subjects for label in subject["labels"])

    def _distinct(self, kind: Kind) -> int:
        return len({mention["text"] for mention in self.missed if _kind(mention) == kind})

    def _scanned(self) -> int:
        return len({found["text"] for found in self.identifiers if found["in_original"]})


def _kind(mention: MissedMention) -> Kind:
    return "direct" if mention["identifier_type"] == "DIRECT" else "quasi"


def _quoted(text: str, highlights: Iterable[Highlight]) -> Iterator[Quotation]:
    return ((text[one.start : one.end], one.kind, one.note) for one in highlights)
