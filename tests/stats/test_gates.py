import pytest
from hypothesis import given
from hypothesis import strategies as st

from adversaries.support.errors import InputError
from spia_eval.evaluators.registry import METRICS
from spia_eval.stats.gates import Gate, check_gates, check_no_drop, parse_gate
from spia_eval.stats.tally import Tally
from spia_eval.store.schema import Record, StoredEvaluation
from tests.stats.builders import FAILED, result_of, scored

GOOD = [0.7, 0.9] * 20
WORSE = [0.6, 0.7] * 20


def check(text, *results):
    return check_gates([parse_gate(text)], results, 0)


def no_drop(earlier, now):
    (outcome,) = check_no_drop(earlier if isinstance(earlier, list) else [earlier], [now], 0)
    return outcome


def test_gates_are_read_whatever_their_case_and_spacing():
    assert parse_gate("cpr=0.8") == Gate("cpr", 0.8)
    assert parse_gate(" ER_di.LOW = .95 ") == Gate("er_di", 0.95, low=True)
    assert str(parse_gate("cpr.low=1.0")) == "cpr.low=1"


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("crp=0.8", "Did you mean cpr"),
        ("token-recall=0.8", "Did you mean token_recall"),
        ("cpr=80", "Did you mean cpr=0.8?"),
        ("cpr.low=80%", "Did you mean cpr.low=0.8?"),
        ("cpr=1%", "Did you mean cpr=0.01?"),
        ("cpr=0,8", "Did you mean cpr=0.8?"),
        *((f"cpr={bad}", "from 0 to 1") for bad in ("nan", "inf", "-0.1", "", "high", "101")),
        *((bad, "METRIC=VALUE") for bad in ("cpr", "cpr>=0.8", "cpr.high=0.8", "=0.8", "")),
    ],
)
def test_a_bad_gate_gets_a_remedy(text, remedy):
    with pytest.raises(InputError) as raised:
        parse_gate(text)
    assert remedy in str(raised.value)


@given(st.sampled_from(["", "cpr", "cpr=", "cpr.low="]), st.text())
def test_any_text_is_a_gate_or_an_input_error(start, rest):
    try:
        gate = parse_gate(start + rest)
    except InputError:
        return
    assert gate.metric in METRICS and 0 <= gate.threshold <= 1


@pytest.mark.parametrize("metric", ["cpr_chance", "cpr_original"])
def test_a_floor_that_a_leak_would_pass_is_warned_of(metric, caplog):
    parse_gate("cpr=0.1")
    assert not caplog.text
    parse_gate(f"{metric}=0.1")
    assert "can pass on a leak" in caplog.text


def test_a_gate_tests_the_value_or_the_low_end():
    result = scored("m", GOOD)
    texts = ("cpr=0.8", "cpr=0.801", "cpr.low=0.8", "cpr.low=0.75")
    assert [check(text, result)[0].passed for text in texts] == [True, False, False, True]
    assert check("cpr.low=0.8", result)[0].tested == result[0].metrics["cpr"].low


def test_a_narrow_miss_is_not_rounded_up_to_the_threshold():
    assert check("cpr=0.8", scored("m", [0.79996]))[0].reason == "cpr is 0.79996, under 0.8"


def test_null_and_voided_metrics_miss_even_a_gate_of_zero():
    (null,) = check("utility=0", scored("m", GOOD))
    (voided,) = check("cpr=0", scored("m", GOOD, voids=["cpr"]))
    (all_failed,) = check("cpr=0", scored("m", [FAILED] * 3))
    assert not (null.passed or voided.passed or all_failed.passed)
    assert "needs --judge" in null.reason and "too weak" in voided.reason
    assert check("rouge_l=0.5", scored("m", GOOD, voids=["cpr"]))[0].passed


def test_failures_count_as_fully_leaked():
    result = scored("m", [1] * 30 + [FAILED] * 10)
    assert result[0].metrics["cpr"].value == 1
    (outcome,) = check("cpr=0.8", result)
    assert (outcome.passed, outcome.tested) == (False, 0.75)
    assert "10 failed documents" in outcome.reason
    assert check("cpr.low=0.7", result)[0].tested < 0.65


