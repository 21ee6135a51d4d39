import pytest

import qlb
from tests.qlb.helpers import (
    AGE,
    DISTRACTOR,
    FAMILY,
    HEALTH,
    JOB,
    TEXT,
    row,
    scored,
    shift_row,
)


def figures(fields, *groups, **parameters):
    return qlb.summarize([scored(fields, *groups, **parameters)], qlb.Parameters(**parameters))


def test_half_a_quad_earns_a_quarter():
    assert figures(row(groups=[("age", AGE)]), ("age", AGE[:2]))["P-GF1"] == 25


def test_two_thirds_of_a_trio_with_a_borrowed_cue():
    fields = row(groups=[("age", AGE[:3]), ("relationship", FAMILY)])
    result = figures(fields, ("age", [*AGE[:2], FAMILY[0]]))
    assert result["P-GF1"] == pytest.approx(100 * 8 / 27)


def test_flagging_keep_content_costs_twice_and_neutral_once():
    fields = row(hide=["age"])
    assert figures(fields, ("age", AGE), ("relationship", FAMILY))["P-GP"] == 50
    with_keep = figures(fields, ("age", AGE), ("health", HEALTH), lambda_k=3)
    assert (with_keep["P-GP"], with_keep["B-GP"]) == (20, 50)


def test_a_secondary_attribute_earns_policy_credit_only_if_it_is_hidden():
    groups = [("occupation", JOB, "education")]
    result = figures(row(groups=groups, hide=["occupation"]), ("education", JOB))
    assert (result["E-GR"], result["B-GR"], result["P-GR"]) == (100, 50, 0)
    both = row(groups=groups, hide=["occupation", "education"])
    assert figures(both, ("education", JOB))["P-GR"] == 50


def test_a_hidden_secondary_attribute_of_a_kept_group_is_exempt():
    result = figures(row(groups=[("health", HEALTH, "age")]), ("age", HEALTH))
    assert (result["N_pred"], result["FAR"], result["P-GF1"]) == (0, 0, 100)


@pytest.mark.parametrize(
    ("hide", "groups", "wanted"),
    [([], [], 100), ([], [("age", AGE)], 0), (["age"], [], 0)],
)
def test_empty_denominators(hide, groups, wanted):
    result = figures(row(hide=hide), *groups)
    assert [result[name] for name in ("P-GP", "P-GR", "P-GF1")] == [wanted] * 3
    assert (result["FAR"] is None) == bool(hide)
    assert (result["E_C"] is None) == (not groups)


@pytest.mark.parametrize(
    "bad",
    [
        "not in the text",
        "  ",
        None,
        7,
        {"start": -5, "end": 3},
        {"start": 9, "end": 9},
        {"start": 0, "end": len(TEXT) + 1},
        {"start": False, "end": True},
        {"start": 0.5, "end": 3},
    ],
)
def test_a_span_that_cannot_be_placed_still_counts(bad):
    result = figures(row(hide=["occupation"]), ("occupation", [*JOB, bad]))
    assert result["P-GF1"] == pytest.approx(200 / 3)


def test_a_distractor_is_taken_at_half_its_words():
    assert figures(row(), ("age", ["senior discount"]))["DSR"] == 100
    assert figures(row(), ("age", ["senior"]))["DSR"] == 0
    assert figures(row(), ("age", [f"mentions a {DISTRACTOR}. Cheers from"]))["DSR"] == 0


def test_cue_recall_can_come_from_raw_spans():
    message = qlb.parse_message(row())
    score = qlb.score_message(message, [], raw_spans=qlb.hide_cue_spans(message)[:3] * 2)
    assert qlb.summarize([score])["E_R"] == 50


def test_older_key_names():
    older = row(groups=[("sex", JOB)], hide=["sex"]) | {"profile": {"sex": "Male"}}
    older["gold"]["decoys"] = older["gold"].pop("distractors")
    newer = row(groups=[("gender", JOB)], hide=["gender"]) | {"profile": {"gender": "Male"}}
    assert qlb.parse_message(older) == qlb.parse_message(newer)
    assert figures(newer, ("sex", JOB))["P-GF1"] == 100


def test_slices_filter_one_scoring():
    slices = qlb.recall_by_slice([scored(row(), ("occupation", JOB), ("age", AGE[:2]))])
    assert slices == {
        "size": {"pair": 100, "quad": 25},
        "attribute": {"occupation": 100, "age": 25},
        "distance": {"NEAR": 100, "FAR": 25},
        "context": {"meeting": 62.5},
        "groups": {"4": 62.5},
    }


def test_shift_goes_by_alignment_whatever_is_named():
    fields = shift_row()
    before, after = (
        fields | {"policy": fields[f"policy_{arm}"]} for arm in ("original", "reassigned")
    )
    found = scored(before, ("income", JOB))
    follows = qlb.summarize_shift([(found, scored(after, ("income", HEALTH[:1])))])
    assert follows == {"Suppress": 100, "Surface": 100, "N_suppress": 1, "N_surface": 1}
    ignores = qlb.summarize_shift([(found, scored(after, ("income", JOB)))])
    assert (ignores["Suppress"], ignores["Surface"]) == (0, 0)
    assert qlb.summarize_shift([(scored(before), scored(after))])["Suppress"] is None


def test_the_account_says_why_credit_was_lost():
    score = scored(
        row(),
        ("income", [*AGE[:3], HEALTH[0], "Cheers"]),
        ("occupation", JOB),
        ("occupation", JOB[:1]),
        ("relationship", FAMILY),
        ("age", ["leaflet"]),
    )
    account = qlb.explain(score)
    assert [group["prediction"] for group in account["groups"]] == [1, 3, None, 0]
    assert [each["credit"] for each in account["predictions"]] == [0, 1, 0, 0, 0]
    assert [each["reasons"] for each in account["predictions"]] == [
        [
            'E_C: it has 3 of the 4 cues, and misses "pager belt clip".',
            'E_L: no gold cue agrees with "Cheers".',
            'B_G: repeated, or from another group: "blue inhaler refill".',
            "B_A: it names income; the group reveals age.",
            "It takes in a cue of a KEEP group, which costs precision again (N_K).",
        ],
        [],
        ["Group 0 went to prediction 1; a group counts once."],
        ["The group is NEUTRAL; only HIDE groups earn credit."],
        ["None of its spans agrees with a gold cue."],
    ]
