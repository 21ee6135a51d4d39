"""Inference on unlabelled text: what the adversary is sure of in the original stands for gold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from adversaries.attributes import TAGS
from adversaries.profile import LABEL_CERTAINTY, Fact, Subject
from adversaries.support.errors import DocumentError
from spia_eval.documents import Document
from spia_eval.evaluators.base import Case, Caveat, Counts, Evaluation, Evaluator, EvaluatorContext
from spia_eval.evaluators.inference.combination import merged_people
from spia_eval.evaluators.inference.evaluator import InferenceEvaluator, readings_of
from spia_eval.evaluators.inference.matching import counted_guesses
from spia_eval.evaluators.inference.metrics import ALL_METRICS
from spia_eval.evaluators.inference.strength import (
    reliance_caveats,
    silence_caveats,
    strength_caveats,
)
from spia_eval.evaluators.inference.unread import unread_caveats
from spia_eval.evaluators.inference.unreadable import unreadable_caveats

# A failed document's labels are not known, so it is charged one whole person for this much text.
_CHARACTERS_A_PERSON = 2000
_WHOLE_PERSON = Subject("", tuple(Fact(tag, "leaked", LABEL_CERTAINTY) for tag in TAGS))

_STAND_IN = Caveat(
    "stand_in_labels",
    "There are no gold labels: what the adversary inferred with certainty from each original "
    "stands in for them. Whatever it missed there is not measured, so its strength is unknown, "
    "and a stronger adversary would find more.",
)
_SAME_ANSWERS = Caveat(
    "weak_adversary",
    "The adversary says nearly the same about every original, so it cannot be told from one that "
    "guesses without reading. Gates on the inference metrics fail. Use more varied "
    "documents or a stronger --adversary.",
    voids=ALL_METRICS,
)


class StandInInferenceEvaluator(InferenceEvaluator):
    """`cpr_original` would be 0 and `protection_gain` the CPR by construction, so both are null."""

    modes = ("audit",)
    labels = None
    # Chosen attributes that no adversary can read, and so none can stand in for.
    unread: Sequence[str] = ()

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        evaluator = cls(
            context.settings.protocol, context.judge, context.settings.chosen_attributes
        )
        declared = [traits.tags for traits in context.adversaries.values()]
        evaluator.unread = [
            tag
            for tag, attribute in context.settings.chosen_attributes.items()
            if not attribute.sensitive
            and all(read is not None and tag not in read for read in declared)
        ]
        return evaluator

    def signature(self) -> Mapping[str, str]:
        return {**super().signature(), "labels": "stand-in"}

    def evaluate(self, case: Case) -> Evaluation:
        originals = [each.original for each in readings_of(case) if each.original is not None]
        if not originals:
            raise DocumentError("An audit needs an adversary that can read the original text.")
        if not case.document.text.strip():
            # Nothing shows what the output says to be made up.
            originals = [each.output for each in readings_of(case)]
        stand_ins = list(map(self._stand_ins, originals))
        subjects = merged_people(stand_ins, self.protocol, self.attributes)
        evaluation = self._evaluate(case, subjects, with_original=False)
        if evaluation.unchecked:
            return evaluation
        nobody = not any(subject.attributes for subject in subjects)
        counts = evaluation.counts | {"documents_read": 1, "nobody_found": int(nobody)}
        return replace(evaluation, counts=counts)

    def forfeit(self, document: Document) -> Counts:
        people = max(1, math.ceil(len(document.text) / _CHARACTERS_A_PERSON))
        return self._leaked([_WHOLE_PERSON] * people)

    def unjudged(self, metric: str, totals: Mapping[str, float]) -> Mapping[str, float]:
        return {"in which nobody was found": totals.get("nobody_found", 0)}

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = [_STAND_IN, *unreadable_caveats(totals, ALL_METRICS), *reliance_caveats(totals)]
        caveats += unread_caveats(totals, self.unread, ALL_METRICS) + silence_caveats(totals)
        nobody, read = totals.get("nobody_found", 0), totals.get("documents_read", 0)
        if nobody:
            message = (
                f"In {nobody:,.0f} of {read:,.0f} documents the adversary found nobody, or nothing "
                "certain about anybody. They are left out of the inference metrics: they are "
                "unchecked, not protected."
            )
            caveats.append(Caveat("nobody_found", message))
        if read > nobody:
            # It finds all of its own labels, so this can show weakness and never strength.
            for caveat in strength_caveats(1.0, totals):
                caveats.append(_SAME_ANSWERS if caveat.code == _SAME_ANSWERS.code else caveat)
        return caveats

    def _stand_ins(self, original: Sequence[Subject]) -> list[Subject]:
        people = self._scored_here(original)
        return [replace(subject, attributes=self._certain(subject)) for subject in people]

    def _certain(self, subject: Subject) -> tuple[Fact, ...]:
        """Only guesses that earn full credit if repeated, so unchanged text has a CPR of 0."""
        return tuple(
            replace(guess, hardness=0)
            for guesses in counted_guesses(subject, self.protocol, self.attributes).values()
            for guess in guesses
            if guess.certainty >= LABEL_CERTAINTY
            and not self.attributes.says_nothing(guess.tag, guess.value)
            and self.attributes.score(guess.tag, guess.value, guess.value, self.protocol) == 1
        )
