"""The detectors that `spia-eval qlb detect` runs: a model, or Presidio adapted to the task."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from adversaries.llm.detector import LlmDetector
from adversaries.models.client import PlannedCall, UnreadableReply
from adversaries.support.cache import source_digest
from qlb import Message, Prediction, parse_predictions
from spia_eval.anonymizers.base import Execution
from spia_eval.anonymizers.presidio import PresidioAnonymizer
from spia_eval.evaluators.detection import Detection

# What a detector found in one message, as JSON, so that it can be stored.
Found = dict[str, Any]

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


class Detector(Protocol):
    execution: Execution
    signature: Mapping[str, str]

    def sees(self, message: Message) -> object:
        """All of the message that its answer depends on, as JSON."""

    def find(self, messages: list[Message]) -> Iterable[Found]:
        """Raises DocumentError if it could not get an answer."""

    def read(self, message: Message, found: Found) -> Detection: ...

    def planned_calls(self, message: Message) -> list[PlannedCall]: ...


class ModelDetector:
    execution: Execution = "threads"

    def __init__(self, model: LlmDetector) -> None:
        self._model = model
        parsing = source_digest("adversaries.llm.detector", "adversaries.models.replies")
        self.signature: Mapping[str, str] = model.signature() | {"parsing": parsing}

    def sees(self, message: Message) -> object:
        return self._model.question(message)

    def find(self, messages: list[Message]) -> Iterable[Found]:
        for message in messages:
            try:
                yield {"items": self._model.detect(message)}
            except UnreadableReply:
                # It is the model's answer, and is stored: a repeat must not be a second chance.
                yield {"items": None}

    def read(self, message: Message, found: Found) -> Detection:
        predictions = parse_predictions(found["items"] or [], message.text)
        return Detection(message, predictions, unreadable=found["items"] is None)

    def planned_calls(self, message: Message) -> list[PlannedCall]:
        return [self._model.planned_call(message)]


class PresidioDetector:
    """Presidio's labels are mapped to attributes, and each HIDE attribute's spans are one group."""

    execution: Execution = "workers"

    def __init__(self, config_path: str | None) -> None:
        self._presidio = PresidioAnonymizer(config_path)
        parts = self._presidio.traits.signature.items()
        self.signature: Mapping[str, str] = {
            name.replace("method", "detector"): value for name, value in parts
        }

    def sees(self, message: Message) -> object:
        return message.text

    def find(self, messages: list[Message]) -> Iterable[Found]:
        return [{"spans": spans} for spans in self._presidio.find([m.text for m in messages])]

    def read(self, message: Message, found: Found) -> Detection:
        spans = [
            ((start, end), _ATTRIBUTE_OF_LABEL.get(label)) for start, end, label in found["spans"]
        ]
        predictions = [
            Prediction(attribute, tuple(sorted(group)))
            for attribute in message.policy.hide
            if (group := {span for span, revealed in spans if revealed == attribute})
        ]
        return Detection(message, predictions, raw_spans=[span for span, _ in spans])

    def planned_calls(self, message: Message) -> list[PlannedCall]:
        return []
