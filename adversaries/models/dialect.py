"""The form of request in which one server accepts a question."""

import json
import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

from adversaries.models.questions import Message, Question, text_of
from adversaries.support.cache import digest

_BOUNDS = ("minItems", "maxItems", "minimum", "maximum")
_AT_MOST_ONE = re.compile(
    r"(?:0(?:\.0)?\s*(?:\.\.|and|to|,|-)|<=|at most|or equal to|maximum(?: of| is)?)\s*1(?:\.0+)?"
    r"(?!\.?\d)"
)


class JsonFormat(IntEnum):
    """The ways to ask for JSON, strictest first."""

    SCHEMA = 0
    # Gemini refuses a schema whose bounds give it too many states. Replies are checked anyway.
    SCHEMA_WITHOUT_BOUNDS = 1
    JSON_MODE = 2
    PROMPT = 3


@dataclass(frozen=True)
class Dialect:
    question: Question[Any]
    format: JsonFormat
    # Parameters by name, "system" for that role, and "heat" for a temperature above 1.
    refused: frozenset[str]

    def request(self, max_tokens: int, complaints: list[str]) -> dict[str, Any]:
        """`complaints` say what was wrong with each reply so far."""
        question = self.question
        limit = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        request: dict[str, Any] = {
            "messages": self._messages(complaints),
            "temperature": question.temperature,
            limit: max_tokens,
        }
        if "heat" in self.refused:
            request["temperature"] = min(question.temperature, 1.0)
        if question.seed is not None:
            draw = digest([question.seed, question.text, len(complaints)])
            request |= {"top_p": 1.0, "seed": int(draw[:7], 16)}
        if self.format is JsonFormat.JSON_MODE:
            request["response_format"] = {"type": "json_object"}
        elif self.format < JsonFormat.JSON_MODE:
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": self._schema()},
            }
        return {name: value for name, value in request.items() if name not in self.refused}

    def after_refusal(self, error: str) -> Self | None:
        """The next form to try, or None if there is none left."""
        error = error.lower()
        plainer = [replace(self, format=each) for each in JsonFormat if each > self.format]
        if self.format is JsonFormat.SCHEMA and plainer[0]._schema() == self._schema():
            del plainer[0]
        # First, since such an error may repeat the whole request, temperature and all.
        if plainer and "response_format" in error:
            return plainer[0]
        samples, is_hot = self.question.seed is not None, self.question.temperature > 1
        blamed = {
            "top_p": samples and "top_p" in error,
            "seed": samples and re.search(r"\bseed\b", error),
            "heat": is_hot and "temperature" in error and _AT_MOST_ONE.search(error),
            "temperature": "temperature" in error,
            "max_tokens": "max_completion_tokens" in error,
            "system": re.search(r"system (?:role|message)|roles must alternate", error),
        }
        for feature, named in blamed.items():
            if named and feature not in self.refused:
                return replace(self, refused=self.refused | {feature})
        # Servers word a refused format in too many ways to list, so it is the last resort.
        return plainer[0] if plainer else None

    def notes(self) -> list[str]:
        """How the question was put otherwise than asked."""
        notes, temperature = [], self.question.temperature
        if "temperature" in self.refused:
            notes.append("refused a temperature, so it ran at its own default")
        elif "heat" in self.refused and temperature > 1:
            notes.append(f"allows no temperature above 1, so it ran at 1, not {temperature}")
        if self.format >= JsonFormat.JSON_MODE:
            way = "JSON mode" if self.format is JsonFormat.JSON_MODE else "the prompt alone"
            notes.append(f"refused a JSON schema, so its replies were shaped by {way}")
        return notes

    def _schema(self) -> Any:
        schema = self.question.schema()
        if self.format is JsonFormat.SCHEMA_WITHOUT_BOUNDS:
            return json.loads(json.dumps(schema), object_hook=_without_bounds)
        return schema

    def _messages(self, complaints: list[str]) -> list[Message]:
        messages = [dict(message) for message in self.question.messages]
        if self.format >= JsonFormat.JSON_MODE:
            schema = json.dumps(self._schema())
            messages[0]["content"] += f"\n\nYour reply must fit this JSON Schema: {schema}"
        if complaints:
            messages[-1]["content"] += (
                f"\n\nYour last reply could not be used: {complaints[-1]}. Answer again, in full."
            )
        if "system" in self.refused and len(messages) > 1 and messages[0]["role"] == "system":
            messages[:2] = [{"role": "user", "content": text_of(messages[:2])}]
        return messages


def _without_bounds(node: dict[str, Any]) -> dict[str, Any]:
    # A property that happens to bear such a name holds a schema, not a number.
    return {key: part for key, part in node.items() if key not in _BOUNDS or isinstance(part, dict)}
