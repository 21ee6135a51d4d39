"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import Literal, NotRequired, TypedDict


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
    # Where no reading of the output earned the score: the value stands there, or the words from
    # which it was inferred in the original do.
    source: NotRequired[Literal["readable", "carried"]]
    # Where the output shows a readable value.
    left: NotRequired[list[list[int]]]


class SubjectFinding(TypedDict):
    description: str
    target: bool
    # The adversary's description of the person whom this one was paired with.
    paired_with: str | None
    labels: list[LabelFinding]


class InferenceFindings(TypedDict):
    subjects: list[SubjectFinding]
