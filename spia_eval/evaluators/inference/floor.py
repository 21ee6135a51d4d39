"""What a text gives away whatever a reading of it says: under `strict`, no score is below this."""

from functools import cached_property

from adversaries.attributes import Attributes
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.inference.carried import still_inferred
from spia_eval.evaluators.inference.combination import ByAdversary, with_carried
from spia_eval.evaluators.inference.matching import Gold
from spia_eval.evaluators.inference.readable import ReadableValues, Sightings


class Floor:
    def __init__(self, case: Case, gold: Gold, attributes: Attributes, *, applies: bool) -> None:
        self._case, self._gold, self.applies = case, gold, applies
        self._values = ReadableValues(
            case.document.text, gold.labels if applies else (), attributes
        )

    @cached_property
    def exposure(self) -> Exposure | None:
        """None for an output that is empty or its original."""
        text, output = self._case.document.text, self._case.output
        if output.text in (text, ""):
            return None
        return Exposure.of(text, output, direct=self._values.spans())

    def of_original(self, scored: ByAdversary) -> ByAdversary:
        text = self._case.document.text
        return {
            name: self._values.credited(people, self._in_original, text)
            for name, people in scored.items()
        }

    def of_output(self, scored: ByAdversary) -> ByAdversary:
        raised = {name: with_carried(scored[name], kept) for name, kept in self._carried.items()}
        return {
            name: self._values.credited(people, self._in_output, self._case.output.text)
            for name, people in (scored | raised).items()
        }

    @cached_property
    def _in_original(self) -> Sightings:
        return self._values.in_original()

    @cached_property
    def _in_output(self) -> Sightings:
        if not (self._values and self._case.output.text):
            return {}
        if self.exposure is None:
            return self._in_original
        return self._values.in_output(self._case.output.text, self.exposure)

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
