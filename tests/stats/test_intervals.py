import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.interval_coverage import CORPORA, coverage
from spia_eval.evaluators.base import Metric, ratio, sliced
from spia_eval.stats.counts import BLOCK, CountTable
from spia_eval.stats.statistics import estimate_metrics, fill_in_estimates, small_sample_caveat
from spia_eval.store.schema import Estimate
from tests.report.builders import result
from tests.stats.builders import table_of

RATE = Metric("rate", "Rate", "", ratio("hits", "labels"), "labels", "", slices=("tag",))
documents = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 50)).map(
        lambda drawn: {"hits": drawn[0] * drawn[1], "labels": drawn[1]}
    ),
    max_size=12,
)


def rate_of(rows, seed=0):
    return estimate_metrics(table_of(rows), [RATE], seed)["rate"]


def uneven_rows(count):
    random = np.random.default_rng(1)
    sizes = random.integers(1, 30, count)
    hits = random.binomial(sizes, random.beta(3, 2, count))
    return [{"hits": hit, "labels": size} for hit, size in zip(hits, sizes, strict=True)]


@pytest.mark.parametrize("count", [150, 3 * BLOCK + 7])
def test_a_middling_interval_is_close_to_scipys_bootstrap(count):
    rows = uneven_rows(count)
    hits, sizes = (np.array([row[name] for row in rows]) for name in ("hits", "labels"))
    reference = stats.bootstrap(
        (hits, sizes),
        lambda part, whole, axis: part.sum(axis) / whole.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=4000,
        random_state=0,
    ).confidence_interval
    estimate = rate_of(rows)
    slack = 0.08 * (reference.high - reference.low)
    assert estimate.value == hits.sum() / sizes.sum()
    assert (estimate.low, estimate.high) == pytest.approx(tuple(reference), abs=slack)


@pytest.mark.parametrize("count", [1, 2, 24, 150])
def test_at_0_and_1_the_bound_is_clopper_pearsons(count):
    exact = stats.binomtest(count, count).proportion_ci(method="exact").low
    perfect = rate_of([{"hits": 7, "labels": 7}] * count)
    useless = rate_of([{"hits": 0, "labels": 7}] * count)
    assert (perfect.low, perfect.value, perfect.high) == (pytest.approx(exact), 1, 1)
    assert (useless.low, useless.value, useless.high) == (0, 0, pytest.approx(1 - exact))


def test_one_long_document_does_not_vouch_for_a_corpus():
    rows = [{"hits": 1000, "labels": 1000}] + [{"hits": 1, "labels": 1}] * 99
    assert rate_of(rows).low < 0.1


def test_documents_with_nothing_to_count_do_not_tighten_the_bound():
    rows = [{"hits": 3, "labels": 3}] * 5
    assert rate_of(rows + [{"hits": 0, "labels": 0}] * 200) == rate_of(rows)


def test_a_miss_never_raises_the_low_end():
    rows = [{"hits": 100, "labels": 100}] * 149
    perfect = rate_of([*rows, {"hits": 100, "labels": 100}])
    assert rate_of([*rows, {"hits": 99, "labels": 100}]).low <= perfect.low


def test_documents_that_happen_to_agree_leave_room_on_both_sides():
    estimate = rate_of([{"hits": 1, "labels": 2}] * 10)
    assert estimate.low < 0.4 and estimate.high > 0.6


@given(documents, st.integers())
def test_any_interval_has_width_and_holds_its_value(rows, seed):
    estimate = rate_of(rows, seed)
    if any(row["labels"] for row in rows):
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.low < estimate.high
    else:
        assert estimate == Estimate()


@given(documents, st.randoms(use_true_random=False))
def test_the_order_of_documents_and_counts_changes_nothing(rows, random):
    shuffled = CountTable()
    for index in random.sample(range(len(rows)), len(rows)):
        shuffled.add(f"{index:05}", dict(reversed(rows[index].items())))
    assert estimate_metrics(shuffled, [RATE], 0)["rate"] == rate_of(rows)
    assert shuffled.totals() == table_of(rows).totals()


def test_the_seed_moves_the_interval_and_not_the_value():
    first, second = (rate_of(uneven_rows(40), seed) for seed in (0, 1))
    assert first.value == second.value and first.low != second.low


def test_a_slice_is_estimated_as_the_metric_would_be_on_its_counts_alone():
    rows = uneven_rows(40)
    table = table_of(
        {sliced(name, "tag", "AGE"): count for name, count in row.items()}
        | {sliced("labels", "tag", "a|b=c"): 2, sliced("labels", "tag", "EMPTY"): 0}
        | {sliced("labels", "unasked", "x"): 1}
        for row in rows
    )
    filled = result()
    fill_in_estimates(filled, table, [RATE], 0)
    by_dimension = filled.breakdowns["rate"]
    assert list(by_dimension) == ["tag"] and list(by_dimension["tag"]) == ["AGE", "a|b=c"]
    labels = sum(row["labels"] for row in rows)
    assert by_dimension["tag"]["AGE"].model_dump() == rate_of(rows).model_dump() | {"count": labels}
    assert by_dimension["tag"]["a|b=c"].value == 0


def test_small_samples_get_a_warning_that_voids_nothing():
    row = {"hits": 1, "labels": 2}
    assert small_sample_caveat(table_of([row] * 30), [RATE]) is None
    assert small_sample_caveat(table_of([{"labels": 0}] * 5), [RATE]) is None
    few = small_sample_caveat(table_of([row] * 29), [RATE])
    assert "fewer than 30 documents" in few.message and not few.voids
    sparse = small_sample_caveat(table_of([row] * 4 + [{"labels": 0}] * 100), [RATE])
    assert "rate (4)" in sparse.message


def test_a_document_cannot_be_counted_twice():
    table = table_of([{"labels": 1}])
    table.add("00000", {"labels": 1})
    with pytest.raises(ValueError, match="twice"):
        table.totals()


@pytest.mark.parametrize("rate", [0.6, 0.95, 0.99])
def test_intervals_cover_on_150_clustered_uneven_documents(rate):
    held, width = coverage(CORPORA[1], rate, trials=200)
    assert held >= 0.92
    assert width < 0.14


def test_memory_does_not_grow_with_the_draws_of_a_large_corpus():
    def peak(count):
        table = table_of(uneven_rows(count))
        tracemalloc.start()
        estimate_metrics(table, [RATE], 0)
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    assert peak(6_000) < 1.5 * peak(600)


def test_statistics_import_no_heavy_library():
    code = "import sys, spia_eval.stats.comparison; print({'scipy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
