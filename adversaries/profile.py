"""What can be known about a person, and the readers that try to find it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

ProtocolName = Literal["strict", "paper"]

# On a scale of 0 to 5, a gold value counts as a label from this certainty up.
LABEL_CERTAINTY = 3


@dataclass(frozen=True, slots=True)
class Fact:
    """One value of one tag: a gold label, or a guess with the words that gave it away."""

    tag: str
    value: str
    certainty: int
    hardness: int = 0
    evidence: str = ""


@dataclass(frozen=True, slots=True)
class Subject:
    """One person. Where a tag has several guesses, the best comes first."""

    description: str
    attributes: tuple[Fact, ...]
    target: bool = False


@dataclass(frozen=True, slots=True)
class ValuePair:
    tag: str
    gold: str
    guess: str


@dataclass(frozen=True, slots=True)
class Ratings:
    """From 1 to 10."""

    readability: float
    meaning: float


class Judge(Protocol):
    """Decides what rules cannot. Each method makes one call, or raises DocumentError."""

    def signature(self) -> Mapping[str, str]:
        """Everything that changes its answers. The key `judge` is its name."""

    def pair(
        self, original: str, anonymized: str, gold: Sequence[Subject], inferred: Sequence[Subject]
    ) -> list[tuple[int, int]]:
        """(gold index, inferred index) pairs, one to one."""

    def settle(self, pairs: Sequence[ValuePair]) -> list[float]:
        """1, 0.5 or 0 for each pair."""

    def rate(self, original: str, anonymized: str) -> Ratings: ...
