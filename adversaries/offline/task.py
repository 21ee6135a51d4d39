"""What a reading looks for beside SPIA's attributes, and with what."""

from dataclasses import dataclass

from adversaries.attributes import ValueExample


@dataclass(frozen=True)
class Task:
    # Whether the sentence encoder is at hand.
    encoded: bool
    sensitive: tuple[str, ...] = ()
    # A user's tags, each with its examples.
    taught: tuple[tuple[str, tuple[ValueExample, ...]], ...] = ()
    # The text is one person's message, and they are known to have a value for every tag.
    has_every_tag: bool = False
