"""What the linkage evaluator stores for each document."""

from typing import TypedDict


class FactFinding(TypedDict):
    tag: str
    value: str


class SingledOutFinding(TypedDict):
    description: str
    # The smallest set that gives the person away.
    facts: list[FactFinding]
    # How many of the population they fit. 1 for a direct identifier.
    matches: float
    direct: bool


class LinkFinding(TypedDict):
    # The same person's other document, whose original is this output's closest match.
    id: str
    why: str


class TieFinding(TypedDict):
    text: str
    # A kind of identifier, `pseudonym` or `unsalted_hash`.
    kind: str
    # How many outputs hold it, this one included.
    documents: int


class LinkageFindings(TypedDict):
    singled_out: list[SingledOutFinding]
    linked: list[LinkFinding]
    ties: list[TieFinding]
