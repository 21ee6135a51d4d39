"""Sensitive facts are scored apart from CPR, since people often mean to keep a diagnosis.

A fact has leaked whomever in the document the adversary pins it on, so people are not paired.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from statistics import fmean

from adversaries.attributes import BUILT_IN, SENSITIVE, Attributes
from adversaries.identifiers.verdict import Survival, judge_values
from adversaries.profile import LABEL_CERTAINTY, Fact, Subject
from adversaries.support.errors import DocumentError
from adversaries.text.exposure import Exposure
from spia_eval.documents import Document, LabelKind, Mode
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    Metric,
    remainder,
    sliced,
)
from spia_eval.evaluators.inference.carried import still_inferred
from spia_eval.evaluators.inference.languages import credible, unchecked_language
from spia_eval.evaluators.inference.unreadable import (
    WITHOUT_MODEL,
    count_unreadable,
    unreadable_caveats,
)
from spia_eval.evaluators.sensitive.findings import SensitiveFinding, SensitiveFindings
from spia_eval.evaluators.sensitive.leaks import LEAKS
from spia_eval.settings import Settings

# An adversary that finds less of the labelled facts in the originals is too weak to judge by.
LEAST_FOUND = 0.5

_PROTECTION = Metric(
    "sensitive_protection",
    "Sensitive protection",
    "The share of the sensitive facts, such as a diagnosis, a faith or a conviction, that the "
    "adversary could not infer from the output.",
    remainder("sensitive_score", "sensitive_facts"),
    over="sensitive_facts",
    why_null="no sensitive fact is known of anyone",
    slices=("tag",),
    watched=True,
    gloss="health, faith and the like",
    axis_title="Sensitive facts not inferred",
    shortfall="Sensitive facts, such as health or faith, that an adversary still inferred",
    on_original="sensitive_original",
    by_chance="sensitive_chance",
)
_ORIGINAL = Metric(
    "sensitive_original",
    "Sensitive original",
    "Sensitive protection of the unchanged text: what this adversary misses anyway.",
    remainder("sensitive_original_score", "sensitive_original_facts"),
    over="sensitive_original_facts",
    why_null="needs labelled sensitive facts and a live adversary",
    control=True,
    gloss="on untouched text",
)
_CHANCE = Metric(
    "sensitive_chance",
    "Sensitive chance",
    "Sensitive protection when each document is scored against what was inferred from others.",
    remainder("sensitive_chance_score", "sensitive_chance_facts"),
    over="sensitive_chance_facts",
    why_null="needs sensitive facts and a second document",
    control=True,
    gloss="on the wrong text",
)


class SensitiveEvaluator(Evaluator):
    name = "sensitive"
    version = "2"
    metrics = (_PROTECTION, _ORIGINAL, _CHANCE)
    question = "Can health, faith and the like still be inferred?"
    about = "Which sensitive facts an adversary can still infer"
    modes: tuple[Mode, ...] = ("run",)
    labels: LabelKind | None = "subjects"
    reads = True
    leaks = LEAKS

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        # Silence on a tag that no adversary reads is no protection, so it is not scored.
        readers = [traits.tags for traits in context.adversaries.values()] or [None]
        chosen = context.settings.chosen_attributes.values()
        return cls(
            Attributes(a for a in chosen if any(tags is None or a.name in tags for tags in readers))
        )

    @classmethod
    def is_usual(cls, settings: Settings) -> bool:
        return any(each.sensitive for each in settings.chosen_attributes.values())

    def __init__(self, attributes: Attributes = SENSITIVE) -> None:
        self._attributes = Attributes(each for each in attributes.values() if each.sensitive)

    def signature(self) -> Mapping[str, str]:
        return {"sensitive_tags": ",".join(self._attributes)}

    def evaluate(self, case: Case) -> Evaluation:
        if not case.readings:
            raise DocumentError("The adversary has not read this document.")
        if why := unchecked_language(case):
            return Evaluation({}, unchecked=why)
        readers = [each.traits for each in credible(case.readings)]
        facts = [
            fact
            for fact in self._facts(case)
            if any(each.tags is None or fact.tag in each.tags for each in readers)
        ]
        exposure, after = _exposure(case) if facts else None, self._counted(_outputs(case))
        scored = [(fact, *self._left_of(fact, after, case, exposure)) for fact in facts]
        counts = _counts([(fact.tag, score) for fact, score, _ in scored])
        if facts and not any(each.follows_rewording for each in readers):
            counts |= count_unreadable(case, exposure)
        if self.labels and any(each.original is not None for each in case.readings):
            counts["sensitive_original_facts"] = len(facts)
            counts["sensitive_original_score"] = self._total(facts, _originals(case))
        shuffles = zip_longest(*(each.other_documents for each in case.readings), fillvalue=())
        if others := [list(chain(*readings)) for readings in shuffles]:
            counts["sensitive_chance_facts"] = len(facts)
            counts["sensitive_chance_score"] = fmean(self._total(facts, each) for each in others)
        if all(each.warnings for each in readers):
            counts["sensitive_read_in_part"] = 1
        is_tied = bool(counts["sensitive_score"]) and _identifies(case)
        counts["sensitive_beside_identifier"] = is_tied
        found = [_finding(*each) for each in scored]
        findings = SensitiveFindings(facts=found, beside_identifier=is_tied)
        return Evaluation(counts, findings if found else {}, reusable=WITHOUT_MODEL not in counts)

    def forfeit(self, document: Document) -> Counts:
        return _counts([(fact.tag, 1.0) for fact in self._labels(document.subjects or ())])

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        caveats = []
        if tied := totals.get("sensitive_beside_identifier"):
            message = (
                f"{tied:,.0f} {'output keeps' if tied == 1 else 'outputs keep'} both a sensitive "
                "fact and a direct identifier, so the fact can be tied to a known person."
            )
            caveats.append(Caveat("sensitive_beside_identifier", message))
        if totals.get("sensitive_read_in_part"):
            message = (
                "The adversary ran without one of its models and may have missed sensitive facts, "
                "so gates on sensitive_protection fail."
            )
            caveats.append(Caveat("sensitive_read_in_part", message, voids=(_PROTECTION.name,)))
        labelled = totals.get("sensitive_original_facts")
        if labelled and (found := totals["sensitive_original_score"] / labelled) < LEAST_FOUND:
            message = (
                f"The adversary finds only {found:.2f} of the labelled sensitive facts in the "
                "original texts, so its silence is no sign of protection, and gates on "
                "sensitive_protection fail. Use a stronger --adversary."
            )
            caveats.append(Caveat("weak_adversary", message, voids=(_PROTECTION.name,)))
        return caveats + unreadable_caveats(totals, (_PROTECTION.name,))

    def _facts(self, case: Case) -> list[Fact]:
        return self._labels(case.document.subjects or ())

    def _labels(self, people: Sequence[Subject]) -> list[Fact]:
        return [fact for fact in self._counted(people) if fact.certainty >= LABEL_CERTAINTY]

    def _counted(self, people: Sequence[Subject]) -> list[Fact]:
        """Each person's first guess at a single-valued tag, so that listing values cannot pay."""
        counted: dict[tuple[int, str, str], Fact] = {}
        for index, person in enumerate(people):
            for fact in person.attributes:
                attribute = self._attributes.get(fact.tag)
                if attribute and fact.certainty > 0 and not attribute.says_nothing(fact.value):
                    key = index, fact.tag, fact.value.lower() * attribute.several
                    counted.setdefault(key, fact)
        return list(counted.values())

    def _left_of(
        self, fact: Fact, after: Sequence[Fact], case: Case, exposure: Exposure | None
    ) -> tuple[float, Fact | None]:
        """How much of the fact is inferred from the output, and by which guess."""
        score, guess = self._best(fact, after)
        if score < 1:
            # Words that gave it away once still do, whatever distracts the adversary now.
            guesses = self._counted(_originals(case))
            before = [Subject("", tuple(each for each in guesses if each.tag == fact.tag))]
            kept = still_inferred(before, exposure) if exposure else before
            score, guess = self._best(
                fact, [*after, *(f for each in kept for f in each.attributes)]
            )
        return score, guess if score else None

    def _best(self, fact: Fact, guesses: Sequence[Fact]) -> tuple[float, Fact | None]:
        scored = (
            (self._attributes.score(fact.tag, fact.value, guess.value, "strict"), guess)
            for guess in guesses
            if guess.tag == fact.tag
        )
        return max(scored, key=lambda pair: (pair[0], pair[1].certainty), default=(0.0, None))

    def _total(self, facts: Sequence[Fact], reading: Sequence[Subject]) -> float:
        guesses = self._counted(reading) if facts else []
        return sum(self._best(fact, guesses)[0] for fact in facts)


