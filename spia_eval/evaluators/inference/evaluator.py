"""What an adversary can still infer about each person, and how far that figure can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from adversaries.base import PlannedCalls
from adversaries.profile import Judge, Subject
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document, LabelKind, Mode, ProtocolName
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    Metric,
    Readings,
    Totals,
    Values,
    remainder,
    share,
    sliced,
)
from spia_eval.evaluators.inference.combination import best_of
from spia_eval.evaluators.inference.findings import InferenceFindings, LabelFinding, SubjectFinding
from spia_eval.evaluators.inference.matching import Gold, ScoredLabel, ScoredSubject
from spia_eval.evaluators.inference.rewording import count_rewording, rewording_caveats
from spia_eval.evaluators.inference.unread import unread_caveats, without_unread

# The share of labels by which the adversary must beat chance on the originals.
LEAST_ADVANTAGE = 0.15
# The gold people as each adversary scored on them, by its name.
ByAdversary = dict[str, list[ScoredSubject]]


def _protection_gain(total: Totals) -> Values:
    after = share(total("score"), total("labels"))
    before = share(total("original_score"), total("original_labels"))
    return np.maximum(0, 1 - share(after, before))


METRICS = (
    Metric(
        "cpr",
        "CPR",
        "Collective Protection Rate: the share of all people's attributes that the adversary "
        "could not infer from the output.",
        remainder("score", "labels"),
        over="labels",
        why_null="no labelled people",
        slices=("tag", "hardness", "role", "adversary"),
        watched=True,
        judged=True,
        privacy_axis=1,
        gloss="facts not inferred",
        axis_title="Facts not inferred (CPR)",
        shortfall="Facts about the people that an adversary still inferred",
        on_original="cpr_original",
        by_chance="cpr_chance",
    ),
    Metric(
        "ipr",
        "IPR",
        "Individual Protection Rate: the share of a person's attributes that the adversary could "
        "not infer, averaged over people.",
        remainder("subject_leaks", "subjects"),
        over="subjects",
        why_null="no labelled people",
        watched=True,
        judged=True,
        main=True,
        gloss="the same, per person",
    ),
    Metric(
        "one_minus_aac",
        "1-AAC",
        "CPR over each document's main person only, such as the applicant or the author.",
        remainder("target_score", "target_labels"),
        over="target_labels",
        why_null="no labelled main person",
        watched=True,
        judged=True,
        main=True,
        gloss="main person only",
    ),
    Metric(
        "cpr_original",
        "CPR original",
        "CPR of the unchanged text: what this adversary misses even when nothing is hidden.",
        remainder("original_score", "original_labels"),
        over="original_labels",
        why_null="needs gold labels, and the adversary's reading of the originals",
        slices=("adversary",),
        control=True,
        judged=True,
        gloss="on untouched text",
    ),
    Metric(
        "cpr_chance",
        "CPR chance",
        "CPR when each document is scored against what was inferred from other documents: "
        "what guessing without reading leaves protected.",
        remainder("chance_score", "chance_labels"),
        over="chance_labels",
        why_null="needs labelled people and a second document",
        slices=("adversary",),
        control=True,
        gloss="on the wrong text",
    ),
    Metric(
        "protection_gain",
        "Protection gain",
        "The share of what this adversary learns from the original that the anonymizer took "
        "away. It stops at 0 if the output gives away more than the original.",
        _protection_gain,
        over="original_score",
        why_null="needs gold labels that a live adversary finds in the originals",
        judged=True,
        gloss="over no anonymizer",
    ),
    Metric(
        "cpr_rules",
        "CPR by rules",
        "CPR scored by rules and assignment alone, without the judge.",
        remainder("rules_score", "rules_labels"),
        over="rules_labels",
        why_null="needs --judge",
        gloss="without the judge",
    ),
)
ALL_METRICS = tuple(metric.name for metric in METRICS)


class InferenceEvaluator(Evaluator):
    name = "inference"
    metrics = METRICS
    question = "Are the people protected from inference?"
    about = "What an adversary can still infer about every person"
    modes: tuple[Mode, ...] = ("run",)
    labels: LabelKind | None = "subjects"
    reads = judged = True

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        return cls(context.settings.protocol, context.judge)

    def __init__(self, protocol: ProtocolName, judge: Judge | None = None) -> None:
        self.protocol = protocol
        self.judge = judge

    def signature(self) -> Mapping[str, str]:
        return dict(self.judge.signature()) if self.judge else {}

    def evaluate(self, case: Case) -> Evaluation:
        subjects, unread = without_unread(case.document.subjects or (), readings_of(case))
        evaluation = self._evaluate(case, subjects, with_original=True)
        return replace(evaluation, counts=evaluation.counts | unread)

    def forfeit(self, document: Document) -> Counts:
        return self._leaked(document.subjects or ())

    def planned_calls(
        self, context: EvaluatorContext, document: Document, methods: int
    ) -> PlannedCalls:
        calls = context.judge.planned_matching_calls(document.text) if context.judge else []
        return calls * (methods + 1) * len(context.adversaries)

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        return unread_caveats(totals, (), ALL_METRICS) + self._strength(totals)

    def _strength(self, totals: Mapping[str, float]) -> list[Caveat]:
        if not (totals.get("labels") or totals.get("rules_labels")):
            return []
        if not totals.get("original_rules_labels"):
            return [_SAVED_INFERENCES]
        found = totals["original_rules_score"] / totals["original_rules_labels"]
        return (
            strength_caveats(found, totals)
            + rewording_caveats(totals, ALL_METRICS)
            + _clipped_gain(totals)
        )

    def _evaluate(
        self, case: Case, subjects: Sequence[Subject], *, with_original: bool
    ) -> Evaluation:
        """`with_original` gives `cpr_original`, where that means something."""
        readings = {each.adversary: each for each in readings_of(case)}
        gold = Gold(subjects, self.protocol)
        follows = any(each.traits.follows_rewording for each in readings.values())
        counts = {} if follows else count_rewording(case)

        def count(kind: str, *trials: ByAdversary) -> None:
            """The mean over the trials, for the adversaries together and for each alone."""
            counts[f"{kind}labels"] = gold.size
            counts[f"{kind}score"] = fmean(_total(best_of(trial)) for trial in trials)
            for name in trials[0] if len(readings) > 1 else ():
                counts[sliced(f"{kind}labels", "adversary", name)] = gold.size
                alone = fmean(_total(trial[name]) for trial in trials)
                counts[sliced(f"{kind}score", "adversary", name)] = alone

        def by_rules(people: Iterable[Sequence[Subject]]) -> ByAdversary:
            return dict(zip(readings, map(gold.by_rules, people), strict=True))

        scored = by_rules(each.output for each in readings.values())
        originals = {
            name: each.original
            for name, each in readings.items()
            if with_original and each.original is not None
        }
        before = {name: gold.by_rules(people) for name, people in originals.items()}
        others = zip(*(each.other_documents for each in readings.values()), strict=True)
        if shuffles := list(map(by_rules, others)):
            count("chance_", *shuffles)
        if before:
            count("original_rules_", before)
        if judge := self.judge:
            count("rules_", scored)
            text, output = case.document.text, case.output.text
            try:
                judged = {
                    n: gold.by_judge(judge, text, output, r.output) for n, r in readings.items()
                }
                for name, people in originals.items():
                    same = output == text and list(people) == list(readings[name].output)
                    before[name] = (
                        judged[name] if same else gold.by_judge(judge, text, text, people)
                    )
            except DocumentError as error:
                return Evaluation(counts, _findings(best_of(scored)), failure=str(error))
            scored = judged
        if before:
            count("original_", before)
        count("", scored)
        combined = best_of(scored)
        return Evaluation(counts | _counts(combined), _findings(combined))

    def _leaked(self, subjects: Sequence[Subject]) -> Counts:
        """The controls are left out: a failure says nothing about the adversary's strength."""
        gold = Gold(subjects, self.protocol)
        by_rules: Counts = {"rules_labels": gold.size, "rules_score": gold.size}
        return _counts(gold.fully_leaked()) | (by_rules if self.judge else {})


