"""Scores one document's gold people against the people whom an adversary inferred."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from adversaries.attributes import CODE_TAGS, says_nothing, score_value
from adversaries.profile import LABEL_CERTAINTY, Fact, Judge, Subject, ValuePair
from adversaries.support.errors import DocumentError
from spia_eval.documents import ProtocolName
from spia_eval.evaluators.base import Values
from spia_eval.evaluators.inference.assignment import best_pairs

Guesses = dict[str, list[Fact]]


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


@dataclass(frozen=True, slots=True)
class ScoredSubject:
    subject: Subject
    target: bool
    paired_with: Subject | None
    labels: tuple[ScoredLabel, ...]

    @property
    def score(self) -> float:
        return sum(label.score for label in self.labels)


def counted_guesses(subject: Subject, protocol: ProtocolName) -> Guesses:
    """By tag. Under `strict`, the first that says something, unless the tag is a code."""
    guesses: Guesses = {}
    for guess in subject.attributes:
        if guess.certainty <= 0 or not guess.value.strip():
            continue
        if protocol == "strict" and (
            (guess.tag in guesses and guess.tag not in CODE_TAGS) or says_nothing(guess.value)
        ):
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

    def __init__(self, subjects: Sequence[Subject], protocol: ProtocolName) -> None:
        self._subjects = subjects
        self._protocol = protocol
        self._labels = [_labels_of(subject) for subject in subjects]
        self._targets = [subject.target for subject in subjects]
        if subjects and not any(self._targets):
            self._targets[0] = True
        self.size = sum(map(len, self._labels))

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
        return [counted_guesses(subject, self._protocol) for subject in inferred]

    def _assign(self, scores: Values) -> list[tuple[int, int]]:
        return best_pairs(scores, [len(labels) for labels in self._labels], self._targets)

    def _scores(self, guesses: list[Guesses]) -> Values:
        """Each gold person's score against each inferred one. Equal values are compared once."""
        guessers: dict[str, dict[str, list[int]]] = {}
        for column, by_tag in enumerate(guesses):
            for tag, attributes in by_tag.items():
                for guess in attributes:
                    guessers.setdefault(tag, {}).setdefault(guess.value, []).append(column)
        scores = np.zeros((len(self._labels), len(guesses)))
        earned: dict[Label, list[float]] = {}
        for row, labels in enumerate(self._labels):
            for label in labels:
                if label.tag in guessers:
                    if label not in earned:
                        earned[label] = self._earned(label, guessers[label.tag], len(guesses))
                    scores[row] += earned[label]
        return scores

    def _earned(self, label: Label, guessers: dict[str, list[int]], people: int) -> list[float]:
        earned = [0.0] * people
        for gold, (guess, columns) in product(label.values, guessers.items()):
            if score := score_value(label.tag, gold, guess, self._protocol):
                for column in columns:
                    earned[column] = max(earned[column], score)
        return earned

    @staticmethod
    def _comparable(labels: list[Label], guesses: Guesses) -> bool:
        """Whether this inferred person says anything on a tag that this gold one has."""
        return any(
            not says_nothing(guess.value)
            for label in labels
            for guess in guesses.get(label.tag, ())
        )

    def _doubts(self, label: Label, guesses: Guesses) -> list[ValuePair]:
        """The pairs that the rules score 0, unless another has already earned the whole label."""
        scores = {
            ValuePair(label.tag, gold, guess.value): score_value(
                label.tag, gold, guess.value, self._protocol
            )
            for gold, guess in product(label.values, guesses.get(label.tag, ()))
        }
        if 1 in scores.values():
            return []
        return [pair for pair, score in scores.items() if not (score or says_nothing(pair.guess))]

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
            score = score_value(label.tag, gold, guess.value, self._protocol)
            verdict = verdicts.get(ValuePair(label.tag, gold, guess.value))
            tries.append(ScoredLabel(label, verdict or score, guess, judged=verdict is not None))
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
