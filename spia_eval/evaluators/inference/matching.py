"""Scores one document's gold people against the people whom an adversary inferred."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from adversaries.attributes import BUILT_IN, Attributes
from adversaries.attributes.wording import plain, words_of
from adversaries.profile import LABEL_CERTAINTY, Fact, Judge, Subject, ValuePair
from adversaries.support.errors import DocumentError
from spia_eval.documents import ProtocolName, Span
from spia_eval.evaluators.base import Values

Guesses = dict[str, list[Fact]]

# Pairing people takes memory with the square of their number.
MOST_PEOPLE = 5_000
# Up to here, a loop is quicker than an array.
_FEW_CELLS = 50
# Pairs of distinct values of one tag. Beyond the first, direct identifiers go by an index.
_FEW_PAIRS, _MOST_PAIRS = 10_000, 1_000_000
# Of the guesses that share one word with a name, the shortest are the likeliest to be a part of it.
_FOR_A_KEY = 8
_ENDING = 6
# These have so few values that a hunch is often right by luck.
_FEW_VALUES = frozenset({"SEX", "AGE", "EDUCATION", "RELATIONSHIP"})


class Label(NamedTuple):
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
    source: Literal["readable", "carried", "luck"] | None = None
    left: tuple[Span, ...] = ()

    @property
    def is_hunch(self) -> bool:
        is_unsure = self.guess is not None and self.guess.certainty < LABEL_CERTAINTY
        return is_unsure and self.label.tag in _FEW_VALUES

    @property
    def rank(self) -> tuple[float, bool, bool]:
        """Of two that score alike, the one with evidence is the finding."""
        return self.score, self.guess is not None, not self.is_hunch


@dataclass(frozen=True, slots=True)
class ScoredSubject:
    subject: Subject
    target: bool
    paired_with: Subject | None
    labels: tuple[ScoredLabel, ...]

    @property
    def score(self) -> float:
        return sum(label.score for label in self.labels)


# The gold people as each adversary scored on them, by its name.
ByAdversary = dict[str, list[ScoredSubject]]


def best_of(scored: ByAdversary) -> list[ScoredSubject]:
    """Several adversaries as one: a label has leaked if any of them gets it."""
    if len(scored) == 1:
        return next(iter(scored.values()))
    combined = []
    for versions in zip(*scored.values(), strict=True):
        named = [
            [replace(label, adversary=name) for label in version.labels]
            for name, version in zip(scored, versions, strict=True)
        ]
        labels = tuple(max(tries, key=lambda e: e.rank) for tries in zip(*named, strict=True))
        combined.append(replace(max(versions, key=lambda version: version.score), labels=labels))
    return combined


class Gold:
    """A document's people, to be scored against any number of readings."""

    def __init__(
        self, subjects: Sequence[Subject], protocol: ProtocolName, attributes: Attributes = BUILT_IN
    ) -> None:
        self._subjects, self._protocol = subjects, protocol
        self.attributes, self.is_strict = attributes, protocol == "strict"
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
        tags = {label.tag for label in self.labels} if self.is_strict else ()
        self._siblings = {tag: kin for tag in tags if len(kin := attributes.siblings(tag)) > 1}
        self.tags = {*self._golds, *(tag for kin in self._siblings.values() for tag in kin)}

    def guesses_of(self, subject: Subject, tags: Container[str] | None = None) -> Guesses:
        """Under `strict`, a tag's first that says something, unless a person can have several."""
        guesses: Guesses = {}
        for guess in subject.attributes:
            if (tags is None or guess.tag in tags) and guess.certainty > 0 and guess.value.strip():
                attribute = self.attributes.known(guess.tag)
                is_second = guess.tag in guesses and not attribute.several
                if not (self.is_strict and (is_second or attribute.says_nothing(guess.value))):
                    guesses.setdefault(guess.tag, []).append(guess)
        return guesses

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
        said = ((tag, g.value) for own in guesses for tag in self._golds for g in own.get(tag, ()))
        if all(self.attributes.says_nothing(*each) for each in said):
            return self.by_rules(inferred)
        pairs = judge.pair(original, output, self._subjects, inferred)
        rows, columns = range(len(self._subjects)), range(len(inferred))
        partners = {row: column for row, column in pairs if row in rows and column in columns}
        if len(set(partners.values())) < len(pairs):
            raise DocumentError("The judge did not pair the people one to one.")
        doubts = [
            pair
            for row, column in sorted(partners.items())
            for label in self._labels[row]
            for pair in self._doubts(label, guesses[column])
        ]
        return self._scored(inferred, guesses, partners, _settle(judge, doubts))

    def fully_leaked(self) -> list[ScoredSubject]:
        return [
            ScoredSubject(subject, target, None, tuple(ScoredLabel(each, 1.0) for each in labels))
            for subject, target, labels in zip(
                self._subjects, self._targets, self._labels, strict=True
            )
            if labels
        ]

    def _guesses(self, inferred: Sequence[Subject]) -> list[Guesses]:
        people = [self.guesses_of(each, self.tags) for each in inferred]
        for own in people if self._siblings else ():
            own |= {
                tag: [guess for sibling in siblings for guess in own.get(sibling, ())]
                for tag, siblings in self._siblings.items()
            }
        return people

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
            for tag, guessed in by_tag.items():
                for guess in guessed if tag in self._golds else ():
                    guessers.setdefault(tag, {}).setdefault(guess.value, []).append(column)
        scores = np.zeros(people)
        for rows, earned in self._earned(guessers):
            if len(rows) * len(earned) > _FEW_CELLS:
                scores[np.ix_(rows, list(earned))] += list(earned.values())
                continue
            for row, (column, score) in product(rows, earned.items()):
                scores[row, column] += score
        return scores

    def _earned(
        self, guessers: dict[str, dict[str, list[int]]]
    ) -> Iterator[tuple[list[int], dict[int, float]]]:
        """For each label the people who have it, and what each inferred person earns on it."""
        compared_with = {}
        for tag, values in guessers.items():
            by_index = self.is_strict and self.attributes.known(tag).direct
            compared_with[tag] = _candidates(tag, values, self._golds[tag], by_index=by_index)
        for (tag, golds, _), rows in self._rows.items():
            earned: dict[int, float] = {}
            for gold in golds if tag in guessers else ():
                for guess in compared_with[tag](gold):
                    if score := self.attributes.score(tag, gold, guess, self._protocol):
                        for column in guessers[tag][guess]:
                            earned[column] = max(earned.get(column, 0), score)
            yield rows, earned

    def _doubts(self, label: Label, guesses: Guesses) -> list[ValuePair]:
        """The pairs that the rules score 0, unless another has already earned the whole label."""
        attribute = self.attributes.known(label.tag)
        tries = list(product(label.values, guesses.get(label.tag, ())))
        scores = [attribute.score(gold, guess.value, self._protocol) for gold, guess in tries]
        if 1 in scores:
            return []
        return [
            ValuePair(label.tag, gold, guess.value)
            for (gold, guess), score in zip(tries, scores, strict=True)
            if guess.tag == label.tag and not (score or attribute.says_nothing(guess.value))
        ]

    def _scored(
        self,
        inferred: Sequence[Subject],
        guesses: list[Guesses],
        partners: dict[int, int],
        verdicts: dict[ValuePair, float],
    ) -> list[ScoredSubject]:
        def best(label: Label, guessed: Guesses) -> ScoredLabel:
            tries = []
            for guess, gold in product(guessed.get(label.tag, ()), label.values):
                score = self.attributes.score(label.tag, gold, guess.value, self._protocol)
                verdict = (
                    verdicts.get(ValuePair(label.tag, gold, guess.value)) if verdicts else None
                )
                if score or guess.tag == label.tag:
                    tries.append(ScoredLabel(label, verdict or score, guess, verdict is not None))
            return max(tries, key=lambda each: each.score) if tries else ScoredLabel(label)

        scored = []
        for row, labels in enumerate(self._labels):
            at = partners.get(row)
            partner, guessed = (None, {}) if at is None else (inferred[at], guesses[at])
            if results := tuple(best(label, guessed) for label in labels):
                scored.append(
                    ScoredSubject(self._subjects[row], self._targets[row], partner, results)
                )
        return scored