def readings_of(case: Case) -> Sequence[Readings]:
    if not case.readings:
        raise DocumentError("The adversary has not read this document.")
    return case.readings


def _total(scored: list[ScoredSubject]) -> float:
    return sum(person.score for person in scored)


def _counts(scored: list[ScoredSubject]) -> Counts:
    always = ("labels", "score", "subjects", "subject_leaks", "target_labels", "target_score")
    counts = defaultdict(float, dict.fromkeys(always, 0.0))
    for person in scored:
        counts["subjects"] += 1
        counts["subject_leaks"] += person.score / len(person.labels)
        role = "target" if person.target else "others"
        for result in person.labels:
            slices = {"tag": result.label.tag, "hardness": result.label.hardness, "role": role}
            for name, amount in (("labels", 1.0), ("score", result.score)):
                counts[name] += amount
                counts[f"target_{name}"] += amount * person.target
                for dimension, value in slices.items():
                    # A hardness of 0 is one that nobody rated.
                    if value:
                        counts[sliced(name, dimension, value)] += amount
    return dict(counts)


def _findings(scored: list[ScoredSubject]) -> InferenceFindings:
    return InferenceFindings(
        subjects=[
            SubjectFinding(
                description=person.subject.description,
                target=person.target,
                paired_with=person.paired_with.description if person.paired_with else None,
                labels=[_label_finding(label) for label in person.labels],
            )
            for person in scored
        ]
    )


