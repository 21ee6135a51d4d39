"""Whether an adversary is strong enough for its silence to mean anything."""

from collections.abc import Mapping, Sequence

from spia_eval.evaluators.base import Caveat, Counts, Readings, sliced
from spia_eval.evaluators.inference.matching import Gold
from spia_eval.evaluators.inference.metrics import ALL_METRICS

# The share of labels by which the adversary must beat chance on the originals.
LEAST_ADVANTAGE = 0.15
# Under `strict`, the share of them that it must recover there.
LEAST_RECOVERED = 0.5

_TRIED, _FOUND = "added_labels", "added_score"

_NO_SIGN = "A high CPR here is no sign of protection, and gates on the inference metrics fail."
STRENGTH_UNKNOWN = Caveat(
    "adversary_strength_unknown",
    "These inferences were saved, so their adversary was not tried on the original texts. "
    "A weak adversary makes any text look protected: give a folder with original.jsonl to test it.",
)
_NO_CHANCE_CONTROL = Caveat(
    "no_chance_control",
    "With no second document to compare with, the adversary cannot be told from one that guesses "
    "without reading. Gates on the inference metrics fail; run on more documents.",
    voids=ALL_METRICS,
)


def strength_caveats(found: float, totals: Mapping[str, float], least: float = 0) -> list[Caveat]:
    """`found` is the share of labels that the adversary recovers from the originals, by rules."""
    caveats = [] if totals.get("chance_labels") else [_NO_CHANCE_CONTROL]
    by_chance = 0 if caveats else totals["chance_score"] / totals["chance_labels"]
    if not caveats and round(found - by_chance, 9) < LEAST_ADVANTAGE:
        why = f"against {by_chance:.2f} by chance, and must lead by {LEAST_ADVANTAGE}"
    elif round(found, 9) < least:
        why = f"and must recover {least}"
    else:
        return caveats
    message = (
        f"The adversary is too weak to judge by: it recovers {found:.2f} of the labels from the "
        f"original texts, {why}. {_NO_SIGN} Use a stronger --adversary."
    )
    return [*caveats, Caveat("weak_adversary", message, voids=ALL_METRICS)]


def count_reliance(readings: Sequence[Readings], gold: Gold, *, needs_others: bool) -> Counts:
    """For the adversaries that run beside one with limits, such as `offline`. `needs_others` says
    that the document is beyond those limits."""
    counts: Counts = {"documents_relying": int(needs_others)}
    for each in readings:
        if each.traits.follows_rewording:
            counts[sliced(_TRIED, "adversary", each.adversary)] = gold.size
            found = gold.total_by_rules(each.original or ())
            counts[sliced(_FOUND, "adversary", each.adversary)] = found
    return counts


def reliance_caveats(totals: Mapping[str, float]) -> list[Caveat]:
    """An added adversary lifts a void only if it is strong enough by itself."""
    if not totals.get("documents_relying"):
        return []

    def share(part: str, whole: str, name: str) -> float:
        part, whole = (sliced(count, "adversary", name) for count in (part, whole))
        return totals.get(part, 0) / totals[whole] if totals.get(whole) else 0

    prefix = sliced(_TRIED, "adversary", "")
    names = [count.removeprefix(prefix) for count in totals if count.startswith(prefix)]
    for name in names:
        found, by_chance = share(_FOUND, _TRIED, name), share("chance_score", "chance_labels", name)
        if found >= LEAST_RECOVERED and found - by_chance >= LEAST_ADVANTAGE:
            return []
    message = (
        f"{totals['documents_relying']:,.0f} documents have a language, an attribute or an output "
        f"that only {' or '.join(names)} may read, which is too weak by itself: it must recover "
        f"{LEAST_RECOVERED} of the labels from the originals, and lead chance by "
        f"{LEAST_ADVANTAGE}. {_NO_SIGN}"
    )
    return [Caveat("weak_adversary", message, voids=ALL_METRICS)]


def silence_caveats(totals: Mapping[str, float]) -> list[Caveat]:
    empty, saved = totals.get("saved_empty", 0), totals.get("saved_documents", 0)
    if 2 * empty <= saved:
        return []
    message = (
        f"The saved inferences are empty for {empty:,.0f} of {saved:,.0f} labelled documents, as "
        f"those of a broken or weak adversary would be. {_NO_SIGN} Check how they were made, or "
        "use a live --adversary."
    )
    return [Caveat("weak_adversary", message, voids=ALL_METRICS)]
