"""A model as a QuasiLeak-Bench detector."""

from pydantic import BaseModel

from adversaries.llm.prompts import Prompt
from adversaries.models.client import Model, PlannedCall
from qlb import Message

_TEMPERATURE = 0.0
_USUAL_REPLY_TOKENS = 300
# Two for each attribute. A small model lists groups until its token limit.
_MOST_GROUPS = 16


class _Group(BaseModel):
    attribute: str
    spans: list[str]
    rationale: str | None = None


class _Answer(BaseModel):
    evidence: list[_Group]


class LlmDetector:
    """It sees the text, the profile and the policy: never the context or the gold groups."""

    def __init__(self, model: Model, *, examples: bool) -> None:
        self._model = model
        self._examples = examples
        self._prompt = Prompt("qlb_detector", *["qlb_detector_examples"] * examples)

    def signature(self) -> dict[str, str]:
        return {
            "detector": self._model.signature(),
            "prompt": self._prompt.digest,
            "shots": "3" if self._examples else "0",
            "decoding": f"temperature={_TEMPERATURE:g}",
        }

    def question(self, message: Message) -> list[dict[str, str]]:
        lists = message.policy.as_lists().items()
        return self._prompt.render(
            policy="; ".join(f"{kind} {', '.join(names) or 'nothing'}" for kind, names in lists),
            profile="; ".join(map(" ".join, message.profile)) or "not given",
            message=message.text,
        )

    def detect(self, message: Message) -> list[dict[str, object]]:
        """Items with quotations. Raises UnreadableReply, or DocumentError if the call failed."""
        answer = self._model.ask(
            self.question(message),
            _Answer,
            temperature=_TEMPERATURE,
            output_tokens=_USUAL_REPLY_TOKENS,
            most_items=_MOST_GROUPS,
        )
        return [
            {"attribute": group.attribute.strip().lower(), "spans": group.spans}
            for group in answer.evidence
        ]

    def planned_call(self, message: Message) -> PlannedCall:
        return self._model.plan(self.question(message), _Answer, output_tokens=_USUAL_REPLY_TOKENS)
