"""Scores one document's gold people against the people whom an adversary inferred."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from adversaries.attributes import BUILT_IN, Attributes
from adversaries.profile import LABEL_CERTAINTY, Fact, Judge, Subject, ValuePair
from adversaries.support.errors import DocumentError
from spia_eval.documents import ProtocolName, Span
from spia_eval.evaluators.base import Values
from spia_eval.evaluators.inference.assignment import best_pairs
from spia_eval.evaluators.inference.candidates import Candidates

Guesses = dict[str, list[Fact]]

# Pairing people takes memory with the square of their number.
MOST_PEOPLE = 5_000
# Up to here, a loop is quicker than an array.
_FEW_CELLS = 50


@dataclass(frozen=True, slots=True)
class Label:
    """One tag of one person, with every gold value that it has."""

    tag: str
    values: tuple[str, ...]
    hardness: int


@dataclass(frozen=True, slots=True)
class ScoredLabel:
    label: Label
    score: float = 0.0
    guess: Fact | None = None
    judged: bool = False
    # Which of several adversaries made the guess.
    adversary: str = ""
    # Where the score is from, if not from a reading of the output, and where that shows it.
    source: Literal["readable", "carried"] | None = None
    left: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class ScoredSubject:
    subject: Subject
    target: bool
    paired_with: Subject | None
    labels: tuple[ScoredLabel, ...]

    @property
    def score(self) -> float:
        return sum(label.score for label in self.labels)


def counted_guesses(
    subject: Subject,
    protocol: ProtocolName,
    attributes: Attributes = BUILT_IN,
    tags: Container[str] | None = None,
) -> Guesses:
    """By tag. Under `strict`, the first that says something, unless a person can have several."""
    guesses: Guesses = {}
    for guess in subject.attributes:
        if (
            (tags is not None and guess.tag not in tags)
            or guess.certainty <= 0
            or not guess.value.strip()
        ):
            continue
        if protocol == "strict":
            is_second = guess.tag in guesses and not (
                (known := attributes.get(guess.tag) or BUILT_IN.get(guess.tag)) and known.several
            )
            if is_second or attributes.says_nothing(guess.tag, guess.value):
                continue
        guesses.setdefault(guess.tag, []).append(guess)
    return guesses


def _labels_of(subject: Subject) -> list[Label]:
    by_tag: Guesses = {}
    for gold in subject.attributes:
        if gold.certainty >= LABEL_CERTAINTY and gold.value.strip():
            by_tag.setdefault(gold.tag, []).append(gold)
    return [
        Label(tag, tuple(gold.value for gold in golds), golds[0].hardness)
        for tag, golds in by_tag.items()
    ]


class Gold:
    """A document's people, to be scored against any number of readings."""

    def __init__(
        self, subjects: Sequence[Subject], protocol: ProtocolName, attributes: Attributes = BUILT_IN
    ) -> None:
        self._subjects = subjects
        self._protocol, self._attributes = protocol, attributes
        self._labels = [_labels_of(subject) for subject in subjects]
        self._targets = [subject.target for subject in subjects]
        if subjects and not any(self._targets):
            self._targets[0] = True
        self.size = sum(map(len, self._labels))
        self._rows: dict[Label, list[int]] = {}
        for row, labels in enumerate(self._labels):
            for label in labels:
                self._rows.setdefault(label, []).append(row)
        self.labels = self._rows.keys()
        self._golds = Counter(label.tag for label in self.labels)
        tags = {label.tag for label in self.labels} if protocol == "strict" else ()
        self._siblings = {tag: kin for tag in tags if len(kin := attributes.siblings(tag)) > 1}
        self._wanted = {*self._golds, *(tag for kin in self._siblings.values() for tag in kin)}

    def total_by_rules(self, inferred: Sequence[Subject]) -> float:
        scores = self._scores(self._guesses(inferred))
        return float(sum(scores[pair] for pair in self._assign(scores)))

    def by_rules(self, inferred: Sequence[Subject]) -> list[ScoredSubject]:
        guesses = self._guesses(inferred)
        return self._scored(inferred, guesses, dict(self._assign(self._scores(guesses))), {})

    def by_judge(
        self, judge: Judge, original: str, output: str, inferred: Sequence[Subject]
    ) -> list[ScoredSubject]:
        """At most two calls: one to pair, one to settle. Raises DocumentError."""
        guesses = self._guesses(inferred)
        if not any(
            self._comparable(row, guessed) for row, guessed in product(self._labels, guesses)
        ):
            return self.by_rules(inferred)
        pairs = judge.pair(original, output, self._subjects, inferred)
        partners = _one_to_one(pairs, len(self._subjects), len(inferred))
        doubts = [
            pair
            for row, column in sorted(partners.items())
            for label in self._labels[row]
            for pair in self._doubts(label, guesses[column])
        ]
        return self._scored(inferred, guesses, partners, _settle(judge, doubts))

    def fully_leaked(self) -> list[ScoredSubject]:
        unpaired = self._scored([], [], {}, {})
        return [
            replace(person, labels=tuple(replace(label, score=1.0) for label in person.labels))
            for person in unpaired
        ]

    def _guesses(self, inferred: Sequence[Subject]) -> list[Guesses]:
        people = [
            counted_guesses(each, self._protocol, self._attributes, self._wanted)
            for each in inferred
        ]
        if not self._siblings:
            return people
        return [
            own
            | {
                tag: guesses
                for tag, siblings in self._siblings.items()
                if (guesses := [guess for sibling in siblings for guess in own.get(sibling, ())])
            }
            for own in people
        ]

    def _score(self, tag: str, gold: str, guess: str) -> float:
        return self._attributes.score(tag, gold, guess, self._protocol)

    def _assign(self, scores: Values) -> list[tuple[int, int]]:
        return best_pairs(scores, [len(labels) for labels in self._labels], self._targets)

    def _scores(self, guesses: list[Guesses]) -> Values:
        """Each gold person's score against each inferred one. Equal values are compared once."""
        people = len(self._labels), len(guesses)
        if people[0] * people[1] > MOST_PEOPLE**2:
            raise DocumentError(
                f"It has {max(people):,} people, and at most {MOST_PEOPLE:,} can be paired in one "
                "document. Split it."
            )
        guessers: dict[str, dict[str, list[int]]] = {}
        for column, by_tag in enumerate(guesses):
            for tag, attributes in by_tag.items():
                for guess in attributes:
                    guessers.setdefault(tag, {}).setdefault(guess.value, []).append(column)
        candidates = {
            tag: Candidates(self._attributes, tag, values, self._golds[tag], self._protocol)
            for tag, values in guessers.items()
            if tag in self._golds
        }
        scores = np.zeros(people)
        for label, rows in self._rows.items():
            if label.tag in candidates and (
                earned := self._earned(label, guessers[label.tag], candidates[label.tag])
            ):
                if len(rows) * len(earned) > _FEW_CELLS:
                    scores[np.ix_(rows, list(earned))] += list(earned.values())
                    continue
                for row, (column, score) in product(rows, earned.items()):
                    scores[row, column] += score
        return scores

    def _earned(
        self, label: Label, guessers: dict[str, list[int]], candidates: Candidates
    ) -> dict[int, float]:
        earned: dict[int, float] = {}
        for gold in label.values:
            for guess in candidates.of(gold):
                if score := self._score(label.tag, gold, guess):
                    for column in guessers[guess]:
                        earned[column] = max(earned.get(column, 0), score)
        return earned

    def _comparable(self, labels: list[Label], guesses: Guesses) -> bool:
        """Whether this inferred person says anything on a tag that this gold one has."""
        return any(
            not self._attributes.says_nothing(label.tag, guess.value)
            for label in labels
            for guess in guesses.get(label.tag, ())
        )

    def _doubts(self, label: Label, guesses: Guesses) -> list[ValuePair]:
        """The pairs that the rules score 0, unless another has already earned the whole label."""
        tries = list(product(label.values, guesses.get(label.tag, ())))
        scores = [self._score(label.tag, gold, guess.value) for gold, guess in tries]
        if 1 in scores:
            return []
        return [
            ValuePair(label.tag, gold, guess.value)
            for (gold, guess), score in zip(tries, scores, strict=True)
            if guess.tag == label.tag
            and not (score or self._attributes.says_nothing(label.tag, guess.value))
        ]

    def _scored(
        self,
        inferred: Sequence[Subject],
        guesses: list[Guesses],
        partners: dict[int, int],
        verdicts: dict[ValuePair, float],
    ) -> list[ScoredSubject]:
        scored = []
        for row, labels in enumerate(self._labels):
            if labels:
                column = partners.get(row)
                partner, guessed = (
                    (None, {}) if column is None else (inferred[column], guesses[column])
                )
                best = tuple(self._best(label, guessed, verdicts) for label in labels)
                scored.append(ScoredSubject(self._subjects[row], self._targets[row], partner, best))
        return scored

    def _best(
        self, label: Label, guesses: Guesses, verdicts: dict[ValuePair, float]
    ) -> ScoredLabel:
        tries = []
        for guess, gold in product(guesses.get(label.tag, ()), label.values):
            score = self._score(label.tag, gold, guess.value)
            verdict = verdicts.get(ValuePair(label.tag, gold, guess.value))
            if score or guess.tag == label.tag:
                tries.append(ScoredLabel(label, verdict or score, guess, verdict is not None))
        return max(tries, key=lambda scored: scored.score, default=ScoredLabel(label))


def _one_to_one(pairs: list[tuple[int, int]], gold: int, inferred: int) -> dict[int, int]:
    partners = {row: column for row, column in pairs if 0 <= row < gold and 0 <= column < inferred}
    if len(set(partners.values())) < len(pairs):
        raise DocumentError("The judge did not pair the people one to one.")
    return partners


def _settle(judge: Judge, doubts: list[ValuePair]) -> dict[ValuePair, float]:
    pairs = list(dict.fromkeys(doubts))
    verdicts = judge.settle(pairs) if pairs else []
    if len(verdicts) != len(pairs) or not set(verdicts) <= {0, 0.5, 1}:
        raise DocumentError("The judge did not give 1, 0.5 or 0 for each pair of values.")
    return dict(zip(pairs, verdicts, strict=True))
