"""What is stored beside the counts. These shapes are part of the run folder format."""

from typing import TypedDict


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
