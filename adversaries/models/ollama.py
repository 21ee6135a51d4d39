"""Ollama's own ways: it must be asked for a context, and may cut a prompt without a word."""

from typing import Any

SMALLEST_CONTEXT = 8192
_SMALLEST_CUT = 1000


def context_for(prompt_tokens: int, max_tokens: int) -> int:
    """Ollama lowers this to the model's maximum, and does not say so."""
    return 1 << (int(1.5 * prompt_tokens) + max_tokens).bit_length()


def request_options(context: int) -> dict[str, Any]:
    # A version that knows these two refuses a long prompt, and stops a reply at the context's end.
    return {"num_ctx": context, "extra_body": {"truncate": False, "shift": False}}


def is_cut_to(context: int, tokens: int) -> bool:
    """By version, a cut prompt fills the context, lacks one, or is half of it and two."""
    return tokens in (context, context - 1, context // 2 + 2, context // 2 + 3)


def may_be_cut(tokens: int) -> bool:
    """Whether a cut to some round context, such as 40,960 or 32,000, would leave this many."""
    return tokens >= _SMALLEST_CUT and any(
        is_cut_to(step * round(whole / step), tokens)
        for step in (1024, 1000)
        for whole in (tokens, 2 * tokens)
    )
