"""What a text gives away whatever a reading of it says: under `strict`, no score is below this."""

from dataclasses import replace
from functools import cached_property

from adversaries.attributes import Attribute
from adversaries.identifiers.verdict.judging import Verdicts
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival
from adversaries.identifiers.verdict.values import ByValue, KnownValues, words_of
from adversaries.profile import Fact
from adversaries.text.exposure import Exposure
from adversaries.text.spans import merged
from spia_eval.evaluators.base import Case, Readings
from spia_eval.evaluators.inference.matching import ByAdversary, Gold, ScoredLabel, ScoredSubject
from spia_eval.evaluators.readings import still_inferred

_SURE = 5
# A fragment of a number is true, but less precise.
_SCORES = {Survival.SURVIVES: 1.0, Survival.FRAGMENT: 0.5}


class DirectLeaks:
    def __init__(self, case: Case, gold: Gold) -> None:
        self._case, self._gold = case, gold
        attributes = gold.attributes.items() if gold.is_strict else ()
        self._direct = {tag: attribute for tag, attribute in attributes if attribute.direct}
        self._labels = [label for label in gold.labels if label.tag in self._direct]
        values = (value for label in self._labels for value in label.values)
        self._values = KnownValues(case.document.text, values)

    @property
    def exposure(self) -> Exposure | None:
        """None for an output that is empty or its original."""
        return self._verdicts.exposure if self._verdicts else None

    def of_original(self, scored: ByAdversary) -> ByAdversary:
        return self._credited(scored, self._in_original, self._case.document.text)

    def of_output(self, scored: ByAdversary) -> ByAdversary:
        output = self._case.output.text
        left = self._in_original if output == self._case.document.text else {}
        if self._labels and self._verdicts:
            left = self._values.in_output(output, self._verdicts)
        carried = (self._with_carried(each, scored[each.adversary]) for each in self._case.readings)
        return self._credited(dict(zip(scored, carried, strict=True)), left, output)

    def _credited(self, scored: ByAdversary, left: ByValue, text: str) -> ByAdversary:
        """With each direct label raised to what can be read of it in `text`."""

        def raised(result: ScoredLabel) -> ScoredLabel:
            label = result.label
            for value in sorted(left.keys() & label.values) if label.tag in self._direct else ():
                score, read = _score(self._direct[label.tag], value, left[value])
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

    def _with_carried(self, readings: Readings, read: list[ScoredSubject]) -> list[ScoredSubject]:
        """One adversary's scores on the output, raised to those of what it still knows: an edit
        that hides nothing can still throw a reader off."""
        gold, original, traits = self._gold, readings.original, readings.traits
        if not (gold.is_strict and gold.size and original and not traits.saved and self.exposure):
            return read
        # A model quotes only some of what it reasons from.
        if traits.follows_rewording and not self.exposure.is_complete:
            return read
        carried = gold.by_rules(still_inferred(original, self.exposure, gold.tags))
        return list(map(_raised_to, read, carried))

    @cached_property
    def _verdicts(self) -> Verdicts | None:
        output = self._case.output
        is_trivial = output.text in (self._case.document.text, "")
        return None if is_trivial else self._values.verdicts(output.text, output.spans)

    @cached_property
    def _in_original(self) -> ByValue:
        return self._values.in_original()


def _raised_to(person: ScoredSubject, known: ScoredSubject) -> ScoredSubject:
    labels = tuple(
        replace(kept, source="carried") if kept.score and kept.rank > label.rank else label
        for label, kept in zip(person.labels, known.labels, strict=True)
    )
    return replace(person, paired_with=person.paired_with or known.paired_with, labels=labels)


def _score(attribute: Attribute, value: str, verdict: IdentifierVerdict) -> tuple[float, str]:
    """And as much of the value as can be read. A name scores as a guess of its words would."""
    if attribute.compare != "name" or verdict.is_whole:
        return _SCORES.get(verdict.survival, 0.0), value * (verdict.survival is Survival.SURVIVES)
    read = " ".join(word for word in words_of(value) if word in verdict.words).title()
    is_named = read and verdict.survival is Survival.SURVIVES
    return attribute.score(value, read, "strict") if is_named else 0.0, read
