"""Checks one anonymized message against its gold cues."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from adversaries.base import Guesser, PlannedCalls
from adversaries.meaning import Rewrite
from adversaries.meaning.wording import is_content
from adversaries.profile import Judge
from adversaries.support.errors import DocumentError
from adversaries.text.exposure import Exposure
from adversaries.text.language import unread_language
from adversaries.text.spans import word_spans
from qlb import Message, hide_cue_spans
from qlb.messages import Span
from qlb.metrics import size_name
from qlb.survival import CueState, cue_state, group_state
from spia_eval.documents import Document
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    EvaluatorContext,
    sliced,
)
from spia_eval.evaluators.cues.findings import CueFinding, CueFindings, GroupFinding, LostCue
from spia_eval.evaluators.cues.guesses import count_guesses, forfeit_guesses, hidden_values
from spia_eval.evaluators.cues.leaks import LEAKS
from spia_eval.evaluators.cues.metrics import BY_GUESSES, GROUP_SLICES, METRICS, caveats
from spia_eval.evaluators.inference.unreadable import WITHOUT_MODEL, count_unreadable

States = Mapping[Span, CueState]


class CueEvaluator(Evaluator):
    """With guessers it also measures what can be inferred; a judge settles doubtful guesses."""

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

    def __init__(
        self,
        guessers: Sequence[Guesser] = (),
        judge: Judge | None = None,
        languages: Collection[str] | None = None,
    ) -> None:
        self._guessers, self._judge, self._languages = guessers, judge, languages

    def signature(self) -> Mapping[str, str]:
        signatures = [guesser.signature() for guesser in self._guessers]
        keys = dict.fromkeys(key for signature in signatures for key in signature)
        joined = {key: " + ".join(each[key] for each in signatures if key in each) for key in keys}
        return {**joined, **(self._judge.signature() if self._judge and signatures else {})}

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
        counts |= count_unreadable(case, exposure if output else None)
        findings = _findings(message, states, reworded)
        evaluation = Evaluation(counts, findings, reusable=WITHOUT_MODEL not in counts)
        if not self._guessers:
            return evaluation
        if why := unread_language(message.text, output, self._languages):
            return replace(evaluation, unchecked=why, checked_counts=tuple(counts))
        intact = {group["attribute"] for group in findings["groups"] if group["state"] == "intact"}
        try:
            guessed, findings["attributes"] = count_guesses(
                message, output, self._guessers, self._judge, intact
            )
        except DocumentError as error:
            return replace(evaluation, failure=str(error))
        without_profile = bool(counts["hide_groups"]) and not hidden_values(message)
        return replace(
            evaluation, counts=counts | guessed | {"without_profile": int(without_profile)}
        )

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
        return counts | forfeit_guesses(message, len(self._guessers)) if self._guessers else counts

    def planned_calls(
        self, context: EvaluatorContext, document: Document, methods: int
    ) -> PlannedCalls:
        asked = self._guessers if hidden_values(_message(document)) else ()
        return [call for each in asked for call in each.planned_calls(document.text)] * (
            methods + 1
        )

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        return caveats(totals)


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


def _count_survivors(message: Message, states: States) -> Counts:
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
        slices = zip(GROUP_SLICES, (group.attribute, size_name(group), group.distance), strict=True)
        known = [(dimension, value) for dimension, value in slices if value]
        for count in ["hide_groups"] + ([] if state == "weakened" else [f"hide_groups_{state}"]):
            for name in (count, *(sliced(count, *where) for where in known)):
                counts[name] = counts.get(name, 0) + 1
    return counts


def _findings(message: Message, states: States, reworded: Mapping[Span, Span]) -> CueFindings:
    def cue_finding(cue: Span) -> CueFinding:
        start, end = cue
        finding = CueFinding(start=start, end=end, text=message.text[start:end], state=states[cue])
        if cue in reworded:
            finding["left"] = [list(reworded[cue])]
        return finding

    return CueFindings(
        groups=[
            GroupFinding(
                attribute=group.attribute,
                state=state,
                cues=list(map(cue_finding, sorted(group.cues))),
            )
            for group in message.groups_of("HIDE")
            if (state := group_state([states[cue] for cue in group.cues])) != "broken"
        ],
        lost_keep=[
            LostCue(attribute=group.attribute, text=message.text[start:end])
            for group in message.groups_of("KEEP")
            for start, end in sorted(group.cues)
            if states[start, end] != "whole"
        ],
    )
