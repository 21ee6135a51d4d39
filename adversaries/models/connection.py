"""One model at one address: what it has turned out to refuse, and one request through litellm."""

import math
import os
import re
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from adversaries.models.dialect import Dialect, JsonFormat
from adversaries.models.endpoints import FREE, OLLAMA, Endpoint, load_litellm
from adversaries.models.faults import ProviderError
from adversaries.models.pacing import ServerHealth, within
from adversaries.models.questions import Question
from adversaries.support.errors import InputError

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
