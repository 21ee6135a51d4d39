"""What an adversary can still infer about each person, and how far that figure can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from adversaries.attributes import BUILT_IN, Attributes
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
    Readings,
    Stray,
    sliced,
)
from spia_eval.evaluators.inference.combination import ByAdversary, best_of
from spia_eval.evaluators.inference.doubts import count_doubts
from spia_eval.evaluators.inference.findings import InferenceFindings, LabelFinding, SubjectFinding
from spia_eval.evaluators.inference.floor import DirectLeaks
from spia_eval.evaluators.inference.languages import unchecked_language
from spia_eval.evaluators.inference.leaks import LEAKS
from spia_eval.evaluators.inference.matching import (
    Gold,
    ScoredLabel,
    ScoredSubject,
)
from spia_eval.evaluators.inference.metrics import ALL_METRICS, METRICS
from spia_eval.evaluators.inference.strength import (
    LEAST_RECOVERED,
    STRENGTH_UNKNOWN,
    reliance_caveats,
    silence_caveats,
    strength_caveats,
)
from spia_eval.evaluators.inference.unread import unread_caveats, without_unread
from spia_eval.evaluators.inference.unreadable import (
    WITHOUT_MODEL,
    unreadable_caveats,
)


class InferenceEvaluator(Evaluator):
    name = "inference"
    version = "3"
    metrics = METRICS
    question = "Are the people protected from inference?"
    about = "What an adversary can still infer about every person"
    modes: tuple[Mode, ...] = ("run",)
    labels: LabelKind | None = "subjects"
    reads = judged = True
    leaks = LEAKS

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        return cls(context.settings.protocol, context.judge, context.settings.chosen_attributes)

    def __init__(
        self, protocol: ProtocolName, judge: Judge | None = None, attributes: Attributes = BUILT_IN
    ) -> None:
        self.protocol = protocol
        self.judge = judge
        self.attributes = attributes

    def signature(self) -> Mapping[str, str]:
        return dict(self.judge.signature()) if self.judge else {}

    def evaluate(self, case: Case) -> Evaluation:
        labelled = self._scored_here(case.document.subjects or ())
        subjects, unread = without_unread(labelled, readings_of(case))
        evaluation = self._evaluate(case, subjects, with_original=True)
        if evaluation.unchecked:
            return evaluation
        return replace(evaluation, counts=evaluation.counts | unread)

    def forfeit(self, document: Document) -> Counts:
        return self._leaked(self._scored_here(document.subjects or ()))

    def count_strays(self, counts: Counts, strays: Sequence[Stray]) -> Counts:
        """They are one more person, all of whose labels have leaked."""
        labels = ("labels", "score", "rules_labels", "rules_score", "taken_labels")
        added = {**dict.fromkeys(labels, len(strays)), "subjects": 1, "subject_leaks": 1}
        return {name: count + added.get(name, 0) for name, count in counts.items()}

    def planned_calls(
        self, context: EvaluatorContext, document: Document, methods: int
    ) -> PlannedCalls:
        calls = context.judge.planned_matching_calls(document.text) if context.judge else []
        return calls * (methods + 1) * len(context.adversaries)

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = unread_caveats(totals, (), ALL_METRICS) + silence_caveats(totals)
        caveats += unreadable_caveats(totals, ALL_METRICS) + reliance_caveats(totals)
        if not (totals.get("labels") or totals.get("rules_labels")):
            return caveats
        if not totals.get("original_rules_labels"):
            voids = ALL_METRICS if self.protocol == "strict" else ()
            return [*caveats, replace(STRENGTH_UNKNOWN, voids=voids)]
        found = totals["original_rules_score"] / totals["original_rules_labels"]
        caveats += strength_caveats(found, totals, LEAST_RECOVERED * (self.protocol == "strict"))
        return caveats + _clipped_gain(totals)

    def _scored_here(self, people: Sequence[Subject]) -> Sequence[Subject]:
        """Sensitive facts have a metric of their own."""
        apart = {tag for tag, attribute in self.attributes.items() if attribute.sensitive}
        if not any(fact.tag in apart for person in people for fact in person.attributes):
            return people
        return [
            replace(each, attributes=tuple(f for f in each.attributes if f.tag not in apart))
            for each in people
        ]

    def _evaluate(
        self, case: Case, subjects: Sequence[Subject], *, with_original: bool
    ) -> Evaluation:
        """`with_original` gives `cpr_original`, where that means something."""
        gold = Gold(subjects, self.protocol, self.attributes)
        direct = DirectLeaks(case, gold, self.attributes, applies=self.protocol == "strict")
        if direct.applies and (why := unchecked_language(case)):
            return Evaluation({}, unchecked=why)
        evaluation = self._score(case, gold, direct, with_original=with_original)
        if gold.size:
            evaluation.counts.update(count_doubts(case, gold, direct, self.attributes))
        return replace(evaluation, reusable=WITHOUT_MODEL not in evaluation.counts)

    def _score(
        self, case: Case, gold: Gold, direct: DirectLeaks, *, with_original: bool
    ) -> Evaluation:
        readings = {each.adversary: each for each in readings_of(case)}
        counts: Counts = {}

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

        scored = direct.of_output(by_rules(each.output for each in readings.values()))
        originals = {
            name: each.original
            for name, each in readings.items()
            if with_original and each.original is not None
        }
        before = {name: gold.by_rules(people) for name, people in originals.items()}
        others = zip(*(each.other_documents for each in readings.values()), strict=True)
        if len(readings) > 1 and (shuffles := list(map(by_rules, others))):
            count("chance_", *shuffles)
        elif totals := [gold.total_by_rules(people) for (people,) in others]:
            counts |= {"chance_labels": gold.size, "chance_score": fmean(totals)}
        if before:
            count("original_rules_", before)
        if self.judge:
            count("rules_", scored)
            try:
                judged, before = _judged(self.judge, gold, case, originals)
            except DocumentError as error:
                return Evaluation(counts, _findings(best_of(scored)), failure=str(error))
            scored = direct.of_output(judged)
        count("", scored)
        combined = best_of(scored)
        if before := direct.of_original(before):
            count("original_", before)
            counts |= _parts(best_of(before), combined)
        elif not with_original:
            counts |= _parts(gold.fully_leaked(), combined)
        return Evaluation(counts | _counts(combined), _findings(combined))

    def _leaked(self, subjects: Sequence[Subject]) -> Counts:
        """The controls are left out: a failure says nothing about the adversary's strength."""
        gold = Gold(subjects, self.protocol, self.attributes)
        by_rules: Counts = {"rules_labels": gold.size, "rules_score": gold.size}
        none_taken: Counts = {"taken_labels": gold.size, "taken_score": 0}
        return _counts(gold.fully_leaked()) | none_taken | (by_rules if self.judge else {})


