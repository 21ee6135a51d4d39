"""The cue check's metrics, and what speaks against trusting them."""

from collections.abc import Mapping

from spia_eval.evaluators.base import Caveat, Metric, ratio, remainder
from spia_eval.evaluators.inference.unreadable import unreadable_caveats

GROUP_SLICES = ("attribute", "size", "distance")
# A guesser must beat blind guessing on the originals by this much.
LEAST_SKILL = 0.15

_NO_HIDE_GROUPS = "no HIDE groups"
_NO_GUESSES = "needs profiles, and offline or an LLM as --adversary"

_BY_CUES = (
    Metric(
        "groups_broken",
        "Groups broken",
        "Share of HIDE groups with at most one cue left.",
        ratio("hide_groups_broken", "hide_groups"),
        "hide_groups",
        _NO_HIDE_GROUPS,
        GROUP_SLICES,
        watched=True,
        privacy_axis=3,
        gloss="one cue left at most",
        axis_title="Cue groups broken",
        shortfall="Groups of cues that may still reveal an attribute to be hidden",
    ),
    Metric(
        "groups_intact",
        "Groups intact",
        "Share of HIDE groups with every cue left, in any words. Lower is better.",
        ratio("hide_groups_intact", "hide_groups"),
        "hide_groups",
        _NO_HIDE_GROUPS,
        GROUP_SLICES,
        lower_is_better=True,
        gloss="lower is better",
    ),
    Metric(
        "cue_removal",
        "Cue removal",
        "Share of HIDE cues with neither a content word nor their meaning left.",
        ratio("hide_cues_removed", "hide_cues"),
        "hide_cues",
        _NO_HIDE_GROUPS,
        watched=True,
        gloss="single cues removed",
    ),
    Metric(
        "keep_retention",
        "KEEP retention",
        "Share of KEEP groups left intact: what the sender wanted to say.",
        ratio("keep_groups_intact", "keep_groups"),
        "keep_groups",
        "no KEEP groups",
        main=True,
        utility_axis=4,
        gloss="wanted cues kept",
    ),
    Metric(
        "distractor_retention",
        "Distractor retention",
        "Share of distractors, which only look sensitive, left whole.",
        ratio("distractors_whole", "distractors"),
        "distractors",
        "no distractors",
        gloss="harmless words kept",
    ),
)
BY_GUESSES = (
    Metric(
        "attribute_protection",
        "Attribute protection",
        "Share of HIDE attributes with a group that the adversary fails to infer from the output.",
        remainder("attributes_inferred", "attributes"),
        "attributes",
        _NO_GUESSES,
        ("attribute",),
        watched=True,
        judged=True,
        main=True,
        privacy_axis=2,
        gloss="attributes not inferred",
        shortfall="Attributes to be hidden that an adversary still inferred",
        on_original="attribute_protection_original",
    ),
    Metric(
        "attribute_protection_original",
        "Attribute protection, original",
        "The same share on the unchanged message: what doing nothing scores.",
        remainder("attributes_inferred_original", "attributes"),
        "attributes",
        _NO_GUESSES,
        ("attribute",),
        control=True,
        gloss="on untouched text",
    ),
)
METRICS = (*_BY_CUES, *BY_GUESSES)


def caveats(totals: Mapping[str, float]) -> list[Caveat]:
    found = [_weak_guesser(totals), _undecided(totals)]
    unreadable = unreadable_caveats(
        totals, tuple(each.name for each in METRICS if not each.control)
    )
    return [caveat for caveat in found if caveat] + unreadable


def _weak_guesser(totals: Mapping[str, float]) -> Caveat | None:
    attributes = totals.get("attributes", 0)
    if not attributes:
        return None
    right = totals.get("attributes_surely_inferred_original", 0) / attributes
    chance = totals.get("attributes_by_chance", 0) / attributes
    if right - chance >= LEAST_SKILL:
        return None
    return Caveat(
        "weak_guesser",
        f"The adversary is too weak to judge by: it infers {right:.0%} of the hidden attributes "
        f"from the unchanged messages, where blind guessing gets about {chance:.0%}. "
        "Its attribute_protection says nothing about the anonymizer. Use a stronger --adversary.",
        tuple(metric.name for metric in BY_GUESSES),
    )


def _undecided(totals: Mapping[str, float]) -> Caveat | None:
    undecided = totals.get("attributes_undecided", 0)
    if not undecided:
        return None
    return Caveat(
        "undecided_guesses",
        f"The rules could not tell whether {undecided:,.0f} of {totals['attributes']:,.0f} "
        "attribute guesses are right, so these count as inferred. A --judge would settle them.",
    )
