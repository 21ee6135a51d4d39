"""`spia-eval qlb detect`: runs a detector, writes its submission file and scores it."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from adversaries.llm.detector import PROMPT_BY_SHOTS, question_about
from adversaries.models.client import Model, PlannedCall
from adversaries.models.exchange import UnreadableReply
from adversaries.support.cache import source_digest
from adversaries.support.errors import InputError, unknown_name
from adversaries.support.private_files import replacing
from qlb import Message, Parameters, Prediction, parse_predictions
from qlb.predictions import solution_row
from spia_eval.anonymizers.base import Anonymizer, OneByOne, Traits
from spia_eval.anonymizers.presidio import PresidioAnonymizer
from spia_eval.anonymizers.presidio_config import read_config
from spia_eval.anonymizers.registry import Method
from spia_eval.datasets.qlb_corpus import Corpus
from spia_eval.documents import Dataset, Document, Output
from spia_eval.evaluators.base import EvaluatorContext
from spia_eval.execution.scheduler import Scheduler
from spia_eval.runs.detection.results import Detection, Scorer, Shift, as_json
from spia_eval.runs.dry_run import estimate_calls
from spia_eval.runs.plan import Plan
from spia_eval.runs.runner import run_plan
from spia_eval.runs.signature import versioned
from spia_eval.settings import Settings
from spia_eval.store.folder import new_run
from spia_eval.store.schema import Result, RoleUsage

RESULT_FILE = "result.json"
_PRESIDIO = "presidio"
_PARSING_CODE = ("adversaries.llm.detector", "adversaries.models.questions")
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

    def __init__(self, config_path: str) -> None:
        config = read_config(config_path) if config_path else None
        if config and config.analyzer_url:
            raise InputError(f"{config.source}: analyzer_url works only with --method.")
        self._presidio = PresidioAnonymizer(config)
        parts = self._presidio.traits.signature.items()
        signature = {name.replace("method", "detector"): value for name, value in parts}
        self.traits = Traits(signature, "workers", "always")

    def anonymize(self, documents: Sequence[Document]) -> list[Output]:
        return [Output(json.dumps(spans)) for _, spans in self._presidio.process(documents)]

    def read(self, message: Message, found: Any) -> Detection:
        spans = [((start, end), _ATTRIBUTE_OF_LABEL.get(label)) for start, end, label in found]
        predictions = [
            Prediction(attribute, tuple(sorted(group)))
            for attribute in message.policy.hide
            if (group := {span for span, revealed in spans if revealed == attribute})
        ]
        return Detection(message, predictions, raw_spans=[span for span, _ in spans])


@dataclass(frozen=True)
class DetectorRun:
    scored: Result | Shift
    files: list[Path]
    # Message id -> why it has no answer. It is in no figure, and has no row in its arm's file.
    failures: dict[str, str]
    usage: dict[str, RoleUsage]

    def as_json(self) -> dict[str, Any]:
        result = self.scored.change if isinstance(self.scored, Shift) else self.scored
        return as_json(self.scored) | {
            "settings": result.settings,
            "format": "qlb.solution.v1",
            "files": [file.name for file in self.files],
            "failed": len(self.failures),
            "failures": self.failures,
            "usage": {role: usage.model_dump() for role, usage in self.usage.items()},
        }


def detector_named(name: str, shots: int, settings: Settings) -> Detector:
    kind, _, config = name.partition(":")
    if shots not in (0, 3):
        raise InputError(f"--shots must be 0 or 3, not {shots}.")
    if kind.lower() == _PRESIDIO:
        if shots:
            raise InputError("--shots gives worked examples to a model. Presidio takes none.")
        return PresidioDetector(config)
    try:
        model = settings.models.model("detector", name, settings.api_base)
    except InputError:
        misspelt = unknown_name("detector", name, (_PRESIDIO, "a litellm model name"))
        if f"Did you mean {_PRESIDIO}" in str(misspelt) and "/" not in name:
            raise misspelt from None
        raise
    return ModelDetector(model, shots)


def estimate_detection(detector: Detector, corpus: Corpus) -> dict[str, RoleUsage]:
    """Assumes an empty cache."""
    messages = [message for arm in corpus.arms.values() for message in arm]
    return estimate_calls(call for message in messages for call in detector.calls_for(message))


def run_detector(
    detector: Detector, corpus: Corpus, parameters: Parameters, settings: Settings, out: Path | None
) -> DetectorRun:
    """Each answer is stored as it arrives, so the same call carries on after an interruption."""
    folder, names = _file_names(out, list(corpus.arms))
    if folder and Path(corpus.given).resolve() in [(folder / name).resolve() for name in names]:
        raise InputError(f"--out {out} would write over the dataset. Name another place.")
    scorer = Scorer(
        corpus, parameters, settings.seed, versioned(detector.traits.signature, detector.version)
    )
    failures: dict[str, str] = {}
    with (
        closing(settings),
        new_run(folder, names) as (folder, drafts),
        closing(Scheduler(settings)) as scheduler,
    ):
        arms = [
            _detect(detector, arm, settings, scheduler, failures) for arm in corpus.arms.values()
        ]
        for name, detections in zip(names, arms, strict=False):
            with replacing(drafts[name]) as file:
                for message, predictions, _, _ in detections:
                    file.write(json.dumps(solution_row(message.id, predictions)) + "\n")
        usage = settings.models.usage() if settings.uses_models else {}
        run = DetectorRun(
            scorer.score(*arms) if len(arms) == 1 else scorer.shift(*arms),
            [folder / name for name in names],
            failures,
            {role: RoleUsage(**used) for role, used in usage.items()},
        )
        with replacing(drafts[names[-1]]) as file:
            file.write(json.dumps(run.as_json(), indent=2) + "\n")
    return run


def _file_names(out: Path | None, policy_keys: Sequence[str]) -> tuple[Path | None, list[str]]:
    """The folder, and the name of each arm's file followed by the result's."""
    arms = [key.removeprefix("policy_") for key in policy_keys] if len(policy_keys) > 1 else []
    if out is not None and out.suffix == ".jsonl":
        solutions = [f"{out.stem}.{arm}.jsonl" for arm in arms] or [out.name]
        return out.parent, [*solutions, f"{out.stem}.{RESULT_FILE}"]
    return out, [*(f"{name}.jsonl" for name in arms or ["predictions"]), RESULT_FILE]


def _detect(
    detector: Detector,
    messages: list[Message],
    settings: Settings,
    scheduler: Scheduler,
    failures: dict[str, str],
) -> list[Detection]:
    # A detector is never handed the gold.
    blind = [message._replace(groups=(), distractors=(), context=None) for message in messages]
    documents = [Document(message.id, message.text, message=message) for message in blind]
    dataset = Dataset("messages", len(documents), "", frozenset(), documents.__iter__)
    plan = Plan(EvaluatorContext(settings), [dataset], [Method("the detector", detector)])
    detections = []
    for message, record in zip(messages, run_plan(plan, scheduler), strict=True):
        if record.output is None:
            failures[message.id] = record.errors["anonymizer"]
        else:
            detections.append(detector.read(message, json.loads(record.output)))
    return detections
