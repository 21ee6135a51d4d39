"""A question, and the form of request in which one server accepts it."""

import json
import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel

from adversaries.models.replies import schema_of
from adversaries.models.tokens import Message, text_of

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
class Question:
    messages: Sequence[Message]
    reply_type: type[BaseModel]
    temperature: float
    # Given when sampling is the method: the temperature is then required, and top-p is 1.
    seed: int | None
    # The length of a usual reply.
    output_tokens: int
    # How many items the reply's list must have, where that is known.
    items: int | None = None
    # Or how many it may have, where a weak model would go on without end.
    most_items: int | None = None

    def schema(self) -> dict[str, Any]:
        # A copy each time, since litellm rewrites a schema in place for some providers.
        schema = deepcopy(schema_of(self.reply_type))
        if self.items is not None:
            bounds = {"minItems": self.items, "maxItems": self.items}
        elif self.most_items is not None:
            bounds = {"maxItems": self.most_items}
        else:
            return schema
        (listed,) = schema["properties"].values()
        listed |= bounds
        return schema

    @cached_property
    def text(self) -> str:
        """All that the model reads."""
        return text_of(self.messages) + json.dumps(self.schema())


@dataclass(frozen=True)
class Dialect:
    """What a server has turned out to refuse."""

    format: JsonFormat
    refused: frozenset[str]

    def request(
        self, question: Question, *, complaint: str | None, max_tokens: int, draw: int
    ) -> dict[str, Any]:
        """`complaint` is what was wrong with the last reply; `draw` seeds the server's sampler."""
        limit = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        request: dict[str, Any] = {
            "messages": self._messages(question, complaint),
            "temperature": question.temperature,
            limit: max_tokens,
        }
        if "heat" in self.refused:
            request["temperature"] = min(question.temperature, 1.0)
        if question.seed is not None:
            request |= {"top_p": 1.0, "seed": draw}
        if self.format is JsonFormat.JSON_MODE:
            request["response_format"] = {"type": "json_object"}
        elif self.format < JsonFormat.JSON_MODE:
            schema = question.schema()
            if self.format is JsonFormat.SCHEMA_WITHOUT_BOUNDS:
                schema = _without_bounds(schema)
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            }
        return {name: value for name, value in request.items() if name not in self.refused}

    def after_refusal(self, error: str, question: Question) -> Self | None:
        """The next form to try, or None if there is none left."""
        error = error.lower()
        plainer = [each for each in JsonFormat if each > self.format]
        if (
            self.format is JsonFormat.SCHEMA
            and _without_bounds(question.schema()) == question.schema()
        ):
            plainer.remove(JsonFormat.SCHEMA_WITHOUT_BOUNDS)
        other_format = replace(self, format=plainer[0]) if plainer else None
        # First, since such an error may repeat the whole request, temperature and all.
        if other_format and "response_format" in error:
            return other_format
        samples = question.seed is not None
        blamed = {
            "top_p": samples and "top_p" in error,
            "seed": samples and re.search(r"\bseed\b", error),
            "heat": question.temperature > 1
            and "temperature" in error
            and _AT_MOST_ONE.search(error),
            "temperature": "temperature" in error,
            "max_tokens": "max_completion_tokens" in error,
            "system": re.search(r"system (?:role|message)|roles must alternate", error),
        }
        for feature, named in blamed.items():
            if named and feature not in self.refused:
                return replace(self, refused=self.refused | {feature})
        # Servers word a refused format in too many ways to list, so it is the last resort.
        return other_format

    def notes(self, question: Question) -> list[str]:
        """How the question was put otherwise than asked."""
        notes = []
        if "temperature" in self.refused:
            notes.append("refused a temperature, so it ran at its own default")
        elif "heat" in self.refused and question.temperature > 1:
            notes.append(
                f"allows no temperature above 1, so it ran at 1, not {question.temperature}"
            )
        if self.format >= JsonFormat.JSON_MODE:
            way = "JSON mode" if self.format is JsonFormat.JSON_MODE else "the prompt alone"
            notes.append(f"refused a JSON schema, so its replies were shaped by {way}")
        return notes

    def _messages(self, question: Question, complaint: str | None) -> list[dict[str, str]]:
        messages = [dict(message) for message in question.messages]
        if self.format >= JsonFormat.JSON_MODE:
            schema = json.dumps(question.schema())
            messages[0]["content"] += f"\n\nYour reply must fit this JSON Schema: {schema}"
        if complaint:
            messages[-1]["content"] += (
                f"\n\nYour last reply could not be used: {complaint}. Answer again, in full."
            )
        if "system" in self.refused and len(messages) > 1 and messages[0]["role"] == "system":
            messages[:2] = [{"role": "user", "content": text_of(messages[:2])}]
        return messages


def _without_bounds(node: Any) -> Any:
    if isinstance(node, list):
        return [_without_bounds(part) for part in node]
    if not isinstance(node, dict):
        return node
    # A property that happens to bear such a name holds a schema, not a number.
    return {
        key: _without_bounds(part)
        for key, part in node.items()
        if key not in _BOUNDS or isinstance(part, dict)
    }
