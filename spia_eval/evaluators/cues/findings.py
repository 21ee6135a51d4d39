"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import NotRequired, TypedDict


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
