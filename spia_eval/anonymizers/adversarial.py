"""Adversarial anonymization: rounds of inferring attributes, then rewriting against the reasons."""

from pydantic import BaseModel

from adversaries.attributes import SPIA
from adversaries.llm.profiler import likely_people
from adversaries.llm.rewriter import Rewriter
from adversaries.llm.shapes import AttributePrompt, Guess, Text, numbered
from adversaries.models.client import PlannedCall
from spia_eval.anonymizers.model_anonymizer import ModelAnonymizer
from spia_eval.settings import Settings

_ROUNDS = 3
_TEMPERATURE = 0.1
_SCOPES = {"target": "clues_of_target", "all": "clues_of_everyone"}
_TOKENS_A_PERSON = 400
# One for each tag, and some more numbers. A small model lists clues until its token limit.
_MOST_CLUES_A_PERSON = 20


class _Reasoned(BaseModel):
    person: Text = ""
    reasoning: Text = ""


# In this order of bases the reasoning comes first, so the model writes it before the value.
class _Clue(Guess, _Reasoned):
    pass


class _Clues(BaseModel):
    guesses: list[_Clue]


class Adversarial(ModelAnonymizer):
    def __init__(self, model_name: str, settings: Settings) -> None:
        self._model = settings.model("anonymizer", model_name)
        self._subjects = settings.adversarial_subjects
        self._infer = AttributePrompt(
            "infer_clues", _SCOPES[self._subjects], "guesses", attributes=SPIA.values()
        )
        self._rewriter = Rewriter(self._model, "remove_clues", temperature=_TEMPERATURE)
        prompts = [self._infer, self._rewriter.prompt]
        super().__init__("adversarial", self._model, prompts, subjects=self._subjects)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        tokens = _TOKENS_A_PERSON * self._people(text)
        infer = self._model.plan(self._infer.render(document=text), _Clues, output_tokens=tokens)
        return [infer, self._rewriter.plan(text, more_input_tokens=tokens)] * _ROUNDS

    def _rewrite(self, text: str) -> str:
        for _ in range(_ROUNDS):
            reply = self._model.ask(
                self._infer.render(document=text),
                _Clues,
                temperature=_TEMPERATURE,
                output_tokens=_TOKENS_A_PERSON * self._people(text),
                most_items=_MOST_CLUES_A_PERSON * self._people(text),
            )
            clues = [clue.model_dump() for clue in reply.guesses if clue.says_something]
            if not clues:
                break
            text = self._rewriter.rewrite(text, inferences=numbered(clues))
        return text

    def _people(self, text: str) -> int:
        return likely_people(text) if self._subjects == "all" else 1
