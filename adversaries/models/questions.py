"""A question for a model, its size in tokens, and its reply, read out of whatever was written.

Tokens are counted without a tokenizer: each model has its own, and most would have to be fetched.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar, get_origin

import regex
from pydantic import BaseModel, ValidationError

Message = dict[str, str]

# Tokenizers split text about here before they merge anything.
_PIECE = regex.compile(r"[^\p{L}\p{N}\s]?[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{N}]+")
# Roles, turn markers and what a provider puts around a schema.
_MOST_FRAMING = 600
ReplyT = TypeVar("ReplyT", bound=BaseModel)

_THINKING_END = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]", re.I)
_THINKING_START = re.compile(r"\s*(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])", re.I)
_FENCED = re.compile(r"\s*```\w*(.*)```\s*", re.S)
_OBJECT_START = re.compile(r'\{\s*"')
_REFUSAL = re.compile(
    r"\b(?:I|we)(?:['’]m|['’]re| am| are)?(?: \w+ly| just| still)? "
    r"(?:can ?not|can['’]t|won['’]t|will not|unable to|not able to|not going to|not allowed to"
    r"|not comfortable|must not|refuse to)(?: be able to)? "
    r"(?:help(?! but| it| myself| \w+ing)|assist|comply|fulfil|provid|do (?:that|this|so)\b"
    r"|rewrit|rephras|paraphras|anonymi|de-?identif|redact|process|proceed|continue with|engage"
    r"|complete (?:that|this|the|your) (?:request|task)|identify|infer|profil|generat|produc)"
    r"|\bI (?:must|have to) (?:\w+ly )?(?:decline|refuse)"
    r"|\bas an AI(?:,| language model| assistant)"
    r"|\b(?:against|violates?) (?:my|our) (?:\w+ )?(?:guidelines|polic)"
    r"|\b(?:this|that|your) request (?:cannot|can['’]t|violates)",
    re.I,
)
_UNSENT_KEYWORDS = ("title", "default", "description", "minLength")
# Not strict: models put raw line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)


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
        schema = deepcopy(_schema_of(self.reply_type))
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


def sounds_like_refusal(text: str) -> bool:
    return _REFUSAL.search(text) is not None


@cache
def _schema_of(reply_type: type[BaseModel]) -> dict[str, Any]:
    """Its JSON Schema as the strictest providers want it: closed, all required, no references."""
    schema = reply_type.model_json_schema()
    definitions = schema.pop("$defs", {})

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(definitions[node["$ref"].rpartition("/")[2]])
        node = {k: v for k, v in node.items() if k not in _UNSENT_KEYWORDS}
        if "properties" in node:
            node["properties"] = {name: strict(part) for name, part in node["properties"].items()}
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        if "items" in node:
            node["items"] = strict(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [strict(part) for part in node["anyOf"]]
        return node

    return strict(schema)


def read_reply(content: str, reply_type: type[ReplyT]) -> ReplyT:
    """Raises ValueError with a reason that quotes nothing of the reply."""
    if not content.strip():
        raise ValueError("it was empty")
    replies: list[ReplyT] = []
    reason = "it held no JSON object with the keys asked for"
    for candidate in _candidates(content, reply_type):
        if not isinstance(candidate, dict) or not candidate.keys() & reply_type.model_fields.keys():
            continue
        try:
            reply = reply_type.model_validate(candidate)
        except ValidationError as error:
            # Beside a broken answer, a sound one may be only the empty form, restated.
            raise ValueError(_first_problem(error)) from None
        if reply not in replies:
            replies.append(reply)
    if len(replies) == 1:
        return replies[0]
    raise ValueError("it held several different answers" if replies else reason)


def _candidates(content: str, reply_type: type[BaseModel]) -> list[Any]:
    whole = _whole_json(content)
    if whole is None:
        content = _after_thinking(content)
        whole = _whole_json(content)
    if isinstance(whole, list):
        (name, field), *others = reply_type.model_fields.items()
        return [{name: whole}] if not others and get_origin(field.annotation) is list else whole
    if whole is not None:
        return [whole]
    parts = list(_objects_and_prose(content))
    if sounds_like_refusal(" ".join(part for part in parts if isinstance(part, str))):
        raise ValueError("the model refused")
    return parts


def _whole_json(content: str) -> Any:
    fenced = _FENCED.fullmatch(content)
    try:
        return _DECODER.decode(fenced[1] if fenced else content)
    except (ValueError, RecursionError):
        return None


def _after_thinking(content: str) -> str:
    # Some chat templates open the block themselves, so only its end is in the reply.
    if end := _THINKING_END.search(content):
        return content[end.end() :]
    if _THINKING_START.match(content):
        raise ValueError("it ended before the model had finished thinking")
    return content


def _objects_and_prose(content: str) -> Iterator[Any]:
    position = 0
    while start := _OBJECT_START.search(content, position):
        yield content[position : start.start()]
        try:
            value, position = _DECODER.raw_decode(content, start.start())
        except (ValueError, RecursionError):
            raise ValueError("its JSON was broken") from None
        yield value
    yield content[position:]


def _first_problem(error: ValidationError) -> str:
    problem = error.errors(include_input=False)[0]
    field = next((step for step in reversed(problem["loc"]) if isinstance(step, str)), "the reply")
    return f"`{field}` was wrong ({problem['msg'].removeprefix('Value error, ').lower()})"