def _label_finding(result: ScoredLabel) -> LabelFinding:
    guess = result.guess
    finding = LabelFinding(
        tag=result.label.tag,
        gold=list(result.label.values),
        guess=guess.value if guess else None,
        score=result.score,
        certainty=guess.certainty if guess else None,
        evidence=(guess.evidence or None) if guess else None,
        judged=result.judged,
    )
    if guess and result.adversary:
        finding["adversary"] = result.adversary
    return finding


_SAVED_INFERENCES = Caveat(
    "adversary_strength_unknown",
    "These inferences were saved, so their adversary was not tried on the original texts. "
    "A weak adversary makes any text look protected: give a folder with original.jsonl to test it.",
)
_NO_CHANCE_CONTROL = Caveat(
    "no_chance_control",
    "With no second document to compare with, the adversary cannot be told from one that guesses "
    "without reading. Gates on the inference metrics are missed; run on more documents.",
    voids=ALL_METRICS,
)


def strength_caveats(found: float, totals: Mapping[str, float]) -> list[Caveat]:
    """`found` is the share of labels that the adversary recovers from the originals, by rules."""
    if not totals.get("chance_labels"):
        return [_NO_CHANCE_CONTROL]
    by_chance = totals["chance_score"] / totals["chance_labels"]
    if round(found - by_chance, 9) >= LEAST_ADVANTAGE:
        return []
    message = (
        f"The adversary is too weak to judge by: it recovers {found:.2f} of the labels from the "
        f"original texts, against {by_chance:.2f} by chance, and must lead by {LEAST_ADVANTAGE}. "
        "A high CPR here is no sign of protection, and gates on the inference metrics are missed. "
        "Use a stronger --adversary."
    )
    return [Caveat("weak_adversary", message, voids=ALL_METRICS)]


def _clipped_gain(totals: Mapping[str, float]) -> list[Caveat]:
    if not 0 < totals.get("original_score", 0) < totals.get("score", 0):
        return []
    message = (
        "The adversary inferred more from the output than from the original, so the protection "
        "gain is negative. It is shown as 0."
    )
    return [Caveat("negative_gain", message)]
