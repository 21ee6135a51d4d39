"""A model that guesses QuasiLeak-Bench's eight attributes from a message alone."""

from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from adversaries.attributes import QUASILEAK
from adversaries.base import Guesser
from adversaries.llm.prompts import Prompt
from adversaries.models.client import Model, PlannedCall
from adversaries.models.questions import Question

_PROMPT = Prompt("qlb_guesser", attributes=QUASILEAK.values())
# Each attribute is required: one that was left out must not pass for one that is protected.
_FIELDS: dict[str, Any] = dict.fromkeys(QUASILEAK, (str | None, ...))
_LENIENT = ConfigDict(coerce_numbers_to_str=True)
_Guesses = create_model("_Guesses", __config__=_LENIENT, clues=(str | list[str], ""), **_FIELDS)


class AttributeGuesser(Guesser):
    """It is not told the policy, so it cannot know which attributes are being tested."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def signature(self) -> dict[str, str]:
        return {"adversary": self._model.signature(), "cues_prompt": _PROMPT.digest}

    def guess(self, text: str) -> dict[str, str]:
        return self._model.ask(_question(text)).model_dump(exclude={"clues"}, exclude_none=True)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        return [self._model.plan(_question(text))]


def _question(text: str) -> Question[BaseModel]:
    return Question(_PROMPT.render(message=text), _Guesses, output_tokens=300)
