"""The shape in which every evaluator gives its leaks, and the plain words for them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from spia_eval.documents import Span

# What an evaluator stored for one document.
Findings = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class LeakKind:
    name: str
    # As a filter names it: "Direct identifier left".
    label: str
    # What one is counted as: "direct identifier".
    unit: str
    # In inferred facts.
    harm: float
    # What its category is: a kind of identifier, an attribute, or its evaluator's own.
    about: Literal["identifier", "fact", "other"]
    # The title of a cause, in which `{name}` is the category's. Without advice, the category's.
    cause: str = "{name}"
    advice: str = ""
    # Ends "3 of 30 documents ..." in the verdict. Empty for what the figures say well enough.
    outcome: str = ""
    # It points at one person by itself.
    direct: bool = False
    # Its `kind` in `Run.findings`, where that is another.
    exported_as: str = ""

    @property
    def public_name(self) -> str:
        return self.exported_as or self.name


# Not frozen, which would make each several times slower to build.
@dataclass(slots=True)
class Leak:
    """One finding. An identifier is one however often it is written; a fact, one a person."""

    kind: LeakKind
    category: str
    # The identifier, or the fact as it was inferred.
    value: str
    # The words of the output that gave a fact away.
    quotation: str = ""
    # Where it stands in the original and in the output, as far as its evaluator says.
    stretches: list[Span] = field(default_factory=list)
    places: list[Span] = field(default_factory=list)
    # Under 1 if it leaked in part.
    share: float = 1.0
    # How sure the adversary was, from 1 to 5.
    certainty: int | None = None
    # A key of its evaluator's `states`.
    state: str = ""
    # The person or group that it belongs to, and what else a reader should know. Both can quote.
    whose: str = ""
    remark: str = ""

    @property
    def harm(self) -> float:
        return self.kind.harm * self.share


Leaks = Sequence[Leak]


class Aside(NamedTuple):
    """Shown beside a document's leaks, and not counted among them."""

    title: str
    words: str


class Risk(NamedTuple):
    """A row of the signer's page."""

    name: str
    metric: str
    # Its words, from the evaluator's summed counts and the result's settings.
    words: Callable[[Mapping[str, float], Mapping[str, str]], str]
    # Kinds of leak that show the risk whatever the metric says.
    shown_by: tuple[LeakKind, ...] = ()


@dataclass(frozen=True)
class LeakSource:
    """All that causes, reports and exports know of an evaluator."""

    kinds: tuple[LeakKind, ...] = ()
    # Both take its findings and the output.
    read: Callable[[Findings, str], Iterable[Leak]] = lambda findings, output: ()
    asides: Callable[[Findings, str], Iterable[Aside]] = lambda findings, output: ()
    # A leak's state -> its label in the filter.
    states: Mapping[str, str] = field(default_factory=dict)
    # A warning's code -> the name of the kind, state or outcome whose documents it counts.
    warnings: Mapping[str, str] = field(default_factory=dict)
    # A count -> why finding nothing in a document that has it says nothing.
    unchecked_by: Mapping[str, str] = field(default_factory=dict)
    risks: tuple[Risk, ...] = ()
    # Takes a review's false alarms out of an audit's counts. It is given those, the findings, and
    # the dismissed and the open leaks of every evaluator.
    without: Callable[[dict[str, float], Findings, Leaks, Leaks], None] = lambda *_: None


# The kinds that several evaluators give.
DIRECT = LeakKind(
    "direct",
    "Direct identifier left",
    "direct identifier",
    10,
    "identifier",
    outcome="kept a direct identifier",
    direct=True,
)
QUASI = LeakKind("quasi", "Quasi-identifier left", "quasi-identifier", 0.25, "identifier")
INFERRED = LeakKind("evidence", "Fact inferred", "inferred fact", 1, "fact", exported_as="inferred")


def places_of(finding: Findings) -> list[Span]:
    return [(start, end) for start, end in finding.get("left") or ()]


def quotation_of(finding: Findings, output: str) -> str:
    left = " ".join(output[start:end] for start, end in places_of(finding))
    return (finding.get("evidence") or left).strip()


def merged(mentions: Iterable[tuple[object, Leak]]) -> Iterable[Leak]:
    """One leak for each identifier, as grave as its gravest mention.

    Each mention comes with what it shares with the others of its identifier.
    """
    leaks: dict[object, Leak] = {}
    for identifier, mention in mentions:
        leak = leaks.setdefault(identifier, mention)
        if leak is not mention:
            leak.stretches += mention.stretches
            leak.places += mention.places
            if (mention.harm, len(mention.value)) > (leak.harm, len(leak.value)):
                leaks[identifier] = replace(mention, stretches=leak.stretches, places=leak.places)
    return leaks.values()
