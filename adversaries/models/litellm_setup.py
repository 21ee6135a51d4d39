"""Imports litellm, which takes seconds, set up to be silent and to connect only when asked."""

import logging
import os
import threading
import warnings
from functools import cache
from importlib import import_module
from typing import Any

_IMPORTING = threading.Lock()


def load_litellm() -> Any:
    with _IMPORTING:
        return _configured()


@cache
def _configured() -> Any:
    # Each of these tables would otherwise be downloaded.
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    # Otherwise it loads a .env file, which could redirect calls after their cache keys are made.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    # pydantic remarks on litellm's own types, which no user can act on.
    warnings.filterwarnings("ignore", r"Items? .* on TypedDict class .* `ReadOnly` qualifier")
    import litellm

    litellm.telemetry = False
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    # Its log lines quote requests and errors, keys included.
    logging.getLogger("LiteLLM").disabled = True
    # Left to the first calls, many threads would import this at once, and can deadlock.
    import_module("openai.resources.chat")
    return litellm
