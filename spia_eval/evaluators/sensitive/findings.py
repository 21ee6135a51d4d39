"""The sensitive facts as the run folder stores them, and those of them that survive."""

from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

from adversaries.profile import Fact
from spia_eval.evaluators.base import Counts
from spia_eval.evaluators.counts import TRACE, deduct
from spia_eval.evaluators.leaks import Findings, Leak, LeakKind, Leaks, LeakSource, quotation_of

SENSITIVE = LeakKind(
    "sensitive",
    "Sensitive fact left",
    "sensitive fact",
    5,
    "fact",
    "Sensitive facts: {name}",
    "Remove or widen the passage, unless the release is meant to hold such facts. Masking names "
    "leaves them for whoever recognises the person.",
    "kept a sensitive fact",
)


class SensitiveFinding(TypedDict):
    tag: str
    value: str
    # A quotation from the output.
    evidence: str | None
    # From 1 to 5: of the guess from the output if the fact survives, or else of the fact itself.
    certainty: NotRequired[int]
    survives: bool


def findings_of(guessed: Sequence[tuple[Fact, Fact | None]], beside_identifier: bool) -> Findings:
    """From each fact, with the guess by which it survives."""
    facts = [
        SensitiveFinding(
            tag=fact.tag,
            value=fact.value,
            evidence=guess.evidence or None if guess else None,
            certainty=(guess or fact).certainty,
            survives=guess is not None,
        )
        for fact, guess in guessed
    ]
    return {"facts": facts, "beside_identifier": beside_identifier} if facts else {}


def _read(findings: Findings, output: str) -> Iterator[Leak]:
    state = "beside_identifier" if findings.get("beside_identifier") else ""
    for fact in findings.get("facts", ()):
        if fact["survives"]:
            said = fact["tag"], fact["value"], quotation_of(fact, output)
            yield Leak(SENSITIVE, *said, certainty=fact.get("certainty"), state=state)


def _without(counts: Counts, findings: Findings, dismissed: Leaks, left: Leaks) -> None:
    for leak in (each for each in dismissed if each.kind is SENSITIVE):
        deduct(counts, "sensitive_facts", 1 - TRACE, tag=leak.category)
        deduct(counts, "sensitive_score", 1, tag=leak.category)
    if still := sum(leak.kind is SENSITIVE for leak in left):
        counts["sensitive_score"] = max(counts["sensitive_score"], still / 2)
    if not (still and any(leak.kind.direct for leak in left)):
        deduct(counts, "sensitive_beside_identifier", 1)


LEAKS = LeakSource(
    (SENSITIVE,),
    _read,
    states={"beside_identifier": "Sensitive fact beside an identifier"},
    warnings={"sensitive_beside_identifier": "beside_identifier"},
    without=_without,
)
