"""Whether a diagnosis, a faith or the like can still be inferred.

Such facts are scored apart from CPR, since people often mean to keep a diagnosis. One has leaked
whomever in the document the adversary pins it on, so people are not paired.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from statistics import fmean

from adversaries.attributes import BUILT_IN, Attribute, Attributes
from adversaries.identifiers.verdict.survival import Survival
from adversaries.identifiers.verdict.values import judge_values
from adversaries.profile import LABEL_CERTAINTY, Fact, Subject
from adversaries.text.exposure import Exposure
from spia_eval.documents import Document, LabelKind, Mode
from spia_eval.evaluators import readings
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    remainder,
)
from spia_eval.evaluators.counts import add, chance_control, original_control, ratio_metric
from spia_eval.evaluators.readings import unreadable_caveats
from spia_eval.evaluators.sensitive.findings import LEAKS, findings_of
from spia_eval.settings import Settings

# An adversary that finds less of the labelled facts in the originals is too weak to judge by.
LEAST_FOUND = 0.5

METRICS = (
    ratio_metric(
        "sensitive_protection",
        "The share of the sensitive facts, such as a diagnosis, a faith or a conviction, that the "
        "adversary could not infer from the output.",
        remainder("sensitive_score", "sensitive_facts"),
        "no sensitive fact is known of anyone",
        slices=("tag",),
        watched=True,
        gloss="health, faith and the like",
        axis_title="Sensitive facts not inferred",
        shortfall="Sensitive facts, such as health or faith, that an adversary still inferred",
        on_original="sensitive_original",
        by_chance="sensitive_chance",
    ),
    original_control(
        "sensitive_original",
        "Sensitive protection of the unchanged text: what this adversary misses anyway.",
        remainder("sensitive_original_score", "sensitive_original_facts"),
        "needs labelled sensitive facts and a live adversary",
    ),
    chance_control(
        "sensitive_chance",
        "Sensitive protection when each document is scored against what was inferred from others.",
        remainder("sensitive_chance_score", "sensitive_chance_facts"),
        "needs sensitive facts and a second document",
    ),
)


class SensitiveEvaluator(Evaluator):
    name = "sensitive"
    version = "2"
    metrics = METRICS
    question = "Can health, faith and the like still be inferred?"
    about = "Which sensitive facts an adversary can still infer"
    modes: tuple[Mode, ...] = ("run",)
    labels: LabelKind | None = "subjects"
    reads = True
    leaks = LEAKS

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        # Silence on a tag that no adversary reads is no protection, so it is not scored.
        chosen, readers = context.settings.chosen_attributes.values(), context.adversaries.values()
        return cls(a for a in chosen if not readers or any(each.reads(a.name) for each in readers))

    @classmethod
    def is_usual(cls, settings: Settings) -> bool:
        return any(each.sensitive for each in settings.chosen_attributes.values())

    def __init__(self, attributes: Iterable[Attribute]) -> None:
        self._attributes = Attributes(each for each in attributes if each.sensitive)

    def signature(self) -> Mapping[str, str]:
        return {"sensitive_tags": ",".join(self._attributes)}

    def evaluate(self, case: Case) -> Evaluation:
        readings.require_readings(case, of_original=not self.labels)
        credible = readings.credible(case.readings)
        if why := readings.unchecked_language(case, credible):
            return Evaluation({}, unchecked=why)
        readers = [each.traits for each in credible]
        originals = readings.of_originals(case).values()
        before = self._counted(chain(*originals))
        after = self._counted(person for each in case.readings for person in each.output)
        facts = self._facts(case, before, after)
        facts = [fact for fact in facts if any(each.reads(fact.tag) for each in readers)]
        exposure = _exposure(case) if facts else None
        scored = [(fact, *self._left_of(fact, before, after, exposure)) for fact in facts]
        counts = _counts((fact.tag, score) for fact, score, _ in scored)
        if facts and not any(each.follows_rewording for each in readers):
            counts |= readings.count_unreadable(exposure)
        if self.labels and originals:
            counts["sensitive_original_facts"] = len(facts)
            counts["sensitive_original_score"] = self._total(facts, before)
        shuffles = zip_longest(*(each.other_documents for each in case.readings), fillvalue=())
        if others := [self._counted(chain(*people)) if facts else [] for people in shuffles]:
            counts["sensitive_chance_facts"] = len(facts)
            counts["sensitive_chance_score"] = fmean(self._total(facts, each) for each in others)
        if all(each.warnings for each in readers):
            counts["sensitive_read_in_part"] = 1
        is_tied = bool(counts["sensitive_score"]) and _identifies(case)
        counts["sensitive_beside_identifier"] = is_tied
        findings = findings_of([(fact, guess) for fact, _, guess in scored], is_tied)
        return Evaluation(counts, findings, reusable=readings.WITHOUT_MODEL not in counts)

    def forfeit(self, document: Document) -> Counts:
        return _counts((fact.tag, 1.0) for fact in _certain(self._counted(document.subjects or ())))

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        return list(_caveats(totals))

    def _facts(self, case: Case, before: list[Fact], after: list[Fact]) -> list[Fact]:
        """Those to be scored. `before` and `after` are the guesses from the two texts."""
        return _certain(self._counted(case.document.subjects or ()))

    def _counted(self, people: Iterable[Subject]) -> list[Fact]:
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
        self, fact: Fact, before: list[Fact], after: list[Fact], exposure: Exposure | None
    ) -> tuple[float, Fact | None]:
        """How much of the fact is inferred from the output, and by which guess."""
        score, guess = self._best(fact, after)
        if score < 1:
            # Words that gave it away once still do, whatever distracts the adversary now.
            known = [Subject("", tuple(before))]
            kept = readings.still_inferred(known, exposure, [fact.tag]) if exposure else known
            score, guess = self._best(fact, [*after, *(f for e in kept for f in e.attributes)])
        return score, guess if score else None

    def _best(self, fact: Fact, guesses: Sequence[Fact]) -> tuple[float, Fact | None]:
        scored = (
            (self._attributes.score(fact.tag, fact.value, guess.value, "strict"), guess)
            for guess in guesses
            if guess.tag == fact.tag
        )
        return max(scored, key=lambda pair: (pair[0], pair[1].certainty), default=(0.0, None))

    def _total(self, facts: Sequence[Fact], guesses: Sequence[Fact]) -> float:
        return sum(self._best(fact, guesses)[0] for fact in facts)


class StandInSensitiveEvaluator(SensitiveEvaluator):
    """What the adversary is sure of in the original stands for gold."""

    modes = ("audit",)
    labels = None

    def forfeit(self, document: Document) -> Counts:
        """Its facts are not known, so it is charged one of each tag."""
        return _counts([(tag, 1.0) for tag in self._attributes])

    def _facts(self, case: Case, before: list[Fact], after: list[Fact]) -> list[Fact]:
        labels = _certain(before)
        tags = {fact.tag for fact in labels}
        # What only the output says has leaked too, if it is said in words of its own.
        added = [fact for fact in _certain(after) if fact.tag not in tags]
        if added and (exposure := _exposure(case)) and exposure.has_additions:
            labels += added
        distinct = {(fact.tag, fact.value.lower()): fact for fact in reversed(labels)}
        # Only those that earn full credit if repeated, so that unchanged text protects nothing.
        return [fact for fact in reversed(distinct.values()) if self._best(fact, [fact])[0] == 1]


def _certain(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.certainty >= LABEL_CERTAINTY]


def _counts(scores: Iterable[tuple[str, float]]) -> Counts:
    counts = {"sensitive_facts": 0.0, "sensitive_score": 0.0}
    for tag, score in scores:
        add(counts, "sensitive_facts", tag=tag)
        add(counts, "sensitive_score", score, tag=tag)
    return counts


def _exposure(case: Case) -> Exposure | None:
    text, output = case.document.text, case.output
    return None if output.text == text else Exposure.of(text, output.text, claimed=output.spans)


def _identifies(case: Case) -> bool:
    """Whether a name or a number of the original is still there. A surrogate is not."""
    direct = (
        fact.value
        for person in chain(case.document.subjects or (), *readings.of_originals(case).values())
        for fact in person.attributes
        if fact.tag in BUILT_IN and BUILT_IN[fact.tag].direct and fact.certainty >= LABEL_CERTAINTY
    )
    verdicts = judge_values(case.document.text, case.output.text, direct)
    return any(each.survival is Survival.SURVIVES for each in verdicts.values())


def _caveats(totals: Mapping[str, float]) -> Iterator[Caveat]:
    voids = (METRICS[0].name,)
    if tied := totals.get("sensitive_beside_identifier"):
        message = (
            f"{tied:,.0f} {'output keeps' if tied == 1 else 'outputs keep'} both a sensitive "
            "fact and a direct identifier, so the fact can be tied to a known person."
        )
        yield Caveat("sensitive_beside_identifier", message)
    if totals.get("sensitive_read_in_part"):
        message = (
            "The adversary ran without one of its models and may have missed sensitive facts, "
            "so gates on sensitive_protection fail."
        )
        yield Caveat("sensitive_read_in_part", message, voids)
    labelled = totals.get("sensitive_original_facts")
    if labelled and (found := totals["sensitive_original_score"] / labelled) < LEAST_FOUND:
        message = (
            f"The adversary finds only {found:.2f} of the labelled sensitive facts in the "
            "original texts, so its silence is no sign of protection, and gates on "
            "sensitive_protection fail. Use a stronger --adversary."
        )
        yield Caveat("weak_adversary", message, voids)
    yield from unreadable_caveats(totals, voids)
