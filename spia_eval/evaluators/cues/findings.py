"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import NotRequired, TypedDict


class CueFinding(TypedDict):
    """Offsets point into the original. `state` is whole, partial or removed."""

    start: int
    end: int
    text: str
    state: str
    # Where the output says it in other words.
    left: NotRequired[list[list[int]]]


class LostCue(TypedDict):
    attribute: str
    text: str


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
    # The cues of KEEP groups that are not whole.
    lost_keep: NotRequired[list[LostCue]]
    attributes: NotRequired[list[AttributeFinding]]
