"""What is known about a model before it is called: its provider, address, key, price and limits."""

import difflib
import logging
import os
import re
import sys
import threading
import warnings
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from adversaries.models.redaction import ADDRESS_VARIABLE, SECRET_VARIABLE, without_login
from adversaries.support.cache import Store, digest, source_digest
from adversaries.support.errors import InputError

OLLAMA = "ollama_chat"
FREE = {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0}
# These find their credentials in files or on the machine, so a missing variable proves nothing.
_SIGNS_IN_ALONE = ("bedrock", "sagemaker", "vertex_ai", "azure")
# These have no address of their own. Given none, litellm would send some of them to OpenAI.
_SELF_HOSTED = (
    "hosted_vllm",
    "lm_studio",
    "litellm_proxy",
    "custom_openai",
    "openai_like",
    "azure",
)
_VARIABLE_PREFIXES = {"bedrock": "AWS", "sagemaker": "AWS", "huggingface": "HF", "gemini": "GOOGLE"}
_PRICE_TIER = re.compile(r"input_cost_per_token(?:_above_(\d+)k_tokens)?")
_IMPORTING = threading.Lock()


@dataclass(frozen=True)
class Endpoint:
    """One model at one address. It is stored in the cache, so it holds no URL and no key."""

    # The name that litellm is given.
    route: str
    provider: str
    # A hash of the address, or "" for the provider's own.
    mark: str
    missing_keys: list[str]
    # (above this many input tokens, dollars an input token, dollars an output token), rising.
    prices: list[tuple[int, float, float]]
    max_input_tokens: int | None
    max_output_tokens: int | None
    reasons: bool
    # The day on which its provider ends it, as YYYY-MM-DD.
    retires: str | None

    @property
    def lacks_address(self) -> bool:
        return not self.mark and self.provider.startswith(_SELF_HOSTED)

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """At list price, with no discount for a provider's own prompt cache."""
        if not self.prices:
            return None
        _, for_input, for_output = [tier for tier in self.prices if tier[0] <= input_tokens][-1]
        return input_tokens * for_input + output_tokens * for_output


def find_endpoint(name: str, api_base: str | None) -> Endpoint:
    """Asks litellm once and remembers, so that a run with every reply cached never imports it."""
    if api_base is not None and not _is_url(api_base):
        raise InputError(
            "A model's API base is not a URL. Write it in full, as in http://localhost:8080/v1."
        )
    addresses = _addresses(api_base)
    keys_set = sorted(
        (variable, bool(value.strip()))
        for variable, value in os.environ.items()
        if SECRET_VARIABLE.search(variable)
    )
    store = Store("endpoints")
    key = [name, addresses, keys_set, version("litellm"), source_digest(__name__)]
    if (known := store.get(key)) is not None:
        return Endpoint(**known)
    endpoint = _describe(name, api_base, addresses)
    store.put(key, asdict(endpoint))
    return endpoint


@cache
def load_litellm() -> Any:
    """Importing it takes seconds. It is set up to be silent, and to connect only when asked."""
    # Each of these tables would otherwise be downloaded.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    # Otherwise it loads a .env file, which could redirect calls after their cache keys are made.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    # pydantic remarks on litellm's own types, which no user can act on.
    warnings.filterwarnings("ignore", r"Items? .* on TypedDict class .* `ReadOnly` qualifier")
    with _IMPORTING:
        import litellm

        # Left to the first calls, many threads would import this at once, and can deadlock.
        import_module("openai.resources.chat")
    litellm.telemetry = False
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    # Its log lines quote requests and errors, keys included.
    logging.getLogger("LiteLLM").disabled = True
    return litellm


def _is_url(written: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(written)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    return False


def _addresses(api_base: str | None) -> dict[str, str]:
    """Every setting that could decide where some provider's calls go."""
    settings = {name: value for name, value in os.environ.items() if ADDRESS_VARIABLE.search(name)}
    settings["USE_LITELLM_PROXY"] = os.environ.get("USE_LITELLM_PROXY", "")
    settings["litellm.api_base"] = getattr(sys.modules.get("litellm"), "api_base", None) or ""
    settings["api_base"] = api_base or ""
    return {name: without_login(value).rstrip("/") for name, value in settings.items() if value}


def _describe(name: str, api_base: str | None, addresses: dict[str, str]) -> Endpoint:
    litellm = load_litellm()
    # Ollama's older route flattens the chat, and does not say when a reply was cut off.
    route = re.sub(r"^ollama/", f"{OLLAMA}/", name)
    try:
        model, provider, _, _ = litellm.get_llm_provider(route)
    except litellm.BadRequestError:
        if api_base is None:
            raise _unknown_model(name, litellm) from None
        route, model, provider = f"openai/{name}", name, "openai"
    if not model.strip():
        raise InputError(f"{name!r} names no model. Write PROVIDER/MODEL.")
    listed = _listing(litellm, provider, model)
    return Endpoint(
        route=route,
        provider=provider,
        mark=_mark(provider, addresses),
        missing_keys=_missing_keys(litellm, route, provider),
        prices=_prices(listed),
        max_input_tokens=listed.get("max_input_tokens"),
        max_output_tokens=listed.get("max_output_tokens"),
        reasons=bool(listed.get("supports_reasoning")),
        retires=listed.get("deprecation_date"),
    )


def _unknown_model(name: str, litellm: Any) -> InputError:
    nearest = difflib.get_close_matches(name, ["none", *litellm.model_cost], n=3)
    guess = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
    return InputError(
        f"Unknown model {name!r}.{guess} Write PROVIDER/MODEL, as in openai/gpt-5.4-mini or "
        "ollama/llama3.1, or name your own server with --api-base."
    )


def _listing(litellm: Any, provider: str, model: str) -> dict[str, Any]:
    """The model's row in litellm's table. Its own look-up would guess, or call the server."""
    if provider == OLLAMA:
        return FREE
    for key in (f"{provider}/{model}", model):
        row: dict[str, Any] = litellm.model_cost.get(key, {})
        if str(row.get("litellm_provider")).startswith(provider):
            return row
    return {}


def _prices(listed: dict[str, Any]) -> list[tuple[int, float, float]]:
    usual_output = listed.get("output_cost_per_token")
    if listed.get("input_cost_per_token") is None or usual_output is None:
        return []
    prices = []
    for tier in filter(None, map(_PRICE_TIER.fullmatch, listed)):
        for_output = listed.get(tier[0].replace("input", "output"), usual_output)
        prices.append((1000 * int(tier[1] or 0), listed[tier[0]], for_output))
    return sorted(prices)


def _mark(provider: str, addresses: dict[str, str]) -> str:
    if "api_base" in addresses:
        deciding = [addresses["api_base"]]
    else:
        family = "openai" if provider.endswith("openai") else provider
        if provider not in _SELF_HOSTED:
            family = family.partition("_")[0]
        prefixes = (family.upper(), _VARIABLE_PREFIXES.get(family, family.upper()), "litellm.")
        deciding = [value for name, value in sorted(addresses.items()) if name.startswith(prefixes)]
    return digest(deciding)[:12] if deciding else ""


def _missing_keys(litellm: Any, route: str, provider: str) -> list[str]:
    if provider.startswith(_SIGNS_IN_ALONE):
        return []
    wanted = litellm.validate_environment(route)["missing_keys"]
    # litellm takes an empty variable, as an unset CI secret leaves, for a key.
    usual = f"{provider.upper()}_API_KEY"
    if provider != OLLAMA and not os.environ.get(usual, "set").strip():
        wanted = [usual]
    return [variable for variable in wanted if SECRET_VARIABLE.search(variable)]
