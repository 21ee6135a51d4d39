"""Checks one anonymized message against its gold cues."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from adversaries.base import Guesser, PlannedCalls
from adversaries.profile import Judge
from adversaries.support.errors import DocumentError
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
from spia_eval.evaluators.cues.findings import CueFindings, GroupFinding
from spia_eval.evaluators.cues.guesses import count_guesses, forfeit_guesses, hidden_values
from spia_eval.evaluators.cues.metrics import GROUP_SLICES, METRICS, caveats
from spia_eval.evaluators.cues.rewrites import is_rewrite
from spia_eval.evaluators.exposure import Exposure

States = Mapping[Span, CueState]


class CueEvaluator(Evaluator):
    """With guessers it also measures what can be inferred; a judge settles doubtful guesses."""

    name = "cues"
    version = "2"
    metrics = METRICS
    question = "Were the cues to hidden attributes removed?"
    about = "Which of QuasiLeak-Bench's groups of cues survive"
    modes = ("run",)
    labels = "cues"
    guesses = True

    @classmethod
    def build(cls, context: EvaluatorContext) -> Evaluator:
        return cls(context.guessers, context.judge)

    def __init__(self, guessers: Sequence[Guesser] = (), judge: Judge | None = None) -> None:
        self._guessers = guessers
        self._judge = judge

    def signature(self) -> Mapping[str, str]:
        signatures = [guesser.signature() for guesser in self._guessers]
        keys = dict.fromkeys(key for signature in signatures for key in signature)
        joined = {key: " + ".join(each[key] for each in signatures if key in each) for key in keys}
        return {**joined, **(self._judge.signature() if self._judge and signatures else {})}

    def evaluate(self, case: Case) -> Evaluation:
        message, output = _message(case.document), case.output.text
        labelled, hidden = _labelled(message), hide_cue_spans(message)
        # As with a name, a HIDE cue that is only misspelt or run together is still exposed.
        exposure = Exposure.of(message.text, case.output, stretches=labelled, direct=hidden)
        states = {span: cue_state(*exposure.count(*span)) for span in labelled}
        counts = _count_survivors(message, states)
        lost = [span for span in hidden if states[span] != "whole"]
        counts["rewritten"] = case.rewritten or is_rewrite(message.text, output, exposure, lost)
        findings: CueFindings = {"groups": _leaking_groups(message, states)}
        failure = None
        if self._guessers:
            try:
                guessed, attributes = count_guesses(message, output, self._guessers, self._judge)
            except DocumentError as error:
                failure = str(error)
            else:
                findings["attributes"] = attributes
                # A message without a profile has hidden attributes that nobody could check.
                checked = bool(hidden_values(message)) or not counts["hide_groups"]
                counts |= guessed | {"rewritten_and_guessed": counts["rewritten"] and checked}
        return Evaluation({name: float(n) for name, n in counts.items()}, findings, failure)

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


def _leaking_groups(message: Message, states: States) -> list[GroupFinding]:
    return [
        {
            "attribute": group.attribute,
            "state": state,
            "cues": [
                {"start": s, "end": e, "text": message.text[s:e], "state": states[s, e]}
                for s, e in sorted(group.cues)
            ],
        }
        for group in message.groups_of("HIDE")
        if (state := group_state([states[cue] for cue in group.cues])) != "broken"
    ]
