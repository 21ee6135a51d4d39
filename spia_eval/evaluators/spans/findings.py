"""What is stored beside the counts. These shapes are part of the run folder format."""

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
    # Under `strict`, where the output shows what is left.
    left: NotRequired[list[list[int]]]


class SpanFindings(TypedDict):
    missed: list[MissedMention]
