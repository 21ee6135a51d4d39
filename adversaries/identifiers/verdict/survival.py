"""The verdict itself."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from adversaries.text.spans import Span, merged


class Survival(IntEnum):
    REMOVED = 0
    # A date or an age over 89 has given way to another, from which it may be worked out.
    CHANGED = 1
    # A part of it, which narrows people down but names nobody.
    FRAGMENT = 2
    SURVIVES = 3


class IdentifierVerdict(NamedTuple):
    survival: Survival = Survival.REMOVED
    # Where the output shows what is left.
    places: Sequence[Span] = ()
    # All of it can be recovered, though perhaps none of its words can be read.
    is_whole: bool = False
    # Its words that are left, without case or accents.
    words: frozenset[str] = frozenset()

    @property
    def stands(self) -> bool:
        return self.survival >= Survival.FRAGMENT

    def exceeds(self, other: "IdentifierVerdict") -> bool:
        """Whether it gives away something of the same identifier that the other does not."""
        is_more = self.survival > other.survival or not self.words <= other.words
        return self.stands and not other.is_whole and is_more


def worst(verdicts: Iterable[IdentifierVerdict]) -> IdentifierVerdict:
    """One verdict for several mentions or traces of an identifier."""
    left = [each for each in verdicts if each.survival]
    survival = max((each.survival for each in left), default=Survival.REMOVED)
    return IdentifierVerdict(
        survival,
        merged(place for each in left if each.survival is survival for place in each.places),
        any(each.is_whole for each in left),
        frozenset[str]().union(*(each.words for each in left)),
    )


def whole_at(*places: Span) -> IdentifierVerdict:
    return IdentifierVerdict(Survival.SURVIVES, list(places), is_whole=True)
