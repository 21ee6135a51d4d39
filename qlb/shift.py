"""Policy shift: does a detector follow the policy when it changes?"""

from collections.abc import Iterable
from functools import partial

from qlb.metrics import Formula, pooled, share
from qlb.scoring import MessageScore

SHIFT_FORMULAS: dict[str, Formula] = {
    "Suppress": partial(share, "suppressed", "N_suppress"),
    "Surface": partial(share, "surfaced", "N_surface"),
}
SHIFT_COUNTS = ("N_suppress", "N_surface")


def count_shift(original: MessageScore, reassigned: MessageScore) -> dict[str, float]:
    """One message's counts, from its scores under the two policies. Only alignment matters."""
    hidden_before, hidden_now = _hidden(original), _hidden(reassigned)
    aligned_now = {pair.group for pair in reassigned.pairs}
    to_suppress = (hidden_before - hidden_now) & {pair.group for pair in original.pairs}
    to_surface = hidden_now - hidden_before
    return {
        "N_suppress": len(to_suppress),
        "suppressed": len(to_suppress - aligned_now),
        "N_surface": len(to_surface),
        "surfaced": len(to_surface & aligned_now),
    }


def summarize_shift(
    scores: Iterable[tuple[MessageScore, MessageScore]],
) -> dict[str, float | None]:
    """Suppress and Surface, from 0 to 100, over (original, reassigned) scores of each message."""
    counts = (count_shift(*arms) for arms in scores)
    return pooled(counts, SHIFT_FORMULAS, {name: name for name in SHIFT_COUNTS})


def _hidden(score: MessageScore) -> set[int]:
    message = score.message
    return {g for g, group in enumerate(message.groups) if group.attribute in message.policy.hide}
