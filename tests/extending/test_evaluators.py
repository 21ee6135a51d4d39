"""A user's metrics."""

import math
from pathlib import Path

import pytest

import spia_eval
from spia_eval import Evaluation, Evaluator, Metric, ratio
from tests.helpers import calls, failed_ids, invoke

HIDDEN = "def nameGone(original, output):\n    return '<PERSON>' in output\n"


def score(evaluators, methods="none", **options):
    return spia_eval.run(methods, calls(), evaluators=evaluators, jobs=1, **options)


def test_a_function_becomes_a_metric_that_outlives_its_plug_in():
    Path("own.py").write_text(HIDDEN)
    for method, exit_code in (("none", 1), ("oracle", 0)):
        gate = {"fail_under": "namegone=0.5", "out": method}
        assert score("py:own:nameGone", method, **gate).exit_code == exit_code
    Path("own.py").unlink()
    compared = spia_eval.compare(["none", "oracle"])
    (difference,) = compared.summary.comparison.differences
    assert (difference.metric, difference.value) == ("nameGone", 1)
    assert list(compared.to_frame()["nameGone"]) == [0, 1]
    assert 0 < compared.results[1].metrics["nameGone"].low < 1
    for shown_as in ("table", "markdown", "csv", "latex"):
        assert "nameGone" in invoke("report", "oracle", "--format", shown_as).stdout
    assert "nameGone" in Path("oracle/report.html").read_text("utf-8")


@pytest.mark.parametrize("value", [None, 1.5, -0.1, math.nan, "1", [1]])
def test_what_is_no_share_fails_the_document_and_counts_as_nothing_in_a_gate(value):
    def rating(original, output):
        return value if "Ana" in original else 1

    run = score([rating], max_failures=1, fail_under="rating=0.9")
    assert (failed_ids(run), run.results[0].metrics["rating"].value) == (["d0"], 1)
    assert (run.summary.gates[0].tested, run.exit_code) == (pytest.approx(5 / 6), 1)


class Letters(Evaluator):
    name = "letters"
    metrics = (
        Metric("letters_kept", "Kept", "Letters kept.", ratio("after", "before"), "before"),
        Metric("squared", "Squared", "", lambda t: ratio("after", "before")(t) ** 2, "before"),
    )

    def evaluate(self, case):
        return Evaluation({"before": len(case.document.text), "after": len(case.output.text)})

    def forfeit(self, document):
        return {"before": len(document.text), "after": 0}


def test_a_class_may_have_any_formula_and_the_simple_ones_are_stored():
    run = score([Letters], ["none", lambda text: ""], out="out")
    assert {d.metric: d.value for d in run.summary.comparison.differences} == {
        "letters_kept": -1,
        "squared": -1,
    }
    again = spia_eval.compare(["out"]).summary
    assert [each.metric for each in again.comparison.differences] == ["letters_kept"]
    assert any("squared cannot be tested" in note for note in again.notes)


def test_an_evaluator_may_need_the_whole_corpus():
    class Longest(Letters):
        combines = True

        def combine(self, evaluations):
            longest = max(each.counts["before"] for each in evaluations())
            for each in evaluations():
                yield Evaluation({"before": 1, "after": each.counts["before"] == longest})

    run = score([Longest], ["none", "oracle"])
    longest = [r.id for r in run.records() if r.evaluations["letters"].counts["after"]]
    assert longest == ["d2", "d5"] * 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise RuntimeError('no licence')", "RuntimeError: no licence"),
        ("it = 3", "is not a function"),
        ("def it(text): return 1", r"must take \(original, output\)"),
        ("class it: name = 'mine'", "lacks metrics, evaluate, forfeit"),
        ("class it(Letters): name = 'spans'", "The name spans is taken"),
        ("class it(Letters): metrics = ['cpr']", "must be a list of spia_eval.Metric"),
        ("class it(Letters): name = 'a|b'", "cannot name an evaluator"),
    ],
)
def test_a_bad_plug_in_stops_the_run_with_its_cause(source, message, tmp_path):
    module = f"bad_{abs(hash(source))}"
    header = "from tests.extending.test_evaluators import Letters\n"
    Path(f"{module}.py").write_text(header + source)
    with pytest.raises(spia_eval.InputError, match=message):
        score(f"spans,py:{module}:it")


def test_a_metric_outside_0_to_1_is_refused():
    with pytest.raises(spia_eval.InputError, match="must be 0 to 1"):
        score([Letters], lambda text: text * 2)
