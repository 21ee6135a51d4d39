"""What a text gives away whatever a reading of it says: under `strict`, no score is below this."""

from dataclasses import replace
from functools import cached_property

from adversaries.attributes import Attribute, Attributes
from adversaries.identifiers.verdict import IdentifierVerdict, KnownValues, Survival, Verdicts
from adversaries.identifiers.verdict.mentions import words_of
from adversaries.identifiers.verdict.values import ByValue
from adversaries.profile import Fact
from adversaries.text.exposure import Exposure
from adversaries.text.spans import merged
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.inference.carried import still_inferred
from spia_eval.evaluators.inference.combination import ByAdversary, with_carried
from spia_eval.evaluators.inference.matching import Gold, ScoredLabel

_SURE = 5
# A fragment of a number is true, but less precise.
_SCORES = {Survival.SURVIVES: 1.0, Survival.FRAGMENT: 0.5}


class DirectLeaks:
    def __init__(self, case: Case, gold: Gold, attributes: Attributes, *, applies: bool) -> None:
        self._case, self._gold, self._attributes, self.applies = case, gold, attributes, applies
        self._labels = {
            label
            for label in (gold.labels if applies else ())
            if label.tag in attributes and attributes[label.tag].direct
        }
        values = (value for label in self._labels for value in label.values)
        self._values = KnownValues(case.document.text, values)

    @property
    def exposure(self) -> Exposure | None:
        """None for an output that is empty or its original."""
        return self._verdicts.exposure if self._verdicts else None

    def of_original(self, scored: ByAdversary) -> ByAdversary:
        return self._credited(scored, self._in_original, self._case.document.text)

    def of_output(self, scored: ByAdversary) -> ByAdversary:
        raised = {name: with_carried(scored[name], kept) for name, kept in self._carried.items()}
        return self._credited(scored | raised, self._in_output, self._case.output.text)

    def _credited(self, scored: ByAdversary, left: ByValue, text: str) -> ByAdversary:
        """With each direct label raised to what can be read of it in `text`."""

        def raised(result: ScoredLabel) -> ScoredLabel:
            label = result.label
            for value in sorted(left.keys() & label.values) if label in self._labels else ():
                score, read = _score(self._attributes[label.tag], value, left[value])
                if score > result.score:
                    places = tuple(merged(left[value].places, text))
                    quotation = max((text[a:b] for a, b in places), key=len, default="")
                    guess = Fact(label.tag, read or quotation, _SURE, evidence=quotation)
                    result = ScoredLabel(label, score, guess, source="readable", left=places)
            return result

        return {
            name: [replace(each, labels=tuple(map(raised, each.labels))) for each in people]
            for name, people in scored.items()
        }

    @cached_property
    def _verdicts(self) -> Verdicts | None:
        output = self._case.output
        is_trivial = output.text in (self._case.document.text, "")
        return None if is_trivial else self._values.verdicts(output.text, output.spans)

    @cached_property
    def _in_original(self) -> ByValue:
        return self._values.in_original()

    @cached_property
    def _in_output(self) -> ByValue:
        if not (self._labels and self._case.output.text):
            return {}
        if self._verdicts is None:
            return self._in_original
        return self._values.in_output(self._case.output.text, self._verdicts)

    @cached_property
    def _carried(self) -> ByAdversary:
        """An edit that hides nothing can still throw a reader off."""
        live = [each for each in self._case.readings if each.original and not each.traits.saved]
        if not (live and self.applies and self._gold.size and self.exposure):
            return {}
        return {
            each.adversary: self._gold.by_rules(still_inferred(each.original or (), self.exposure))
            for each in live
            # A model quotes only some of what it reasons from.
            if self.exposure.is_complete or not each.traits.follows_rewording
        }


def _score(attribute: Attribute, value: str, verdict: IdentifierVerdict) -> tuple[float, str]:
    """And as much of the value as can be read. A name scores as a guess of its words would."""
    if attribute.compare != "name" or verdict.is_whole:
        return _SCORES.get(verdict.survival, 0.0), value * (verdict.survival is Survival.SURVIVES)
    read = " ".join(word for word in words_of(value) if word in verdict.words).title()
    is_named = read and verdict.survival is Survival.SURVIVES
    return attribute.score(value, read, "strict") if is_named else 0.0, read
