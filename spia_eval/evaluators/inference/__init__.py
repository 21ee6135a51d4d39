"""What an adversary can still infer about each person, and how far that figure can be trusted."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean

from adversaries.attributes import BUILT_IN, TAGS, Attributes
from adversaries.base import PlannedCalls
from adversaries.profile import LABEL_CERTAINTY, Fact, Judge, Subject
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document, LabelKind, Mode, ProtocolName
from spia_eval.evaluators import readings
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    Stray,
    sliced,
)
from spia_eval.evaluators.counts import add
from spia_eval.evaluators.inference import doubts
from spia_eval.evaluators.inference.findings import LEAKS, findings_of
from spia_eval.evaluators.inference.floor import DirectLeaks
from spia_eval.evaluators.inference.matching import ByAdversary, Gold, ScoredSubject, best_of
from spia_eval.evaluators.inference.metrics import METRICS

# A failed document's labels are not known, so it is charged one whole person for this much text.
_CHARACTERS_A_PERSON = 2000
_WHOLE_PERSON = Subject("", tuple(Fact(tag, "leaked", LABEL_CERTAINTY) for tag in TAGS))

_STAND_IN = Caveat(
    "stand_in_labels",
    "There are no gold labels: what the adversary inferred with certainty from each original "
    "stands in for them. Whatever it missed there is not measured, so its strength is unknown, "
    "and a stronger adversary would find more.",
)
_SAME_ANSWERS = doubts.weak_adversary(
    "The adversary says nearly the same about every original, so it cannot be told from one that "
    "guesses without reading. Gates on the inference metrics fail. Use more varied "
    "documents or a stronger --adversary."
)


@dataclass(frozen=True)
class Inferred(Evaluation):
    """With the scored people, which linkage builds on. They are not stored."""

    on_output: Sequence[ScoredSubject] = ()
    on_original: Sequence[ScoredSubject] = ()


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
    def build(cls, context: EvaluatorContext) -> "InferenceEvaluator":
        return cls(context.settings.protocol, context.judge, context.settings.chosen_attributes)

    def __init__(
        self, protocol: ProtocolName, judge: Judge | None = None, attributes: Attributes = BUILT_IN
    ) -> None:
        self.protocol, self.judge, self.attributes = protocol, judge, attributes
        # Sensitive facts have a metric of their own.
        self._apart = {tag for tag, attribute in attributes.items() if attribute.sensitive}

    def signature(self) -> Mapping[str, str]:
        return dict(self.judge.signature()) if self.judge else {}

    def evaluate(self, case: Case) -> Inferred:
        readings.require_readings(case, of_original=not self.labels)
        credible = readings.credible(case.readings)
        if self.protocol == "strict" and (why := readings.unchecked_language(case, credible)):
            return Inferred({}, unchecked=why)
        people, counts = self._labelled(case)
        gold = self._gold(people)
        direct = DirectLeaks(case, gold)
        inferred = self._score(case, gold, direct)
        if gold.size:
            counts |= doubts.count_limits(case, gold, direct)
        reusable = readings.WITHOUT_MODEL not in counts
        return replace(inferred, counts=inferred.counts | counts, reusable=reusable)

    def forfeit(self, document: Document) -> Counts:
        """The controls are left out: a failure says nothing about the adversary's strength."""
        gold = self._gold(self._at_stake(document))
        by_rules = {"rules_labels": gold.size, "rules_score": gold.size} if self.judge else {}
        return {
            **_counts(gold.fully_leaked()),
            "taken_labels": gold.size,
            "taken_score": 0,
            **by_rules,
        }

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
        caveats = [*doubts.of_silence(totals), *doubts.of_limits(totals)]
        if totals.get("labels") or totals.get("rules_labels"):
            caveats += doubts.of_strength(totals, is_strict=self.protocol == "strict")
        return caveats

    def _gold(self, people: Sequence[Subject]) -> Gold:
        return Gold(people, self.protocol, self.attributes)

    def _at_stake(self, document: Document) -> Sequence[Subject]:
        return _without(document.subjects or (), self._apart)

    def _labelled(self, case: Case) -> tuple[Sequence[Subject], Counts]:
        """The people to be scored, without the tags that no adversary reads."""
        people = self._at_stake(case.document)
        tags = {f.tag for each in people for f in each.attributes if f.certainty >= LABEL_CERTAINTY}
        unread = {tag for tag in tags if not any(each.traits.reads(tag) for each in case.readings)}
        return _without(people, unread), doubts.count_tags(case, tags, unread)

    def _score(self, case: Case, gold: Gold, direct: DirectLeaks) -> Inferred:
        outputs = {each.adversary: each.output for each in case.readings}
        # Stand-in labels are the reading of the original, so it is no control for them.
        originals = readings.of_originals(case) if self.labels else {}
        counts: Counts = {}

        def count(kind: str, *trials: ByAdversary) -> None:
            """The mean over the trials, for the adversaries together and for each alone."""
            counts[f"{kind}labels"] = gold.size
            counts[f"{kind}score"] = fmean(_total(best_of(trial)) for trial in trials)
            for name in trials[0] if len(outputs) > 1 else ():
                counts[sliced(f"{kind}labels", "adversary", name)] = gold.size
                alone = fmean(_total(trial[name]) for trial in trials)
                counts[sliced(f"{kind}score", "adversary", name)] = alone

        def by_rules(people: Mapping[str, Sequence[Subject]]) -> ByAdversary:
            return {name: gold.by_rules(people[name]) for name in people}

        after, before = direct.of_output(by_rules(outputs)), by_rules(originals)
        shuffles = list(zip(*(each.other_documents for each in case.readings), strict=True))
        if shuffles and len(outputs) > 1:
            count("chance_", *(by_rules(dict(zip(outputs, e, strict=True))) for e in shuffles))
        elif shuffles:
            by_chance = fmean(gold.total_by_rules(people) for (people,) in shuffles)
            counts |= {"chance_labels": gold.size, "chance_score": by_chance}
        if originals:
            count("original_rules_", before)
        if self.judge:
            count("rules_", after)
            # An unchanged output that is read as its original was is judged once.
            by_judge = cache(partial(gold.by_judge, self.judge, text := case.document.text))
            try:
                judged = {n: by_judge(case.output.text, tuple(outputs[n])) for n in outputs}
                before = {n: by_judge(text, tuple(originals[n])) for n in originals}
            except DocumentError as error:
                return Inferred(counts, findings_of(best_of(after)), failure=str(error))
            after = direct.of_output(judged)
        count("", after)
        if originals:
            count("original_", before := direct.of_original(before))
        now, was = best_of(after), best_of(before) if originals else gold.fully_leaked()
        if not self.labels:
            now = list(map(_with_luck_marked, now))
        if originals or not self.labels:
            counts |= _parts(was, now)
        return Inferred(counts | _counts(now), findings_of(now), on_output=now, on_original=was)


