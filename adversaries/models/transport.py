"""One request through litellm, and its answer in plain terms."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from adversaries.models.deadline import within
from adversaries.models.endpoints import OLLAMA, Endpoint
from adversaries.models.faults import fault_of
from adversaries.models.litellm_setup import load_litellm

_CONNECT_SECONDS = 10.0
# litellm reports these endings as "stop".
_BROKEN_ENDINGS = ("error", "abort", "network_error", "model_context_window_exceeded")
# litellm adds these providers' whole route to an address, which may come from these variables.
_WANT_AN_ORIGIN = {
    "anthropic": ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
    OLLAMA: ("OLLAMA_API_BASE",),
}


@dataclass(frozen=True)
class Completion:
    content: str
    cut_off: bool
    refused: bool
    # 0 where the server did not say.
    input_tokens: int
    output_tokens: int
    from_ollama: bool


def complete(
    endpoint: Endpoint, api_base: str | None, request: Mapping[str, Any], timeout: float
) -> Completion:
    """Sends the request once. Raises ProviderError."""
    import httpx

    litellm = load_litellm()
    if endpoint.provider == OLLAMA:
        # For a model that is not in its table, litellm would ask Ollama's default port about it.
        free = {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0}
        litellm.model_cost.setdefault(
            endpoint.route, {"litellm_provider": OLLAMA, "mode": "chat", **free}
        )
    send = partial(
        litellm.completion,
        model=endpoint.route,
        api_base=_base_for(endpoint.provider, api_base),
        # Clients insist on a key, though a local server wants none.
        api_key="no-key" if endpoint.missing_keys else None,
        timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
        # Its retries would escape the cost cap, and the pause that a server asks of all calls.
        num_retries=0,
        max_retries=0,
        drop_params=False,
        caching=False,
        **request,
    )
    try:
        return _completion_of(within(timeout, send), endpoint)
    except Exception as error:
        fault = fault_of(error)
    # Raised out here, so that no traceback can show the original with its key.
    raise fault


def _base_for(provider: str, api_base: str | None) -> str | None:
    """The address without the part of the route that litellm would add a second time."""
    variables = _WANT_AN_ORIGIN.get(provider, ())
    written = next(filter(None, [api_base, *map(os.environ.get, variables)]), "")
    doubled = {"anthropic": "v1", OLLAMA: "v1|api"}.get(provider, "chat/completions")
    base, found = re.subn(rf"(?<!/)/(?:{doubled})/*(?=\?|$)", "", written, count=1)
    return base if found else api_base


def _completion_of(response: Any, endpoint: Endpoint) -> Completion:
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
        from_ollama=endpoint.provider == OLLAMA or response.system_fingerprint == "fp_ollama",
    )
