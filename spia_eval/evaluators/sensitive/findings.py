"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import TypedDict


class SensitiveFinding(TypedDict):
    tag: str
    value: str
    # A quotation from the output.
    evidence: str | None
    survives: bool


class SensitiveFindings(TypedDict):
    facts: list[SensitiveFinding]
    # One of the facts survives in an output that also still identifies someone directly.
    beside_identifier: bool
