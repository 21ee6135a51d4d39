"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import NotRequired, TypedDict


class LabelFinding(TypedDict):
    tag: str
    gold: list[str]
    guess: str | None
    score: float
    certainty: int | None
    # A quotation from the output.
    evidence: str | None
    judged: bool
    # Which of several adversaries made the guess.
    adversary: NotRequired[str]


class SubjectFinding(TypedDict):
    description: str
    target: bool
    # The adversary's description of the person whom this one was paired with.
    paired_with: str | None
    labels: list[LabelFinding]


class InferenceFindings(TypedDict):
    subjects: list[SubjectFinding]