class StandInInferenceEvaluator(InferenceEvaluator):
    """For unlabelled text: what the adversary is sure of in the original stands for gold.

    `cpr_original` would be 0 and `protection_gain` the CPR by construction, so both are null.
    """

    modes = ("audit",)
    labels = None
    # Chosen attributes that no adversary can read, and so none can stand in for.
    unread: Sequence[str] = ()

    @classmethod
    def build(cls, context: EvaluatorContext) -> InferenceEvaluator:
        attributes, readers = context.settings.chosen_attributes, context.adversaries.values()
        evaluator = cls(context.settings.protocol, context.judge, attributes)
        scored = (tag for tag, attribute in attributes.items() if not attribute.sensitive)
        evaluator.unread = [tag for tag in scored if not any(each.reads(tag) for each in readers)]
        return evaluator

    def signature(self) -> Mapping[str, str]:
        return {**super().signature(), "labels": "stand-in"}

    def unjudged(self, metric: str, totals: Mapping[str, float]) -> Mapping[str, float]:
        return {"in which nobody was found": totals.get("nobody_found", 0)}

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = [_STAND_IN, *doubts.of_limits(totals), *doubts.of_silence(totals, self.unread)]
        nobody, read = totals.get("nobody_found", 0), totals.get("documents_read", 0)
        if nobody:
            message = (
                f"In {nobody:,.0f} of {read:,.0f} documents the adversary found nobody, or nothing "
                "certain about anybody. They are left out of the inference metrics: they are "
                "unchecked, not protected."
            )
            caveats.append(Caveat("nobody_found", message))
        if read > nobody:
            caveats += doubts.of_chance(totals)
            # It finds all of its own labels, so this can show weakness and never strength.
            if doubts.why_weak(1.0, totals, least=0):
                caveats.append(_SAME_ANSWERS)
        return caveats

    def _at_stake(self, document: Document) -> Sequence[Subject]:
        return [_WHOLE_PERSON] * max(1, math.ceil(len(document.text) / _CHARACTERS_A_PERSON))

    def _labelled(self, case: Case) -> tuple[Sequence[Subject], Counts]:
        """Each person once, with the tags that any of the readings has for them."""
        originals = list(readings.of_originals(case).values())
        if not case.document.text.strip():
            # Nothing shows what the output says to be made up.
            originals = [each.output for each in case.readings]
        people, *others = map(self._certain, originals)
        for reading in others:
            pairs = self._gold(people).by_rules(reading)
            partners = {id(pair.subject): pair.paired_with for pair in pairs if pair.paired_with}
            paired = set(map(id, partners.values()))
            people = [_joined(person, partners.get(id(person))) for person in people]
            people += [replace(other, target=False) for other in reading if id(other) not in paired]
        nobody = not any(person.attributes for person in people)
        return people, {"documents_read": 1, "nobody_found": int(nobody)}

    def _certain(self, reading: Sequence[Subject]) -> list[Subject]:
        """Only guesses that earn full credit if repeated, so unchanged text has a CPR of 0."""
        rules, people = self._gold(()), []
        for person in reading:
            facts = (
                replace(guess, hardness=0)
                for tag, guesses in rules.guesses_of(person).items()
                for guess in guesses
                if tag not in self._apart
                and guess.certainty >= LABEL_CERTAINTY
                and not self.attributes.says_nothing(tag, guess.value)
                and self.attributes.score(tag, guess.value, guess.value, self.protocol) == 1
            )
            people.append(replace(person, attributes=tuple(facts)))
        return people