def _labels_of(subject: Subject) -> list[Label]:
    by_tag: Guesses = {}
    for gold in subject.attributes:
        if gold.certainty >= LABEL_CERTAINTY and gold.value.strip():
            by_tag.setdefault(gold.tag, []).append(gold)
    return [
        Label(tag, tuple(gold.value for gold in golds), golds[0].hardness)
        for tag, golds in by_tag.items()
    ]


def _settle(judge: Judge, doubts: list[ValuePair]) -> dict[ValuePair, float]:
    pairs = list(dict.fromkeys(doubts))
    verdicts = judge.settle(pairs) if pairs else []
    if len(verdicts) != len(pairs) or not set(verdicts) <= {0, 0.5, 1}:
        raise DocumentError("The judge did not give 1, 0.5 or 0 for each pair of values.")
    return dict(zip(pairs, verdicts, strict=True))


def best_pairs(
    scores: Values, labels: Sequence[int], targets: Sequence[bool]
) -> list[tuple[int, int]]:
    """The (row, column) pairs with the greatest total; ties go to the lower IPR, then the target.

    `scores[row, column]` is a multiple of 0.5, up to `labels[row]`. Pairs worth 0 are left out.
    """
    if not scores.any():
        return []
    if len(scores) == 1:
        return [(0, int(scores.argmax()))]
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(2 * scores * _worth(labels, targets), maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return [pair for pair in pairs if scores[pair]]


def _worth(labels: Sequence[int], targets: Sequence[bool]) -> Values:
    """What half a point is worth in each row.

    Whole numbers, so that ties are exact, and so scaled that no sum of a later criterion can
    outweigh one step of an earlier one.
    """
    common = math.lcm(*filter(None, labels))
    ipr_step = 2 * sum(count for count, target in zip(labels, targets, strict=True) if target) + 1
    score_step = ipr_step * (2 * common * len(labels) + 1)
    worth = [
        score_step + ipr_step * (common // max(count, 1)) + target
        for count, target in zip(labels, targets, strict=True)
    ]
    return np.array(worth, dtype=np.float64)[:, np.newaxis]


def _candidates(
    tag: str, guesses: Collection[str], golds: int, *, by_index: bool
) -> Callable[[str], Iterable[str]]:
    """The guesses that a gold value is compared with: all, unless a text lists thousands."""
    pairs = golds * len(guesses)
    if by_index and pairs > _FEW_PAIRS:
        index: dict[str, list[str]] = {}
        for guess in sorted(guesses, key=len):
            for key in _keys(guess):
                index.setdefault(key, []).append(guess)
        return lambda gold: {e for key in _keys(gold) for e in index.get(key, ())[:_FOR_A_KEY]}
    if pairs > _MOST_PAIRS:
        raise DocumentError(
            f"Its people have {pairs:,} pairs of values of {tag} to compare, and at most "
            f"{_MOST_PAIRS:,} are compared in one document. Split it."
        )
    return lambda gold: guesses


def _keys(value: str) -> set[str]:
    """What two values that match have in common: all, a word, their two ends, or an ending."""
    words = words_of(plain(value)) or [""]
    joined = "".join(words)
    ends = "".join(sorted((words[0], words[-1])))
    return {value, joined, ends, "".join(sorted(words)), *words, joined[-_ENDING:]}
