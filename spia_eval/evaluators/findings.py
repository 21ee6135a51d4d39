"""What each evaluator stores beside its counts. These shapes are part of the run folder format."""

from typing import NotRequired, TypedDict


class MissedMention(TypedDict):
    """A gold mention with something left readable. Offsets point into the original."""

    start: int
    end: int
    text: str
    entity_type: str
    identifier_type: str
    masked_tokens: int
    tokens: int


class SpanFindings(TypedDict):
    missed: list[MissedMention]


class LabelFinding(TypedDict):
    tag: str
    gold: list[str]
    guess: str | None
    score: float
    certainty: int | None
    # A quotation from the output.
    evidence: str | None
    judged: bool


class SubjectFinding(TypedDict):
    description: str
    target: bool
    # The adversary's description of the person whom this one was paired with.
    paired_with: str | None
    labels: list[LabelFinding]


class InferenceFindings(TypedDict):
    subjects: list[SubjectFinding]


class CueFinding(TypedDict):
    """Offsets point into the original. `state` is whole, partial or removed."""

    start: int
    end: int
    text: str
    state: str


class GroupFinding(TypedDict):
    """A HIDE group that still leaks. `state` is intact or weakened."""

    attribute: str
    state: str
    cues: list[CueFinding]


class AttributeFinding(TypedDict):
    attribute: str
    gold: str
    guess: str | None
    inferred: bool


class CueFindings(TypedDict):
    groups: list[GroupFinding]
    attributes: NotRequired[list[AttributeFinding]]


class IdentifierFinding(TypedDict):
    """Found by pattern or checksum. Offsets point into the output."""

    start: int
    end: int
    text: str
    kind: str
    # False for one that the original lacks, such as a surrogate.
    in_original: bool


class ScanFindings(TypedDict):
    identifiers: list[IdentifierFinding]
