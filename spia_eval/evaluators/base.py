"""The Evaluator protocol.

An evaluator turns one document into counts and findings, and a metric is a pure function of
summed counts. Intervals, slices, paired tests and gates then work for every metric.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from adversaries.base import AdversaryTraits, Execution, Guesser, PlannedCalls
from adversaries.profile import Subject
from spia_eval.documents import Dataset, Document, LabelKind, Mode, Output
from spia_eval.evaluators.leaks import LeakSource

if TYPE_CHECKING:
    from adversaries.llm.judge import LlmJudge
    from spia_eval.settings import Settings

Counts = dict[str, float]
Values = NDArray[np.float64]
# Summed counts, one element for each bootstrap draw. A count that nobody gave reads as zeros.
Totals = Callable[[str], Values]


def sliced(count: str, dimension: str, value: object) -> str:
    """The name of a count within one slice, such as `labels|tag=AGE`."""
    return f"{count}|{dimension}={value}"


def is_sliced(count: str) -> bool:
    return "|" in count


def share(part: Values, whole: Values) -> Values:
    """part / whole, and NaN where there is no denominator."""
    shares = np.full(np.shape(whole), np.nan)
    np.divide(part, whole, out=shares, where=whole > 0)
    return shares


@dataclass(frozen=True)
class Metric:
    """A figure from 0 to 1."""

    name: str
    label: str
    meaning: str
    compute: Callable[[Totals], Values]
    # The count that it is a share of. Documents that have some are its sample.
    over: str
    # What the table says when there is no value.
    why_null: str = "nothing was counted"
    # The dimensions that it is also given by; see `sliced`.
    slices: tuple[str, ...] = ()
    # A control describes the adversary or the data, so methods are not ranked by it.
    control: bool = False
    # It measures privacy and follows from no other metric, so `--fail-on-drop` watches it.
    watched: bool = False
    lower_is_better: bool = False
    # An unreliable judge voids it.
    judged: bool = False
    # It stands in the main table, as each evaluator's first metric does.
    main: bool = False
    # Its turn to be that axis of the frontier, from 1.
    privacy_axis: int = 0
    utility_axis: int = 0
    # In plain words: beside its label, on an axis, and what 1 minus it is a share of.
    gloss: str = ""
    axis_title: str = ""
    shortfall: str = ""
    # The controls that give the same figure for untouched text and for chance.
    on_original: str = ""
    by_chance: str = ""
    # The control that says how much the adversary recovers from untouched text unaided.
    strength: str = ""
    # The metrics that split it, and sum to 1. The last is what leaked.
    parts: tuple[str, ...] = ()
    # Filled in from its evaluator.
    evaluator: str = ""
    question: str = ""
    leading: bool = False


@dataclass(frozen=True)
class Ratio:
    """A formula that a run folder can store, so that it opens without the plug-in."""

    part: str
    whole: str
    complement: bool = False

    def __call__(self, total: Totals) -> Values:
        value = share(total(self.part), total(self.whole))
        return 1 - value if self.complement else value


def ratio(part: str, whole: str) -> Ratio:
    """The metric `part / whole`, of two counts summed over the documents."""
    return Ratio(part, whole)


def remainder(part: str, whole: str) -> Ratio:
    """The metric `1 - part / whole`."""
    return Ratio(part, whole, complement=True)


@dataclass(frozen=True)
class Evaluation:
    counts: Counts
    # JSON, in the shapes of `findings.py`.
    findings: Mapping[str, Any] = field(default_factory=dict)
    # Why part of it could not be scored, such as a judge's failure. The document has then failed,
    # and `counts` has every count (zeros too) of the metrics that did not need that part.
    failure: str | None = None
    # Why it could not be checked in full, such as "in German". Any counts still go into the
    # reported figures, but gates put `Evaluator.forfeit` in their place.
    unchecked: str | None = None
    # The counts that gates leave as they are, because `unchecked` does not touch them.
    checked_counts: tuple[str, ...] = ()
    # False where a model was missing that a later run may have, so that it is not cached.
    reusable: bool = True


@dataclass(frozen=True)
class Stray:
    """An identifier that has leaked from where an evaluator of one document does not look."""

    # A kind that the finder knows.
    kind: str
    text: str
    # Where the output shows it. None for one in the document's id.
    span: tuple[int, int] | None
    # The id of the document whose original has it.
    source: str


@dataclass(frozen=True)
class Caveat:
    """A warning about a result. A gate on a metric in `voids` fails."""

    code: str
    message: str
    voids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Readings:
    """What one adversary made of the texts."""

    output: Sequence[Subject]
    # None for saved inferences that have no control.
    original: Sequence[Subject] | None = None
    # Of other documents' originals, one for each seeded shuffle.
    other_documents: Sequence[Sequence[Subject]] = ()
    traits: AdversaryTraits = field(default_factory=lambda: AdversaryTraits("inline"))
    adversary: str = ""


@dataclass(frozen=True)
class Case:
    """One document, and what one anonymizer made of it."""

    document: Document
    output: Output
    # One for each adversary, for evaluators that declare `reads`.
    readings: Sequence[Readings] = ()
    # What evaluators that ran before this one in the same worker made of it, by their names.
    earlier: Mapping[str, Evaluation] = field(default_factory=dict, compare=False)
    # The method's label. It is no part of a cached evaluation's key.
    method: str = ""


@dataclass(frozen=True)
class EvaluatorContext:
    """What evaluators are built from."""

    settings: Settings
    judge: LlmJudge | None = None
    guessers: Sequence[Guesser] = ()
    # The traits of each adversary that reads for this run, by its name.
    adversaries: Mapping[str, AdversaryTraits] = field(default_factory=dict)


class Evaluator(Protocol):
    """One that calls no model is pickled to worker processes; one that does runs on threads."""

    name: str
    metrics: Sequence[Metric]
    # Raised when its counts change. Runs are compared by it.
    version: str = "1"
    # For `spia-eval list`, and as the heading over its metrics.
    about: str = ""
    question: str = ""
    modes: tuple[Mode, ...] = ("run", "audit")
    # The labels that a document must have.
    labels: LabelKind | None = None
    # Its cases carry the adversary's readings; it asks the adversary's guesser; it asks the judge.
    reads: bool = False
    guesses: bool = False
    judged: bool = False
    # It needs the whole corpus; see `combine`.
    combines: bool = False
    # It looks for every direct identifier, so `--fail-on-new-leak` cannot pass without it.
    finds_identifiers: bool = False
    # An identifier in a row's id counts against it, though no method could have removed it.
    counts_ids: bool = False
    execution: Execution = "workers"
    # Its findings as leaks, with their plain words.
    leaks: LeakSource = LeakSource()

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        return cls()

    @classmethod
    def is_usual(cls, settings: Settings) -> bool:
        """Whether it runs where `--evaluators` is not given."""
        return True

    def signature(self) -> Mapping[str, str]:
        """What changes its counts, beside the case, the protocol and this package's code."""
        return {}

    def load(self) -> None:
        """Called where it runs, before each batch."""
        return

    def evaluate(self, case: Case) -> Evaluation:
        """Raises DocumentError if it cannot score the case."""

    def combine(self, evaluations: Callable[[], Iterator[Evaluation]]) -> Iterator[Evaluation]:
        """The final evaluation of each document of one result, in order, from those that
        `evaluate` gave. These are not stored, and can be streamed any number of times."""
        return evaluations()

    def forfeit(self, document: Document) -> Counts:
        """The counts of this document had it leaked in full. Gates charge them where it failed or
        is unchecked. Without gold labels that is at least one of all that a metric is over."""

    def count_strays(self, counts: Counts, strays: Sequence[Stray]) -> Counts | None:
        """A document's counts with these distinct identifiers added as leaked.

        With None the reported counts stay, and gates charge the `forfeit`.
        """
        return None

    def unjudged(self, metric: str, totals: Mapping[str, float]) -> Mapping[str, float]:
        """By reason, such as "in which nobody was found": how many documents were scored, and yet
        tell nothing about this metric. They count against `--min-coverage`, as failed and
        unchecked ones do. A document that is known to hold nothing has been judged."""
        return {}

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        """What the summed counts say against trusting the metrics."""
        return []

    def planned_calls(
        self, context: EvaluatorContext, document: Document, methods: int
    ) -> PlannedCalls:
        """For a dry run: its model calls on this document, for that many methods in all."""
        return []


def applies(evaluator: Evaluator | type[Evaluator], to: Document | Dataset) -> bool:
    return evaluator.labels is None or evaluator.labels in to.labels


def measures_privacy(evaluator: Evaluator) -> bool:
    return any(metric.watched for metric in evaluator.metrics)
