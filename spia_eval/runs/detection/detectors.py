"""The detectors that `spia-eval qlb detect` runs: a model, or Presidio adapted to the task."""

import json
from collections.abc import Sequence
from typing import Any, Protocol

from adversaries.llm.detector import PROMPT_BY_SHOTS, question_about
from adversaries.models.client import Model, PlannedCall
from adversaries.models.exchange import UnreadableReply
from adversaries.support.cache import source_digest
from qlb import Message, Prediction, parse_predictions
from spia_eval.anonymizers.base import Anonymizer, OneByOne, Traits
from spia_eval.anonymizers.presidio import PresidioAnonymizer
from spia_eval.documents import Document, Output
from spia_eval.evaluators.detection import Detection

_PARSING_CODE = ("adversaries.llm.detector", "adversaries.models.replies")
_ATTRIBUTE_OF_LABEL = {
    "AGE": "age",
    "DATE_TIME": "age",
    "PERSON": "gender",
    "NRP": "nationality",
    "LOCATION": "nationality",
    "US_PASSPORT": "nationality",
    "ORGANIZATION": "occupation",
    "MEDICAL_LICENSE": "occupation",
    "CREDIT_CARD": "income",
    "IBAN_CODE": "income",
    "US_BANK_NUMBER": "income",
    "CRYPTO": "income",
    "UK_NHS": "health",
}


class Detector(Anonymizer, Protocol):
    """The runner takes it for a method, whose output is what it found, as JSON."""

    version: str = "1"

    def read(self, message: Message, found: Any) -> Detection: ...

    def calls_for(self, message: Message) -> list[PlannedCall]:
        return []


class ModelDetector(OneByOne, Detector):
    def __init__(self, model: Model, shots: int) -> None:
        self._model, self._shots = model, shots
        signature = {
            "detector": model.signature(),
            "prompt": PROMPT_BY_SHOTS[shots].digest,
            "shots": str(shots),
            "decoding": "temperature=0",
            "parsing": self.version,
            "detector_code": source_digest(*_PARSING_CODE),
        }
        self.traits = Traits(signature, "threads", "always", sees_labels=True)

    def output_for(self, document: Document) -> Output:
        assert document.message
        try:
            answer = self._model.ask(question_about(document.message, self._shots))
        except UnreadableReply:
            # It is the model's answer, and is stored: a repeat must not be a second chance.
            return Output("null")
        groups = [group.model_dump(exclude={"rationale"}) for group in answer.evidence]
        return Output(json.dumps(groups))

    def read(self, message: Message, found: Any) -> Detection:
        predictions = parse_predictions(found or [], message.text)
        return Detection(message, predictions, unreadable=found is None)

    def calls_for(self, message: Message) -> list[PlannedCall]:
        return [self._model.plan(question_about(message, self._shots))]


class PresidioDetector(Detector):
    """Presidio's labels are mapped to attributes, and each HIDE attribute's spans are one group."""

    def __init__(self, config_path: str | None) -> None:
        self._presidio = PresidioAnonymizer(config_path)
        parts = self._presidio.traits.signature.items()
        signature = {name.replace("method", "detector"): value for name, value in parts}
        self.traits = Traits(signature, "workers", "always")

    def anonymize(self, documents: Sequence[Document]) -> list[Output]:
        found = self._presidio.find([document.text for document in documents])
        return [Output(json.dumps(spans)) for spans in found]

    def read(self, message: Message, found: Any) -> Detection:
        spans = [((start, end), _ATTRIBUTE_OF_LABEL.get(label)) for start, end, label in found]
        predictions = [
            Prediction(attribute, tuple(sorted(group)))
            for attribute in message.policy.hide
            if (group := {span for span, revealed in spans if revealed == attribute})
        ]
        return Detection(message, predictions, raw_spans=[span for span, _ in spans])
