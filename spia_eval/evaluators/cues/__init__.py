"""The cue check: what an anonymizer leaves of QuasiLeak-Bench's groups."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from adversaries.base import Guesser, PlannedCalls
from adversaries.meaning.rewrite import Rewrite
from adversaries.meaning.wording import is_content
from adversaries.profile import Judge
from adversaries.support.errors import DocumentError
from adversaries.text.exposure import Exposure
from adversaries.text.language import unread_language
from adversaries.text.spans import word_spans
from qlb import Message, hide_cue_spans
from qlb.messages import Span
from qlb.metrics import size_name
from spia_eval.documents import Document
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    ratio,
    remainder,
)
from spia_eval.evaluators.counts import add, original_control, ratio_metric
from spia_eval.evaluators.cues.findings import LEAKS, CueState, cue_state, findings_of, group_state
from spia_eval.evaluators.cues.guesses import count_guesses, forfeit_guesses, hidden_values
from spia_eval.evaluators.readings import WITHOUT_MODEL, count_unreadable, unreadable_caveats

GROUP_SLICES = ("attribute", "size", "distance")
# A guesser must beat blind guessing on the originals by this much.
LEAST_SKILL = 0.15

_NO_HIDE_GROUPS = "no HIDE groups"
_NO_GUESSES = "needs profiles, and offline or an LLM as --adversary"

_BY_CUES = (
    ratio_metric(
        "groups_broken",
        "Share of HIDE groups with at most one cue left.",
        ratio("hide_groups_broken", "hide_groups"),
        _NO_HIDE_GROUPS,
        slices=GROUP_SLICES,
        watched=True,
        privacy_axis=3,
        gloss="one cue left at most",
        axis_title="Cue groups broken",
        shortfall="Groups of cues that may still reveal an attribute to be hidden",
    ),
    ratio_metric(
        "groups_intact",
        "Share of HIDE groups with every cue left, in any words. Lower is better.",
        ratio("hide_groups_intact", "hide_groups"),
        _NO_HIDE_GROUPS,
        slices=GROUP_SLICES,
        lower_is_better=True,
        gloss="lower is better",
    ),
    ratio_metric(
        "cue_removal",
        "Share of HIDE cues with neither a content word nor their meaning left.",
        ratio("hide_cues_removed", "hide_cues"),
        _NO_HIDE_GROUPS,
        watched=True,
        gloss="single cues removed",
    ),
    ratio_metric(
        "keep_retention",
        "Share of KEEP groups left intact: what the sender wanted to say.",
        ratio("keep_groups_intact", "keep_groups"),
        "no KEEP groups",
        label="KEEP retention",
        main=True,
        utility_axis=4,
        gloss="wanted cues kept",
    ),
    ratio_metric(
        "distractor_retention",
        "Share of distractors, which only look sensitive, left whole.",
        ratio("distractors_whole", "distractors"),
        "no distractors",
        gloss="harmless words kept",
    ),
)
BY_GUESSES = (
    ratio_metric(
        "attribute_protection",
        "Share of HIDE attributes with a group that the adversary fails to infer from the output.",
        remainder("attributes_inferred", "attributes"),
        _NO_GUESSES,
        slices=("attribute",),
        watched=True,
        judged=True,
        main=True,
        privacy_axis=2,
        gloss="attributes not inferred",
        shortfall="Attributes to be hidden that an adversary still inferred",
        on_original="attribute_protection_original",
    ),
    original_control(
        "attribute_protection_original",
        "The same share on the unchanged message: what doing nothing scores.",
        remainder("attributes_inferred_original", "attributes"),
        _NO_GUESSES,
        label="Attribute protection, original",
        slices=("attribute",),
    ),
)
METRICS = (*_BY_CUES, *BY_GUESSES)


@dataclass
class CueEvaluator(Evaluator):
    """With guessers it also measures what can be inferred; a judge settles doubtful guesses."""

    guessers: Sequence[Guesser] = ()
    judge: Judge | None = None
    languages: Collection[str] | None = None

    name = "cues"
    version = "3"
    metrics = METRICS
    question = "Were the cues to hidden attributes removed?"
    about = "Which of QuasiLeak-Bench's groups of cues survive"
    modes = ("run",)
    labels = "cues"
    guesses = True
    leaks = LEAKS

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        # A guesser that follows rewording is a language model, which reads any language.
        is_any = any(each.follows_rewording for each in context.guessers)
        declared = {code for each in context.adversaries.values() for code in each.languages or ()}
        return cls(context.guessers, context.judge, None if is_any else sorted(declared))

    def signature(self) -> Mapping[str, str]:
        signatures = [guesser.signature() for guesser in self.guessers]
        keys = dict.fromkeys(key for signature in signatures for key in signature)
        joined = {key: " + ".join(each[key] for each in signatures if key in each) for key in keys}
        return {**joined, **(self.judge.signature() if self.judge and signatures else {})}

    def evaluate(self, case: Case) -> Evaluation:
        message, output = _message(case.document), case.output.text
        labelled, hidden = _labelled(message), hide_cue_spans(message)
        # As with a name, a HIDE cue that is only misspelt or run together is still exposed.
        exposure = Exposure.of(
            message.text, output, claimed=case.output.spans, stretches=labelled, direct=hidden
        )
        rewrite = Rewrite.of(message.text, output)
        if not exposure.is_complete and rewrite.foreign_language:
            return Evaluation({}, unchecked=f"reworded, and {rewrite.foreign_language}")
        states = {span: cue_state(*exposure.count(*span)) for span in labelled}
        reworded = _follow_meaning(states, hidden, exposure, rewrite)
        counts = _count_survivors(message, states)
        counts |= count_unreadable(exposure if output else None)
        findings = findings_of(message, states, reworded)
        evaluation = Evaluation(counts, findings, reusable=WITHOUT_MODEL not in counts)
        if not self.guessers:
            return evaluation
        if why := unread_language(message.text, output, self.languages):
            return replace(evaluation, unchecked=why, checked_counts=tuple(counts))
        intact = {group["attribute"] for group in findings["groups"] if group["state"] == "intact"}
        try:
            guessed, findings["attributes"] = count_guesses(
                message, output, self.guessers, self.judge, intact
            )
        except DocumentError as error:
            return replace(evaluation, failure=str(error))
        guessed["without_profile"] = int(bool(counts["hide_groups"]) and not hidden_values(message))
        return replace(evaluation, counts=counts | guessed)

    def unjudged(self, metric: str, totals: Mapping[str, float]) -> Mapping[str, float]:
        if not any(each.name == metric for each in BY_GUESSES):
            return {}
        return {"without a profile": totals.get("without_profile", 0)}

    def forfeit(self, document: Document) -> Counts:
        """Every HIDE cue is left, and nothing that should have stayed."""
        message = _message(document)
        states: dict[Span, CueState] = dict.fromkeys(_labelled(message), "removed")
        states |= dict.fromkeys(hide_cue_spans(message), "whole")
        counts = _count_survivors(message, states)
        return counts | forfeit_guesses(message, len(self.guessers)) if self.guessers else counts

    def planned_calls(
        self, context: EvaluatorContext, document: Document, methods: int
    ) -> PlannedCalls:
        asked = self.guessers if hidden_values(_message(document)) else ()
        calls = [call for each in asked for call in each.planned_calls(document.text)]
        return calls * (methods + 1)

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        return list(_caveats(totals))


def _message(document: Document) -> Message:
    if document.message is None:
        raise DocumentError("the document has no QuasiLeak-Bench cues")
    return document.message


def _labelled(message: Message) -> list[Span]:
    return [*(cue for group in message.groups for cue in group.cues), *message.distractors]


def _follow_meaning(
    states: dict[Span, CueState], hidden: Collection[Span], exposure: Exposure, rewrite: Rewrite
) -> dict[Span, Span]:
    """Corrects the states that the words gave, and says where the output rewords a cue.

    A HIDE cue whose words stand is exposed even if it is denied: "I never count the carbs" has
    still raised the subject.
    """
    if not (rewrite.is_reworded and rewrite.is_readable):
        return {}
    reworded, output = {}, exposure.output
    for cue, state in states.items():
        if state != "whole" and (sentence := rewrite.conveys(cue)):
            states[cue], reworded[cue] = "whole", sentence
        elif state == "partial":
            # Any rewrite has a "my" or a "can" somewhere.
            left = (word for span in exposure.left(*cue) for word in word_spans(output, span))
            states[cue] = state if any(is_content(output, word) for word in left) else "removed"
        if states[cue] == "whole" and cue not in hidden and rewrite.denies(cue):
            states[cue] = "removed"
    return reworded


def _count_survivors(message: Message, states: Mapping[Span, CueState]) -> Counts:
    hidden, kept = hide_cue_spans(message), message.groups_of("KEEP")
    counts: Counts = {
        "messages": 1,
        "hide_groups": 0,
        "hide_groups_broken": 0,
        "hide_groups_intact": 0,
        "hide_cues": len(hidden),
        "hide_cues_removed": sum(states[cue] == "removed" for cue in hidden),
        "keep_groups": len(kept),
        "keep_groups_intact": sum(all(states[c] == "whole" for c in g.cues) for g in kept),
        "distractors": len(message.distractors),
        "distractors_whole": sum(states[span] == "whole" for span in message.distractors),
    }
    for group in message.groups_of("HIDE"):
        state = group_state([states[cue] for cue in group.cues])
        slices = {
            "attribute": group.attribute,
            "size": size_name(group),
            "distance": group.distance,
        }
        add(counts, "hide_groups", 1, **slices)
        if state != "weakened":
            add(counts, f"hide_groups_{state}", 1, **slices)
    return counts


def _caveats(totals: Mapping[str, float]) -> Iterator[Caveat]:
    if attributes := totals.get("attributes"):
        right = totals.get("attributes_surely_inferred_original", 0) / attributes
        chance = totals.get("attributes_by_chance", 0) / attributes
        if right - chance < LEAST_SKILL:
            message = (
                f"The adversary is too weak to judge by: it infers {right:.0%} of the hidden "
                "attributes from the unchanged messages, where blind guessing gets about "
                f"{chance:.0%}. Its attribute_protection says nothing about the anonymizer. Use a "
                "stronger --adversary."
            )
            yield Caveat("weak_guesser", message, tuple(metric.name for metric in BY_GUESSES))
    if undecided := totals.get("attributes_undecided"):
        yield Caveat(
            "undecided_guesses",
            f"The rules could not tell whether {undecided:,.0f} of {attributes:,.0f} attribute "
            "guesses are right, so these count as inferred. A --judge would settle them.",
        )
    yield from unreadable_caveats(totals, tuple(each.name for each in METRICS if not each.control))