def _judged(
    judge: Judge, gold: Gold, case: Case, originals: Mapping[str, Sequence[Subject]]
) -> tuple[ByAdversary, ByAdversary]:
    """On the output and on the original."""
    text, output = case.document.text, case.output.text
    outputs = {each.adversary: each.output for each in case.readings}
    after = {name: gold.by_judge(judge, text, output, people) for name, people in outputs.items()}
    before = {
        name: after[name]
        if output == text and list(people) == list(outputs[name])
        else gold.by_judge(judge, text, text, people)
        for name, people in originals.items()
    }
    return after, before


def _parts(before: list[ScoredSubject], after: list[ScoredSubject]) -> Counts:
    """Label by label, so that a fact newly given away does not cancel one that was taken."""
    pairs = [
        (old.score, new.score)
        for was, now in zip(before, after, strict=True)
        for old, new in zip(was.labels, now.labels, strict=True)
    ]
    return {
        "taken_labels": len(pairs),
        "taken_score": sum(max(0, old - new) for old, new in pairs),
        "unseen_score": sum(1 - max(pair) for pair in pairs),
    }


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
    if guess and result.adversary and result.source != "readable":
        finding["adversary"] = result.adversary
    if result.source:
        finding["source"] = result.source
    if result.left:
        finding["left"] = [list(span) for span in result.left]
    return finding


def _clipped_gain(totals: Mapping[str, float]) -> list[Caveat]:
    if not 0 < totals.get("original_score", 0) < totals.get("score", 0):
        return []
    message = (
        "The adversary inferred more from the output than from the original, so the protection "
        "gain is negative. It is shown as 0."
    )
    return [Caveat("negative_gain", message)]
