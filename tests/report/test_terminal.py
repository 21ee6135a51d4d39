import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from spia_eval.evaluators.registry import METRICS
from spia_eval.report.escaping import for_terminal, one_line
from spia_eval.report.terminal import print_usage
from spia_eval.store.schema import GateOutcome, RoleUsage
from tests.report.builders import (
    HOSTILE,
    VALUES,
    WEAK,
    compared,
    printed,
    prose,
    result,
    summary,
    summary_saying,
)


def row(output, label):
    return next(line for line in output.splitlines() if line.startswith(f"{label}  ")).rstrip()


def test_one_method_has_its_datasets_side_by_side_with_intervals_and_controls():
    output = printed(summary(result(), result(dataset="panorama")), verbose=True)
    for name, value in VALUES.items():
        assert row(output, METRICS[name].label).count(f"{value:.3f}") == 2
    assert row(output, "CPR").endswith("0.614 (.584-.654)  0.614 (.584-.654)")
    assert "facts not inferred" in row(output, "CPR")


@pytest.mark.parametrize("methods", [1, 3, 4, 13])
@pytest.mark.parametrize("name", ["m", "deid-gpt:provider/some-long-model-name-", "匿名化"])
def test_every_figure_is_whole_within_80_columns(methods, name):
    every = [
        {metric: (100 + 14 * i + n) / 1000 for i, metric in enumerate(METRICS)}
        for n in range(methods)
    ]
    results = [result(f"{name}{n}", values=values) for n, values in enumerate(every)]
    table = printed(summary(*results), verbose=True).partition("Signatures")[0]
    assert max(map(cell_len, table.splitlines())) <= 80
    shown = re.findall(r"\b0\.\d{3}\b", table)
    assert set(shown) == {f"{value:.3f}" for values in every for value in values.values()}
    assert len(re.findall(r"\(\.\d{3}-\.\d{3}\)", table)) == methods * len(METRICS)


@pytest.mark.parametrize("width", [10, 60])
def test_a_narrow_terminal_cuts_no_number(width):
    output = printed(summary(result(), result("mine")), width, verbose=True)
    assert all(f"{value:.3f}" in output for value in VALUES.values())
    assert output.count("(.584-.654)") == 2


def test_a_leak_is_never_rounded_away():
    output = printed(summary(result(values={"token_recall": 0.99996})))
    assert "0.999" in row(output, "Token recall")


def test_a_warning_is_given_once_and_marks_what_it_voids():
    output = printed(summary(result(warnings=[WEAK]), result("mine", warnings=[WEAK]), result("c")))
    assert prose(output).count(WEAK.message) == 1
    assert f"For presidio, mine: {WEAK.message}" in output
    assert re.findall(r"0\.614(.)", row(output, "CPR")) == ["!", "!", " "]
    assert "!" not in row(output, "ROUGE-L")


def test_it_says_why_a_value_is_null():
    partial = result(
        "mine",
        values={"rouge_l": 0.5},
        evaluators=["inference", "utility"],
        why_null={"cpr": "every document failed"} | dict.fromkeys(list(VALUES)[:3], "left out"),
    )
    output = printed(summary(result(), partial), verbose=True)
    assert row(output, "CPR").endswith("n/a")
    assert "CPR (every document failed)" in prose(output)
    assert "For mine: the spans metrics (left out)" in output
    assert "Utility (needs --judge)" in prose(output)


def test_failures_stand_before_the_figures_and_with_their_reasons():
    failed = result(failed=3, failures={"anonymizer: timed out": 3})
    output = printed(summary(failed, incomplete=True))
    assert output.index("presidio (3 failed)") < output.index("0.614")
    assert "3 of 144 documents failed: anonymizer: timed out (3)" in prose(output)
    assert "This run is incomplete." in output


def test_a_run_with_nothing_scored_shows_no_figure():
    output = printed(summary(result(values={}, failed=144, evaluators=["spans"])))
    assert "144 of 144 documents failed" in output
    assert "%" not in output


@pytest.mark.parametrize(("p_holm", "mark"), [(0.012, "*"), (0.2, " ")])
def test_differences_and_the_frontier(p_holm, mark):
    output = printed(
        summary(result(), result("mine"), comparison=compared(p_holm=p_holm)), verbose=True
    )
    assert f"+0.052{mark.strip()} (-0.021, +0.083) p = {p_holm:.3f}" in output
    assert "tab: mine (not beaten on both CPR and ROUGE-L)" in output


def test_results_under_different_conditions_do_not_share_a_block():
    output = printed(summary(result(), result("mine", settings={"protocol": "paper"})))
    assert "tab (protocol strict), 144 documents" in output
    assert "tab (protocol paper), 144 documents" in output
    assert row(output, "CPR").count("0.614") == 1


def test_it_says_where_lower_is_better_and_what_the_paper_protocol_overlooks():
    said = ["except for Groups intact", "count some readable words as masked"]
    output = printed(
        summary(result(values={"groups_intact": 0.4}, settings={"protocol": "paper"})), verbose=True
    )
    assert all(words in prose(output) for words in said)
    assert not any(words in prose(printed(summary())) for words in said)


def test_gates_come_last():
    gate = GateOutcome(
        gate="cpr=0.8", dataset="tab", method="presidio", passed=False, tested=0.6, reason="too low"
    )
    assert printed(summary(gates=[gate])).endswith("FAILED cpr=0.8, presidio on tab: too low\n")


def test_every_part_of_every_signature_is_printed():
    results = [result(m, d, settings={"method": m}) for m in ("a", "b") for d in ("tab", "posts")]
    output = printed(summary(*results), verbose=True)
    assert all(one.signature in output for one in results)


def test_usage_gives_costs_and_never_guesses_one():
    def used(cost):
        return RoleUsage(
            models=["m"], calls=2, cached_calls=1, input_tokens=1200, output_tokens=30, cost=cost
        )

    stream = io.StringIO()
    print_usage({"judge": used(0.004), "adversary": used(None)}, Console(file=stream, width=100))
    assert stream.getvalue().splitlines() == [
        "- judge (m): 2 calls and 1 cached, 1,200 tokens in, 30 out, $0.0040",
        "- adversary (m): 2 calls and 1 cached, 1,200 tokens in, 30 out, price unknown",
    ]


@pytest.mark.parametrize("text", HOSTILE)
def test_markup_and_escape_codes_stay_text(text):
    output = printed(summary_saying(text), width=200)
    assert f"Notes\n- {one_line(text)}\n" in output
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", output)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_an_output_that_is_not_utf8(encoding):
    output = printed(summary_saying("匿 😀"), encoding=encoding)
    assert r"\u533f \U0001f600" in output
    assert "0.614" in row(output, "CPR")


@given(st.text(st.characters()))
def test_for_terminal_leaves_nothing_that_a_terminal_acts_on(text):
    shown = for_terminal(text)
    assert not re.search(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]", shown.encode())
    assert shown == text or not text.isprintable()
