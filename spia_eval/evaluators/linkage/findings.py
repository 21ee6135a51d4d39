"""The people who are singled out, and the outputs that can be joined: as stored, and as leaks."""

from collections.abc import Iterator, Mapping
from typing import TypedDict

from spia_eval.evaluators.base import Counts
from spia_eval.evaluators.counts import TRACE, deduct
from spia_eval.evaluators.leaks import Findings, Leak, LeakKind, Leaks, LeakSource, Risk

SINGLED_OUT = LeakKind(
    "singled_out",
    "Person singled out",
    "singled-out person",
    5,
    "other",
    "People singled out by {name}",
    "Widen one of these facts, such as an age to a decade or a town to its region, until enough "
    "people share them. A direct identifier has to go.",
    "singled somebody out",
)
LINKED = LeakKind(
    "linked",
    "Linked to another document",
    "link",
    5,
    "other",
    "Outputs linked to the same person's other documents",
    "Rare words and style tie one person's documents together. Mask the rare words, or release "
    "one document a person.",
)
TIED = LeakKind(
    "tied",
    "Token that ties outputs together",
    "tie",
    5,
    "other",
    "Identifiers and pseudonyms that tie outputs together",
    "Use a fresh pseudonym in each document, or a hash with a secret key that changes. The same "
    "token in two outputs joins them, and a hash without a key can be undone by trying values.",
    exported_as=LINKED.name,
)
_STATES = {"shared": "Token that other outputs hold", "unsalted_hash": "Hash without a key"}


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


def _read(findings: Findings, output: str) -> Iterator[Leak]:
    for person in findings.get("singled_out", ()):
        facts = sorted(person["facts"], key=lambda fact: fact["tag"])
        tags = "+".join(dict.fromkeys(fact["tag"] for fact in facts))
        values = "; ".join(fact["value"] for fact in facts)
        yield Leak(SINGLED_OUT, tags, values, whose=person["description"])
    for link in findings.get("linked", ()):
        remark = f"its closest match, by {link['why']}, is about the same person"
        yield Leak(LINKED, "", link["id"], remark=remark)
    for tie in findings.get("ties", ()):
        state = tie["kind"] if tie["kind"] in _STATES else "shared"
        remark = f"outputs that hold it: {tie['documents']:,}"
        yield Leak(TIED, "tie", tie["text"], tie["text"], state=state, remark=remark)


def _singling_out(counts: Mapping[str, float], settings: Mapping[str, str]) -> str:
    among = "these documents' own people, which overstates the risk"
    if settings.get("linkage_population") != "corpus":
        among = "the population that was given"
    return (
        f"People who can be picked out, by an identifier or by facts that fit fewer than "
        f"{settings.get('linkage_k')} of {among}: "
        f"{counts.get('singled_out', 0):,.0f} of {counts.get('people', 0):,.0f}."
    )


def _linkability(counts: Mapping[str, float], settings: Mapping[str, str]) -> str:
    return (
        "Outputs that can be matched to another document of the same person: "
        f"{counts.get('linked', 0):,.0f} of {counts.get('linkable', 0):,.0f}."
    )


def _without(counts: Counts, findings: Findings, dismissed: Leaks, left: Leaks) -> None:
    counted = {SINGLED_OUT: ("singled_out", "people"), LINKED: ("linked", "linkable")}
    for kind, (part, whole) in counted.items():
        wrong = sum(leak.kind is kind for leak in dismissed)
        deduct(counts, part, wrong)
        deduct(counts, whole, wrong * (1 - TRACE))


LEAKS = LeakSource(
    (SINGLED_OUT, LINKED, TIED),
    _read,
    states=_STATES,
    warnings={"outputs_tied": "shared", "unsalted_hashes": "unsalted_hash"},
    risks=(
        Risk("Singling out", "not_singled_out", _singling_out),
        Risk("Linkability", "not_linked", _linkability, (TIED,)),
    ),
    without=_without,
)