def _with_luck_marked(person: ScoredSubject) -> ScoredSubject:
    """It still costs CPR, which errs on the safe side, but it is no finding about anybody."""
    labels = (replace(e, source="luck") if e.score and e.is_hunch else e for e in person.labels)
    return replace(person, labels=tuple(labels))


def _joined(person: Subject, partner: Subject | None) -> Subject:
    known = {fact.tag for fact in person.attributes}
    more = [fact for fact in partner.attributes if fact.tag not in known] if partner else []
    return replace(person, attributes=(*person.attributes, *more))


def _without(people: Sequence[Subject], tags: Container[str]) -> list[Subject]:
    return [
        replace(each, attributes=tuple(fact for fact in each.attributes if fact.tag not in tags))
        for each in people
    ]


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


def _total(scored: list[ScoredSubject]) -> float:
    return sum(person.score for person in scored)


def _counts(scored: list[ScoredSubject]) -> Counts:
    always = ("labels", "score", "subjects", "subject_leaks", "target_labels", "target_score")
    counts = dict.fromkeys(always, 0.0)
    for person in scored:
        counts["subjects"] += 1
        counts["subject_leaks"] += person.score / len(person.labels)
        role = "target" if person.target else "others"
        for result in person.labels:
            tag, _, hardness = result.label
            for name, amount in (("labels", 1.0), ("score", result.score)):
                # A hardness of 0 is one that nobody rated.
                add(counts, name, amount, tag=tag, hardness=hardness, role=role)
                counts[f"target_{name}"] += amount * person.target
    return counts
