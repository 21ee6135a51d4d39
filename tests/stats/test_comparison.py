import pytest

from adversaries.support.errors import InputError
from spia_eval.stats.comparison import compare_results
from tests.stats.builders import FAILED, scored

WEAK, FAIR, STRONG = ([rate, rate + 0.1] * 20 for rate in (0.1, 0.5, 0.8))


def compare(*results, baseline=None):
    return compare_results(results, baseline=baseline, seed=0)


def gaps(comparison, metric="cpr"):
    return {
        (each.method, each.baseline): round(each.value, 6)
        for each in comparison.differences
        if each.metric == metric
    }


def test_the_first_method_is_the_baseline_unless_one_is_named():
    results = scored("a", WEAK), scored("b", FAIR), scored("c", STRONG)
    assert gaps(compare(*results)) == {("b", "a"): 0.4, ("c", "a"): 0.7}
    assert gaps(compare(*results, baseline="b")) == {("a", "b"): -0.4, ("c", "b"): 0.3}
    assert compare(*results).not_compared == []


def test_a_misspelt_baseline_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean presidio"):
        compare(scored("presidio", WEAK), scored("mine", FAIR), baseline="presidoi")


def test_a_family_is_all_the_differences_on_one_dataset():
    results = [
        scored(method, rates, dataset=dataset)
        for dataset in ("cases", "posts")
        for method, rates in (("a", WEAK), ("b", FAIR), ("c", STRONG))
    ]
    comparison = compare(*results)
    assert len(comparison.differences) == 8 and comparison.not_compared == []
    for difference in comparison.differences:
        expected = 4 * 0.0001 if difference.metric == "cpr" else 1
        assert difference.p_holm == pytest.approx(expected)


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"data": "other"}, "data (other against cases)"),
        ({"protocol": "paper"}, "protocol (paper against strict)"),
        ({"adversary": "gpt"}, "adversary (gpt against offline)"),
        ({"adversary_version": "2"}, "adversary (adversary_version: 2 against 1)"),
        ({"judge": "gpt"}, "judge (gpt against none)"),
        ({"mode": "audit"}, "mode (audit against run)"),
    ],
)
def test_results_under_other_conditions_are_ranked_apart(setting, named):
    comparison = compare(
        scored("a", WEAK), scored("b", FAIR, **setting), scored("c", STRONG, **setting)
    )
    assert gaps(comparison) == {("c", "b"): 0.3}
    assert [frontier.methods for frontier in comparison.frontiers] == [["c"]]
    assert comparison.not_compared == [
        f"On cases, b, c cannot be ranked with a: they differ in {named}."
    ]


def test_an_adversary_that_one_run_never_used_is_no_obstacle():
    full = scored("a", WEAK, evaluators=("spans", "inference"), adversary="gpt")
    comparison = compare(full, scored("b", FAIR, evaluators=("spans",)))
    assert gaps(comparison, "token_recall") == {("b", "a"): 0.4}


def test_an_evaluator_whose_own_settings_differ_is_left_out():
    comparison = compare(scored("a", WEAK), scored("b", FAIR, utility_stemmer="other"))
    assert {difference.metric for difference in comparison.differences} == {"cpr"}
    assert "utility_stemmer: other against none" in comparison.not_compared[0]


def test_the_frontier_keeps_trade_offs_and_ties():
    (frontier,) = compare(
        scored("gentle", WEAK, overlap=0.9),
        scored("beaten", FAIR, overlap=0.5),
        scored("harsh", STRONG, overlap=0.5),
        scored("twin", STRONG, overlap=0.5),
    ).frontiers
    assert (frontier.privacy_metric, frontier.utility_metric) == ("cpr", "rouge_l")
    assert frontier.methods == ["gentle", "harsh", "twin"]


def test_failing_on_the_hard_documents_wins_nothing():
    comparison = compare(scored("honest", [1, 0.4] * 20), scored("picky", [1, FAILED] * 20))
    assert gaps(comparison) == {("picky", "honest"): 0}
    assert comparison.frontiers[0].methods == ["honest"]
    assert "without 20 of 40 documents" in comparison.not_compared[0]


def test_a_method_that_scored_nothing_is_named():
    comparison = compare(scored("a", WEAK), scored("broken", [FAILED] * 40))
    assert not comparison.differences and not comparison.frontiers
    assert "broken and a have no figure" in comparison.not_compared[0]


def test_a_voided_figure_is_not_ranked():
    comparison = compare(
        scored("a", WEAK), scored("b", FAIR), scored("rewrite", STRONG, voids=["cpr"])
    )
    assert gaps(comparison) == {("b", "a"): 0.4}
    assert comparison.frontiers[0].methods == ["b"]
    assert "rewrite cannot be ranked by cpr" in comparison.not_compared[0]


def test_with_cpr_voided_for_all_the_frontier_says_it_uses_span_recall():
    options = {"evaluators": ("spans", "inference", "utility"), "voids": ["cpr"]}
    comparison = compare(scored("a", WEAK, **options), scored("b", FAIR, **options))
    assert comparison.frontiers[0].privacy_metric == "token_recall"
