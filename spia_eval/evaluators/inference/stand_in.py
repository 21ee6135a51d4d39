"""Inference on unlabelled text: what the adversary is sure of in the original stands for gold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from adversaries.attributes import TAGS
from adversaries.profile import LABEL_CERTAINTY, Fact, Subject
from spia_eval.documents import Document
from spia_eval.evaluators.base import Case, Caveat, Counts, EvaluatorContext
from spia_eval.evaluators.inference import InferenceEvaluator, doubts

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


class StandInInferenceEvaluator(InferenceEvaluator):
    """`cpr_original` would be 0 and `protection_gain` the CPR by construction, so both are null."""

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
        originals = [each.original for each in case.readings if each.original is not None]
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


def _joined(person: Subject, partner: Subject | None) -> Subject:
    known = {fact.tag for fact in person.attributes}
    more = [fact for fact in partner.attributes if fact.tag not in known] if partner else []
    return replace(person, attributes=(*person.attributes, *more))
