"""Token counts without a tokenizer: each model has its own, and most would have to be fetched."""

from collections.abc import Iterable, Mapping

import regex

Message = Mapping[str, str]

# Tokenizers split text about here before they merge anything.
_PIECE = regex.compile(r"[^\p{L}\p{N}\s]?[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{N}]+")
# Roles, turn markers and what a provider puts around a schema.
_MOST_FRAMING = 600


def text_of(messages: Iterable[Message]) -> str:
    return "\n".join(message["content"] for message in messages)


def likely_tokens(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 4 + (len(text) - plain) * 0.8)


def fewest_tokens(text: str) -> int:
    return int(0.85 * sum(1 for _ in _PIECE.finditer(text)))


def most_tokens(text: str) -> int:
    """No token is shorter than a byte."""
    return len(text.encode("utf-8", "replace")) + _MOST_FRAMING
