import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.interval_coverage import CORPORA, RATE, paired_trials
from spia_eval.evaluators.base import Metric, ratio
from spia_eval.stats.counts import BLOCK, CountTable
from spia_eval.stats.resampling import MOST_UNGROUPED
from spia_eval.stats.statistics import estimate_metrics, holm, paired_difference, swaps_for
from tests.stats.builders import table_of


def rates(values):
    return table_of({"protected": value, "labels": 1} for value in values)


@pytest.mark.parametrize("count", [10, 2 * BLOCK + 3])
def test_the_p_value_is_that_of_scipys_paired_permutation_test(count):
    random = np.random.default_rng(3)
    ours, theirs = random.random((2, count))
    reference = stats.permutation_test(
        (ours - theirs,), np.mean, permutation_type="samples", random_state=0
    )
    difference = paired_difference(rates(ours), rates(theirs), RATE, 0)
    assert difference.value == pytest.approx(reference.statistic)
    assert difference.p_value == pytest.approx(reference.pvalue, abs=0.03)


def test_pairing_finds_a_small_steady_gain_among_very_different_documents():
    base = np.linspace(0, 0.9, 60)
    difference = paired_difference(rates(base + np.tile([0.01, 0.03], 30)), rates(base), RATE, 0)
    assert 0.015 < difference.low < 0.02 < difference.high < 0.025
    assert difference.p_value == 0.0001


def test_equal_tables_do_not_differ_and_are_not_known_to_be_equal():
    table = rates(np.linspace(0, 1, 40))
    difference = paired_difference(table, table, RATE, 0)
    assert (difference.value, difference.p_value) == (0, 1)
    assert difference.low == -difference.high < -0.05


def test_four_documents_that_differ_prove_nothing():
    difference = paired_difference(rates([1] * 150), rates([0] * 4 + [1] * 146), RATE, 0)
    assert difference.p_value == pytest.approx(2 / 2**4, abs=0.01)
    assert difference.low <= 0


def test_only_documents_that_both_scored_are_paired():
    difference = paired_difference(rates([1, 1, 1]), rates([1, 1, 0, 0, 0, 0]), RATE, 0)
    assert (difference.documents, difference.value) == (3, pytest.approx(1 / 3))
    assert paired_difference(rates([1]), CountTable(), RATE, 0) is None
    assert paired_difference(rates([1]), table_of([{"labels": 0}]), RATE, 0) is None


def test_a_document_that_failed_part_way_is_paired_only_where_it_was_scored():
    rated = Metric("rated", "", "", ratio("rating", "ratings"), "ratings", "")
    whole = {"protected": 1, "labels": 1, "rating": 1, "ratings": 1}
    ours, theirs = table_of([whole]), table_of([whole, whole | {"rating": 0}])
    ours.add("00001", {"protected": 0, "labels": 1}, partial=True)
    assert paired_difference(ours, theirs, RATE, 0).documents == 2
    difference = paired_difference(ours, theirs, rated, 0)
    assert (difference.documents, difference.value) == (1, 0)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=15))
def test_swapping_the_methods_mirrors_the_result(pairs):
    ours, theirs = map(rates, zip(*pairs, strict=True))
    there, back = paired_difference(ours, theirs, RATE, 0), paired_difference(theirs, ours, RATE, 0)
    assert -1 <= there.low <= there.value <= there.high <= 1 and there.low < there.high
    assert (back.value, back.low, back.p_value) == pytest.approx(
        (-there.value, -there.high, there.p_value)
    )


def test_holm_steps_down_and_keeps_the_order_given():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]


@pytest.mark.parametrize("family", [1, 100, 5000])
def test_the_least_p_value_survives_any_familys_correction(family):
    assert family / (swaps_for(family) + 1) <= 0.01


def test_equal_methods_are_seldom_called_different_and_unequal_ones_are():
    called, held = paired_trials(CORPORA[1], 0.6, drop=0, trials=300)
    assert called <= 0.07 and held >= 0.92
    assert paired_trials(CORPORA[1], 0.6, drop=0.15, trials=30)[0] >= 0.9


def test_a_large_corpus_is_redrawn_in_groups_with_the_same_spread():
    count = MOST_UNGROUPED + 1
    random = np.random.default_rng(5)
    # Sorted, so that groups which were not dealt at random would show.
    ours = np.sort(random.random(count))
    theirs = np.clip(ours + random.normal(0.001, 0.1, count), 0, 1)
    error = np.std(ours - theirs) / count**0.5
    found = paired_difference(rates(ours), rates(theirs), RATE, 0)
    assert (found.high - found.low) / 2 == pytest.approx(1.96 * error, rel=0.08)
    assert found.p_value == pytest.approx(stats.ttest_rel(ours, theirs).pvalue, abs=0.03)
    alone = estimate_metrics(rates(ours), [RATE], 0)["rate"]
    assert (alone.high - alone.low) / 2 == pytest.approx(1.96 * ours.std() / count**0.5, rel=0.08)
