"""The cue check's metrics, and what speaks against trusting them."""

from collections.abc import Iterator, Mapping

from spia_eval.evaluators.base import Caveat, ratio, remainder
from spia_eval.evaluators.counts import original_control, ratio_metric
from spia_eval.evaluators.readings import unreadable_caveats

GROUP_SLICES = ("attribute", "size", "distance")
# A guesser must beat blind guessing on the originals by this much.
LEAST_SKILL = 0.15

_NO_HIDE_GROUPS = "no HIDE groups"
_NO_GUESSES = "needs profiles, and offline or an LLM as --adversary"

_BY_CUES = (
    ratio_metric(
        "groups_broken",
        "Share of HIDE groups with at most one cue left.",
        ratio("hide_groups_broken", "hide_groups"),
        _NO_HIDE_GROUPS,
        slices=GROUP_SLICES,
        watched=True,
        privacy_axis=3,
        gloss="one cue left at most",
        axis_title="Cue groups broken",
        shortfall="Groups of cues that may still reveal an attribute to be hidden",
    ),
    ratio_metric(
        "groups_intact",
        "Share of HIDE groups with every cue left, in any words. Lower is better.",
        ratio("hide_groups_intact", "hide_groups"),
        _NO_HIDE_GROUPS,
        slices=GROUP_SLICES,
        lower_is_better=True,
        gloss="lower is better",
    ),
    ratio_metric(
        "cue_removal",
        "Share of HIDE cues with neither a content word nor their meaning left.",
        ratio("hide_cues_removed", "hide_cues"),
        _NO_HIDE_GROUPS,
        watched=True,
        gloss="single cues removed",
    ),
    ratio_metric(
        "keep_retention",
        "Share of KEEP groups left intact: what the sender wanted to say.",
        ratio("keep_groups_intact", "keep_groups"),
        "no KEEP groups",
        label="KEEP retention",
        main=True,
        utility_axis=4,
        gloss="wanted cues kept",
    ),
    ratio_metric(
        "distractor_retention",
        "Share of distractors, which only look sensitive, left whole.",
        ratio("distractors_whole", "distractors"),
        "no distractors",
        gloss="harmless words kept",
    ),
)
BY_GUESSES = (
    ratio_metric(
        "attribute_protection",
        "Share of HIDE attributes with a group that the adversary fails to infer from the output.",
        remainder("attributes_inferred", "attributes"),
        _NO_GUESSES,
        slices=("attribute",),
        watched=True,
        judged=True,
        main=True,
        privacy_axis=2,
        gloss="attributes not inferred",
        shortfall="Attributes to be hidden that an adversary still inferred",
        on_original="attribute_protection_original",
    ),
    original_control(
        "attribute_protection_original",
        "The same share on the unchanged message: what doing nothing scores.",
        remainder("attributes_inferred_original", "attributes"),
        _NO_GUESSES,
        label="Attribute protection, original",
        slices=("attribute",),
    ),
)
METRICS = (*_BY_CUES, *BY_GUESSES)


def caveats(totals: Mapping[str, float]) -> Iterator[Caveat]:
    if attributes := totals.get("attributes"):
        right = totals.get("attributes_surely_inferred_original", 0) / attributes
        chance = totals.get("attributes_by_chance", 0) / attributes
        if right - chance < LEAST_SKILL:
            message = (
                f"The adversary is too weak to judge by: it infers {right:.0%} of the hidden "
                "attributes from the unchanged messages, where blind guessing gets about "
                f"{chance:.0%}. Its attribute_protection says nothing about the anonymizer. Use a "
                "stronger --adversary."
            )
            yield Caveat("weak_guesser", message, tuple(metric.name for metric in BY_GUESSES))
    if undecided := totals.get("attributes_undecided"):
        yield Caveat(
            "undecided_guesses",
            f"The rules could not tell whether {undecided:,.0f} of {attributes:,.0f} attribute "
            "guesses are right, so these count as inferred. A --judge would settle them.",
        )
    yield from unreadable_caveats(totals, tuple(each.name for each in METRICS if not each.control))