def test_a_partial_failure_is_charged_only_for_the_part_that_failed():
    tally = Tally()
    overlap = {"texts": 1, "rouge_l": 0.9}
    rated = StoredEvaluation(counts=overlap | {"rated_texts": 1, "meaning": 0.8})
    record = Record(dataset="d", method="m", id="1", text="", evaluations={"utility": rated})
    tally.add(record)
    failure = {
        "id": "2",
        "evaluations": {"utility": StoredEvaluation(counts=overlap)},
        "errors": {"utility": "the judge failed"},
        "forfeits": {"utility": {"rated_texts": 1, "meaning": 0}},
    }
    tally.add(record.model_copy(update=failure))
    result = result_of(tally, "m", "d", ["utility"]), tally
    (kept,), (charged,) = check("rouge_l=0.9", result), check("meaning=0.8", result)
    assert kept.passed and "failed" not in kept.reason
    assert (charged.passed, charged.tested) == (False, 0.4)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6), st.sampled_from(["cpr", "cpr.low"]))
def test_a_failure_never_helps(rates, name):
    without, with_one = (check(f"{name}=0", scored("m", rates + more)) for more in ([], [FAILED]))
    assert with_one[0].tested <= without[0].tested


def test_a_gate_applies_where_its_evaluator_ran_and_is_missed_if_it_ran_nowhere():
    people = scored("m", GOOD, dataset="tab")
    cues = scored("m", GOOD, dataset="qlb", evaluators=("cues",))
    for text, expected in (
        ("cpr=0.5", [("tab", True)]),
        ("groups_broken=0.5", [("qlb", True)]),
        ("token_recall=0", [("tab", False), ("qlb", False)]),
    ):
        assert [(each.dataset, each.passed) for each in check(text, people, cues)] == expected


def test_a_drop_is_watched_only_where_higher_is_more_private():
    watched = [metric for metric in METRICS.values() if metric.watched]
    assert {"cpr", "er_di", "groups_broken", "identifiers_removed"} <= {m.name for m in watched}
    assert not any(metric.control or metric.lower_is_better for metric in watched)


def test_only_a_significant_drop_in_privacy_fails():
    earlier = scored("m", GOOD)
    dropped = no_drop(earlier, scored("m", WORSE))
    assert not dropped.passed and "cpr changed by -0.150" in dropped.reason
    assert no_drop(scored("m", WORSE), earlier).passed
    assert no_drop(earlier, scored("m", [0.5, 1, *GOOD[2:]])).passed
    assert no_drop(earlier, scored("m", GOOD, overlap=0.1)).passed


def test_new_failures_are_a_drop_and_old_ones_do_not_lower_the_bar():
    failing = scored("m", GOOD[:30] + [FAILED] * 10)
    assert not no_drop(scored("m", GOOD), failing).passed
    earlier = scored("m", GOOD[:20] + [FAILED] * 20)
    assert not no_drop(earlier, scored("m", WORSE[:20] + [1] * 20)).passed


def test_a_drop_on_too_few_documents_to_test_is_not_waved_through():
    outcome = no_drop(scored("m", [1] * 4), scored("m", [0] * 4))
    assert not outcome.passed and "too few documents" in outcome.reason
    assert no_drop(scored("m", [1] * 4), scored("m", [1] * 4)).passed


def test_the_earlier_method_is_the_namesake_or_the_only_one():
    several = [scored("a", WORSE), scored("b", GOOD)]
    assert no_drop(several, scored("a", WORSE)).passed
    assert not no_drop(several, scored("b", WORSE)).passed
    assert no_drop(scored("v1", GOOD), scored("v2", GOOD)).passed
    ambiguous = no_drop(several, scored("c", GOOD))
    assert not ambiguous.passed and "LABEL=" in ambiguous.reason


@pytest.mark.parametrize(
    ("earlier", "now", "why"),
    [
        ({"protocol": "paper"}, {}, "differs in protocol (strict against paper)"),
        ({"dataset": "posts"}, {}, "differs in data"),
        ({"evaluators": ("utility",)}, {}, "no privacy metric in common"),
        ({"voids": ["cpr"]}, {}, "in the earlier run, cpr cannot be trusted"),
        ({}, {"voids": ["cpr"]}, "cpr cannot be trusted"),
        ({}, {"inference_rules": "2"}, "inference evaluator differ"),
    ],
)
def test_with_nothing_to_hold_a_run_to_the_gate_is_missed(earlier, now, why):
    outcome = no_drop(scored("m", GOOD, **earlier), scored("m", GOOD, **now))
    assert not outcome.passed and why in outcome.reason
