"""Has a model rewrite a document, and accepts only a whole one."""

from collections.abc import Callable

from pydantic import BaseModel, field_validator

from adversaries.llm.prompts import Prompt, without_delimiters
from adversaries.llm.rewrite_checks import check_rewrite
from adversaries.models.client import Model, PlannedCall
from adversaries.models.tokens import likely_tokens


class _Rewrite(BaseModel):
    text: str

    @field_validator("text")
    @classmethod
    def _bare(cls, text: str) -> str:
        return without_delimiters(text)


class Rewriter:
    """`instructions` names a prompt file. `seed` is as for `Model.ask`."""

    def __init__(
        self,
        model: Model,
        instructions: str,
        *,
        temperature: float,
        seed: int | None = None,
        check: Callable[[str, str], None] = check_rewrite,
    ) -> None:
        self.model = model
        self.prompt = Prompt(instructions, "rewrite_reply")
        self._temperature = temperature
        self._seed = seed
        self._check = check

    def rewrite(self, text: str, **more_data: str) -> str:
        return self.model.ask(
            self.prompt.render(document=text, **more_data),
            _Rewrite,
            temperature=self._temperature,
            seed=self._seed,
            check=lambda reply: self._check(text, reply.text),
            output_tokens=_reply_tokens(text),
        ).text

    def plan(self, text: str, more_input_tokens: int = 0) -> PlannedCall:
        return self.model.plan(
            self.prompt.render(document=text),
            _Rewrite,
            more_input_tokens=more_input_tokens,
            output_tokens=_reply_tokens(text),
        )


def _reply_tokens(text: str) -> int:
    return likely_tokens(text) + 10
