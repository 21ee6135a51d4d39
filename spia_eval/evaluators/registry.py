"""The evaluators that a run or an audit can use. A new one is one entry here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from adversaries.profile import Judge
from spia_eval.documents import Dataset, Document, LabelKind, ProtocolName
from spia_eval.evaluators.base import Case, Evaluator
from spia_eval.evaluators.cues import CueEvaluator
from spia_eval.evaluators.inference.evaluator import InferenceEvaluator
from spia_eval.evaluators.inference.stand_in import StandInInferenceEvaluator
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.evaluators.spans import SpanEvaluator
from spia_eval.evaluators.utility.evaluator import UtilityEvaluator

if TYPE_CHECKING:
    from adversaries.llm.attribute_guesser import AttributeGuesser


@dataclass(frozen=True)
class EvaluatorContext:
    """What evaluators are built from."""

    protocol: ProtocolName
    judge: Judge | None
    guesser: AttributeGuesser | None
    # The adversary is the offline one.
    offline: bool


@dataclass(frozen=True)
class Registration:
    build: Callable[[EvaluatorContext], Evaluator[Case]]
    about: str
    labels: LabelKind | None = None
    # Its cases carry the adversary's readings.
    reads: bool = False
    # The model that it calls, if the run has one.
    model: Literal["judge", "guesser"] | None = None

    def calls_model(self, context: EvaluatorContext) -> bool:
        return self.model is not None and getattr(context, self.model) is not None

    def applies_to(self, labelled: Document | Dataset) -> bool:
        return self.labels is None or self.labels in labelled.labels


_UTILITY = Registration(
    lambda context: UtilityEvaluator(context.protocol, context.judge),
    "How much of the text is left to use",
    model="judge",
)

FOR_RUNS = {
    "spans": Registration(
        lambda context: SpanEvaluator(context.protocol),
        "How much of the marked identifiers is masked",
        labels="entities",
    ),
    "inference": Registration(
        lambda context: InferenceEvaluator(
            context.protocol, context.judge, offline=context.offline
        ),
        "What an adversary can still infer about every person",
        labels="subjects",
        reads=True,
        model="judge",
    ),
    "utility": _UTILITY,
    "cues": Registration(
        lambda context: CueEvaluator(context.guesser, context.judge),
        "Which of QuasiLeak-Bench's groups of cues survive",
        labels="cues",
        model="guesser",
    ),
}

FOR_AUDITS = {
    "inference": Registration(
        lambda context: StandInInferenceEvaluator(
            context.protocol, context.judge, offline=context.offline
        ),
        "How much of what an adversary infers from the original it still infers",
        reads=True,
        model="judge",
    ),
    "utility": _UTILITY,
    "scan": Registration(
        lambda _: ScanEvaluator(), "Identifiers that patterns and checksums find in the output"
    ),
}
