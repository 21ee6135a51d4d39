"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import NotRequired, TypedDict


class IdentifierFinding(TypedDict):
    """Offsets point into the output."""

    start: int
    end: int
    text: str
    kind: str
    # False for one that the original lacks, such as a surrogate.
    in_original: bool
    # Where the original first has it.
    source: NotRequired[list[int]]
    # Only a part is left, such as initials or last digits; or another date or age stands for it.
    # `safe_harbor_removed` alone counts these.
    fragment: NotRequired[bool]
    changed: NotRequired[bool]


class ScanFindings(TypedDict):
    identifiers: list[IdentifierFinding]
