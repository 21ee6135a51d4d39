"""One model at one address: the form of request that it accepts, and one call through litellm."""

import json
import math
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, Self

from adversaries.models.endpoints import FREE, OLLAMA, Endpoint, load_litellm
from adversaries.models.faults import ProviderError
from adversaries.models.pacing import ServerHealth, within
from adversaries.models.questions import Message, Question, text_of
from adversaries.support.cache import digest
from adversaries.support.errors import InputError

_BOUNDS = ("minItems", "maxItems", "minimum", "maximum")
_AT_MOST_ONE = re.compile(
    r"(?:0(?:\.0)?\s*(?:\.\.|and|to|,|-)|<=|at most|or equal to|maximum(?: of| is)?)\s*1(?:\.0+)?"
    r"(?!\.?\d)"
)
_TIMEOUT_VARIABLE = "SPIA_EVAL_MODEL_TIMEOUT"
_DEFAULT_TIMEOUT = 300.0
_CONNECT_SECONDS = 10.0
# litellm reports these endings as "stop".
_BROKEN_ENDINGS = ("error", "abort", "network_error", "model_context_window_exceeded")
# litellm adds these providers' whole route to an address, which may come from these variables.
_WANT_AN_ORIGIN = {
    "anthropic": ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
    OLLAMA: ("OLLAMA_API_BASE",),
}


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


class Completion(NamedTuple):
    content: str
    cut_off: bool
    refused: bool
    # 0 where the server did not say.
    input_tokens: int
    output_tokens: int
    from_ollama: bool
    # The size of the context, if one was asked for.
    context: int | None


class Connection:
    """All roles share it."""

    def __init__(self, name: str, endpoint: Endpoint, api_base: str | None) -> None:
        self.name, self.endpoint, self.api_base = name, endpoint, api_base
        self.is_ollama = endpoint.provider == OLLAMA
        self.health = ServerHealth()
        # The highest token limit that the server takes, once it has refused a higher one.
        self.reply_limit: int | None = None
        # It only grows, since Ollama loads the model again whenever it changes.
        self.ollama_context = 8192
        self._timeout = _timeout()
        # Claude's scale ends at 1, and it takes no top-p beside a temperature, nor a seed.
        self._refused = frozenset(("heat", "top_p", "seed") if "claude" in name.lower() else ())
        # The strictest format that each shape of reply has been answered in. So one refused schema,
        # or one odd document, does not cost the others theirs.
        self._formats: dict[type, JsonFormat] = {}

    def dialect(self, question: Question[Any]) -> Dialect:
        format = self._formats.get(question.reply_type, JsonFormat.SCHEMA)
        return Dialect(question, format, self._refused)

    def answered(self, dialect: Dialect) -> None:
        self.health.answered()
        self._refused |= dialect.refused
        shape = dialect.question.reply_type
        self._formats[shape] = min(self._formats.get(shape, dialect.format), dialect.format)

    def complete(self, request: dict[str, Any]) -> Completion:
        """Sends the request once. Raises ProviderError."""
        import httpx

        litellm, endpoint = load_litellm(), self.endpoint
        if self.is_ollama:
            # For a model that is not in its table, litellm would ask Ollama's default port.
            row = {"litellm_provider": OLLAMA, "mode": "chat", **FREE}
            litellm.model_cost.setdefault(endpoint.route, row)
            # A version that knows these refuses a long prompt, and ends a reply with the context.
            no_cuts = {"truncate": False, "shift": False}
            request = request | {"num_ctx": self.ollama_context, "extra_body": no_cuts}
        send = partial(
            litellm.completion,
            model=endpoint.route,
            api_base=_base_for(endpoint.provider, self.api_base),
            # Clients insist on a key, though a local server wants none.
            api_key="no-key" if endpoint.missing_keys else None,
            timeout=httpx.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS)),
            # Its retries would escape the cost cap, and the pause that a server asks of all calls.
            num_retries=0,
            max_retries=0,
            drop_params=False,
            caching=False,
            **request,
        )
        try:
            return self._completion_of(within(self._timeout, send), request.get("num_ctx"))
        except Exception as error:
            fault = ProviderError(error)
        # Raised out here, so that no traceback can show the original with its key.
        raise fault

    def _completion_of(self, response: Any, context: int | None) -> Completion:
        choice = response.choices[0]
        extras = {
            **(getattr(choice, "provider_specific_fields", None) or {}),
            **(getattr(choice.message, "provider_specific_fields", None) or {}),
        }
        refusal = extras.get("refusal") or getattr(choice.message, "refusal", None)
        broken = str(extras.get("native_finish_reason")).lower() in _BROKEN_ENDINGS
        usage = getattr(response, "usage", None)
        return Completion(
            content=choice.message.content or "",
            cut_off=choice.finish_reason == "length" or broken,
            refused=choice.finish_reason == "content_filter" or bool(refusal),
            input_tokens=getattr(usage, "prompt_tokens", None) or 0,
            output_tokens=getattr(usage, "completion_tokens", None) or 0,
            from_ollama=self.is_ollama or response.system_fingerprint == "fp_ollama",
            context=context,
        )


def _base_for(provider: str, api_base: str | None) -> str | None:
    """The address without the part of the route that litellm would add a second time."""
    variables = _WANT_AN_ORIGIN.get(provider, ())
    written = next(filter(None, [api_base, *map(os.environ.get, variables)]), "")
    doubled = {"anthropic": "v1", OLLAMA: "v1|api"}.get(provider, "chat/completions")
    base, found = re.subn(rf"(?<!/)/(?:{doubled})/*(?=\?|$)", "", written, count=1)
    return base if found else api_base


def _timeout() -> float:
    written = os.environ.get(_TIMEOUT_VARIABLE) or _DEFAULT_TIMEOUT
    with suppress(ValueError):
        if 0 < float(written) < math.inf:
            return float(written)
    raise InputError(f"{_TIMEOUT_VARIABLE} must be a number of seconds above 0, not {written!r}.")
