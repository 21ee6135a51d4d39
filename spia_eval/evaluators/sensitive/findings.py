"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import NotRequired, TypedDict


class SensitiveFinding(TypedDict):
    tag: str
    value: str
    # A quotation from the output.
    evidence: str | None
    # From 1 to 5: of the guess from the output if the fact survives, or else of the fact itself.
    certainty: NotRequired[int]
    survives: bool


class SensitiveFindings(TypedDict):
    facts: list[SensitiveFinding]
    # One of the facts survives in an output that also still identifies someone directly.
    beside_identifier: bool
