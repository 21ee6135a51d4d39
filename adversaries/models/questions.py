"""A question for a model, and its size in tokens.

Tokens are counted without a tokenizer: each model has its own, and most would have to be fetched.
"""

import json
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

import regex

from adversaries.models.replies import ReplyT, schema_of

Message = dict[str, str]

# Tokenizers split text about here before they merge anything.
_PIECE = regex.compile(r"[^\p{L}\p{N}\s]?[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{N}]+")
# Roles, turn markers and what a provider puts around a schema.
_MOST_FRAMING = 600


@dataclass(frozen=True)
class Question(Generic[ReplyT]):
    messages: list[Message]
    reply_type: type[ReplyT]
    # The length of a usual reply. The limit is set well above it.
    output_tokens: int = 500
    temperature: float = 0.0
    # Says that sampling is the method: each seed has its own replies, top-p is 1, and a refused
    # temperature stops the run.
    seed: int | None = None
    # How many items the reply's one list must have, for servers that can enforce it.
    items: int | None = None
    # Or how many it may have, where a weak model would go on without end.
    most_items: int | None = None
    # Rejects a reply with a ValueError. That goes to the model and into results, so quotes no text.
    check: Callable[[ReplyT], object] = lambda reply: None

    def schema(self) -> dict[str, Any]:
        # A copy each time, since litellm rewrites a schema in place for some providers.
        schema = deepcopy(schema_of(self.reply_type))
        first_field = next(iter(schema["properties"].values()))
        if self.items is not None:
            first_field |= {"minItems": self.items, "maxItems": self.items}
        elif self.most_items is not None:
            first_field["maxItems"] = self.most_items
        return schema

    @cached_property
    def text(self) -> str:
        """All that the model reads."""
        return text_of(self.messages) + json.dumps(self.schema())

    @cached_property
    def fewest_tokens(self) -> int:
        return int(0.85 * sum(1 for _ in _PIECE.finditer(text_of(self.messages))))

    @property
    def most_tokens(self) -> int:
        """No token is shorter than a byte."""
        return len(self.text.encode("utf-8", "replace")) + _MOST_FRAMING


def text_of(messages: Iterable[Message]) -> str:
    return "\n".join(message["content"] for message in messages)


def likely_tokens(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 4 + (len(text) - plain) * 0.8)
