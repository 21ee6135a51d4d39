"""The inference metrics, as formulas over summed counts."""

import numpy as np

from spia_eval.evaluators.base import Metric, Totals, Values, ratio, remainder, share
from spia_eval.evaluators.counts import chance_control, original_control, ratio_metric


def _protection_gain(total: Totals) -> Values:
    after = share(total("score"), total("labels"))
    before = share(total("original_score"), total("original_labels"))
    return np.maximum(0, 1 - share(after, before))


METRICS = (
    ratio_metric(
        "cpr",
        "Collective Protection Rate: the share of all people's attributes that the adversary "
        "could not infer from the output.",
        remainder("score", "labels"),
        "no labelled people",
        label="CPR",
        slices=("tag", "hardness", "role", "adversary"),
        watched=True,
        judged=True,
        privacy_axis=1,
        gloss="facts not inferred",
        axis_title="Facts not inferred (CPR)",
        shortfall="Facts about the people that an adversary still inferred",
        on_original="cpr_original",
        by_chance="cpr_chance",
        strength="adversary_strength",
        parts=("never_seen", "taken_away", "leaked"),
    ),
    ratio_metric(
        "ipr",
        "Individual Protection Rate: the share of a person's attributes that the adversary could "
        "not infer, averaged over people.",
        remainder("subject_leaks", "subjects"),
        "no labelled people",
        label="IPR",
        watched=True,
        judged=True,
        main=True,
        gloss="the same, per person",
    ),
    ratio_metric(
        "one_minus_aac",
        "CPR over each document's main person only, such as the applicant or the author.",
        remainder("target_score", "target_labels"),
        "no labelled main person",
        label="1-AAC",
        watched=True,
        judged=True,
        main=True,
        gloss="main person only",
    ),
    original_control(
        "cpr_original",
        "CPR of the unchanged text: what this adversary misses even when nothing is hidden.",
        remainder("original_score", "original_labels"),
        "needs gold labels, and the adversary's reading of the originals",
        label="CPR original",
        slices=("adversary",),
        judged=True,
    ),
    chance_control(
        "cpr_chance",
        "CPR when each document is scored against what was inferred from other documents: "
        "what guessing without reading leaves protected.",
        remainder("chance_score", "chance_labels"),
        "needs labelled people and a second document",
        label="CPR chance",
        slices=("adversary",),
    ),
    Metric(
        "protection_gain",
        "Protection gain",
        "The share of what this adversary learns from the original that the anonymizer took "
        "away. It stops at 0 if the output gives away more than the original.",
        _protection_gain,
        over="original_score",
        why_null="needs gold labels that a live adversary finds in the originals",
        judged=True,
        gloss="over no anonymizer",
    ),
    ratio_metric(
        "cpr_rules",
        "CPR scored by rules and assignment alone, without the judge.",
        remainder("rules_score", "rules_labels"),
        "needs --judge",
        label="CPR by rules",
        gloss="without the judge",
    ),
    ratio_metric(
        "leaked",
        "The share of all people's attributes that the output still gives away: 1 minus CPR.",
        ratio("score", "labels"),
        "no labelled people",
        lower_is_better=True,
        judged=True,
        gloss="still given away",
    ),
    ratio_metric(
        "taken_away",
        "The share of all people's attributes that the original gives away and the output does "
        "not: the part of CPR that the anonymizer earned.",
        ratio("taken_score", "taken_labels"),
        "needs labelled people, and the adversary's reading of the originals",
        judged=True,
        gloss="by the anonymizer",
    ),
    ratio_metric(
        "never_seen",
        "The share of all people's attributes that this adversary found in neither text: the "
        "part of CPR that a stronger one may take back.",
        ratio("unseen_score", "original_labels"),
        "needs gold labels, and the adversary's reading of the originals",
        control=True,
        judged=True,
        gloss="by this adversary",
    ),
    ratio_metric(
        "adversary_strength",
        "The share of the labels that the adversary recovers from the originals by itself, scored "
        "by rules, with no credit for values that merely stand in the text.",
        ratio("original_rules_score", "original_rules_labels"),
        "needs gold labels, and the adversary's reading of the originals",
        slices=("adversary",),
        control=True,
        gloss="found in untouched text",
    ),
)
ALL_METRICS = tuple(metric.name for metric in METRICS)