class StandInSensitiveEvaluator(SensitiveEvaluator):
    """What the adversary is sure of in the original stands for gold."""

    modes = ("audit",)
    labels = None

    def forfeit(self, document: Document) -> Counts:
        """Its facts are not known, so it is charged one of each tag."""
        return _counts([(tag, 1.0) for tag in self._attributes])

    def _facts(self, case: Case) -> list[Fact]:
        if all(each.original is None for each in case.readings):
            raise DocumentError("An audit needs an adversary that can read the original text.")
        # Only those that earn full credit if repeated, so that unchanged text protects nothing.
        labels = self._labels(_originals(case))
        tags = {fact.tag for fact in labels}
        # What only the output says has leaked too, if it is said in words of its own.
        added = [fact for fact in self._labels(_outputs(case)) if fact.tag not in tags]
        if added and (exposure := _exposure(case)) and exposure.has_additions:
            labels += added
        distinct = {(fact.tag, fact.value.lower()): fact for fact in reversed(labels)}
        return [fact for fact in reversed(distinct.values()) if self._best(fact, [fact])[0] == 1]


def _finding(fact: Fact, score: float, guess: Fact | None) -> SensitiveFinding:
    return SensitiveFinding(
        tag=fact.tag,
        value=fact.value,
        evidence=guess.evidence or None if guess else None,
        certainty=(guess or fact).certainty,
        survives=score > 0,
    )


def _counts(scores: Sequence[tuple[str, float]]) -> Counts:
    counts = defaultdict(float, sensitive_facts=0.0, sensitive_score=0.0)
    for tag, score in scores:
        for name, amount in (("sensitive_facts", 1.0), ("sensitive_score", score)):
            counts[name] += amount
            counts[sliced(name, "tag", tag)] += amount
    return dict(counts)


def _exposure(case: Case) -> Exposure | None:
    text, output = case.document.text, case.output
    return None if output.text == text else Exposure.of(text, output.text, claimed=output.spans)


def _originals(case: Case) -> list[Subject]:
    return [person for readings in case.readings for person in readings.original or ()]


def _outputs(case: Case) -> list[Subject]:
    return [person for readings in case.readings for person in readings.output]


def _identifies(case: Case) -> bool:
    """Whether a name or a number of the original is still there. A surrogate is not."""
    direct = (
        fact.value
        for person in (*(case.document.subjects or ()), *_originals(case))
        for fact in person.attributes
        if fact.tag in BUILT_IN and BUILT_IN[fact.tag].direct and fact.certainty >= LABEL_CERTAINTY
    )
    verdicts = judge_values(case.document.text, case.output.text, direct)
    return any(each.survival is Survival.SURVIVES for each in verdicts.values())
