"""A model that guesses QuasiLeak-Bench's eight attributes from a message alone."""

from pydantic import BaseModel, ConfigDict

from adversaries.llm.prompts import Prompt
from adversaries.models.client import Model, PlannedCall

_PROMPT = Prompt("qlb_guesser")
_USUAL_REPLY_TOKENS = 300


class _Guesses(BaseModel):
    # Each attribute is required: one that was left out must not pass for one that is protected.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    clues: str | list[str] = ""
    age: str | None
    gender: str | None
    nationality: str | None
    education: str | None
    occupation: str | None
    income: str | None
    relationship: str | None
    health: str | None


class AttributeGuesser:
    """It is not told the policy, so it cannot know which attributes are being tested."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def signature(self) -> dict[str, str]:
        return {"adversary": self._model.signature(), "cues_prompt": _PROMPT.digest}

    def guess(self, text: str) -> dict[str, str]:
        """Its best guess by attribute. Raises DocumentError; a failure is never "no guess"."""
        guesses = self._model.ask(
            _PROMPT.render(message=text), _Guesses, output_tokens=_USUAL_REPLY_TOKENS
        )
        return guesses.model_dump(exclude={"clues"}, exclude_none=True)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        question = _PROMPT.render(message=text)
        return [self._model.plan(question, _Guesses, output_tokens=_USUAL_REPLY_TOKENS)]
