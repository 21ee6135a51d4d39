"""SPIA's three anonymizers, which have a language model rewrite the document."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel

from adversaries.attributes import SPIA
from adversaries.llm.profiler import likely_people
from adversaries.llm.prompts import Prompt, without_delimiters
from adversaries.llm.rewrite_checks import check_redaction, check_rewrite
from adversaries.llm.shapes import Guess, Text, numbered
from adversaries.models.client import PlannedCall
from adversaries.models.questions import Question, likely_tokens
from adversaries.support.cache import digest, source_digest
from spia_eval.anonymizers.base import OneByOne, Traits
from spia_eval.documents import Document, Output
from spia_eval.settings import Settings

_ROUNDS = 3
_SCOPES = {"target": "clues_of_target", "all": "clues_of_everyone"}
_TOKENS_A_PERSON = 400
# One for each tag, and some more numbers. A small model lists clues until its token limit.
_MOST_CLUES_A_PERSON = 20


class _Rewrite(BaseModel):
    text: Annotated[str, AfterValidator(without_delimiters)]


class _Reasoned(BaseModel):
    person: Text = ""
    reasoning: Text = ""


# In this order of bases the reasoning comes first, so the model writes it before the value.
class _Clue(Guess, _Reasoned):
    pass


class _Clues(BaseModel):
    guesses: list[_Clue]


class _Rewriter(OneByOne):
    method: str
    prompt: Prompt
    temperature: float
    seed: int | None = None
    # Only a whole document is accepted.
    check_reply = staticmethod(check_rewrite)

    def __init__(self, name: str, settings: Settings, *prompts: Prompt, **options: str) -> None:
        self._model, self._settings = settings.model("anonymizer", name), settings
        signature = {
            "method": f"{self.method}:{self._model.signature()}",
            "method_prompts": digest([prompt.digest for prompt in (*prompts, self.prompt)])[:8],
            "method_code": source_digest(__name__, check_rewrite.__module__),
        }
        # The client stores each reply, with its notes, such as a lowered temperature.
        self.traits = Traits(signature | options, "threads", "never", samples=self.seed is not None)

    def output_for(self, document: Document) -> Output:
        return Output(self._rewrite(document.text) if document.text.strip() else document.text)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        return [self._model.plan(self._rewriting(text))]

    def _rewrite(self, text: str) -> str:
        return self._model.ask(self._rewriting(text)).text

    def _rewriting(self, text: str, **more_data: str) -> Question[_Rewrite]:
        return Question(
            self.prompt.render(document=text, **more_data),
            _Rewrite,
            likely_tokens(text) + 10,
            self.temperature,
            self.seed,
            check=lambda reply: self.check_reply(text, reply.text),
        )


class DeidGpt(_Rewriter):
    """One prompt has a model put `[redacted]` in place of each identifying detail."""

    method = "deid-gpt"
    prompt = Prompt("redact", "rewrite_reply")
    temperature = 0.05
    check_reply = staticmethod(check_redaction)


class DpPrompt(_Rewriter):
    """A paraphrase at a high temperature. Over an API it carries no formal guarantee."""

    method = "dp-prompt"
    prompt = Prompt("paraphrase", "rewrite_reply")
    temperature = 1.5

    def __init__(self, name: str, settings: Settings, seed: int | None = None) -> None:
        self.seed = settings.seed if seed is None else seed
        super().__init__(name, settings, method_seed=str(self.seed))

    def with_seed(self, seed: int) -> "DpPrompt":
        return DpPrompt(self._model.name, self._settings, seed)


class Adversarial(_Rewriter):
    """Rounds of inferring attributes, then rewriting against the reasons."""

    method = "adversarial"
    prompt = Prompt("remove_clues", "rewrite_reply")
    temperature = 0.1

    def __init__(self, name: str, settings: Settings) -> None:
        subjects = settings.adversarial_subjects
        self._infer = Prompt("infer_clues", _SCOPES[subjects], "guesses", attributes=SPIA.values())
        super().__init__(name, settings, self._infer, method_subjects=subjects)

    def planned_calls(self, text: str) -> list[PlannedCall]:
        infer = self._model.plan(self._inferring(text))
        return [infer, self._model.plan(self._rewriting(text), infer.output_tokens)] * _ROUNDS

    def _rewrite(self, text: str) -> str:
        for _ in range(_ROUNDS):
            guesses = self._model.ask(self._inferring(text)).guesses
            clues = [clue.model_dump() for clue in guesses if clue.says_something]
            if not clues:
                break
            text = self._model.ask(self._rewriting(text, inferences=numbered(clues))).text
        return text

    def _inferring(self, text: str) -> Question[_Clues]:
        people = likely_people(text) if self._settings.adversarial_subjects == "all" else 1
        tokens, most_clues = people * _TOKENS_A_PERSON, people * _MOST_CLUES_A_PERSON
        messages = self._infer.render(document=text)
        return Question(messages, _Clues, tokens, self.temperature, most_items=most_clues)
