from pathlib import Path
from types import SimpleNamespace

import pytest

import spia_eval
from tests.helpers import failed_ids, score_spans

FAULTY = """
import os, signal, sys, time

print("loading")

def mask(text):
    print("working")
    if "Tomas" in text:
        raise ValueError("no Tomas")
    if "Lena" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if "Ravi" in text:
        time.sleep(600)
    if "Mira" in text:
        sys.exit(0)
    return "Yesterday <PERSON> rang about the invoice."
"""


def test_a_function_that_raises_dies_or_hangs_costs_only_those_documents():
    Path("faulty.py").write_text(FAULTY)
    run = score_spans("py:faulty:mask", timeout=3, jobs=2)
    assert {record.id: record.errors.get("anonymizer") for record in run.records()} == {
        "d0": None,
        "d1": "ValueError: no Tomas",
        "d2": "its process was killed by signal 9",
        "d3": "no answer within 3 s (--timeout allows more)",
        "d4": "SystemExit: 0",
        "d5": None,
    }
    assert (run.exit_code, run.results[0].failed) == (3, 4)
    assert run.results[0].metrics["token_recall"].value == 1


@pytest.mark.parametrize(
    "answer",
    [
        None,
        7,
        b"text",
        ["text"],
        ("text", "spans"),
        ("text", [(0, 999)]),
        {"text": "x"},
        (None, []),
    ],
)
def test_an_answer_that_is_not_text_is_a_failure_and_never_protection(answer):
    run = score_spans(lambda text: answer)
    assert len(failed_ids(run)) == 6
    assert run.results[0].metrics["token_recall"].value is None
    assert run.results[0].why_null["token_recall"] == "every document failed"


@pytest.mark.parametrize(
    "span",
    [(10, 18), [10, 18, "PERSON"], SimpleNamespace(start=10, end=18), {"start": 10, "end": 18}],
)
def test_spans_come_in_everyday_shapes(span):
    run = score_spans(lambda text: (text[:10] + "<PERSON>" + text[18:], [span]), limit=1)
    assert [record.spans for record in run.records()] == [[(10, 18)]]


def test_an_empty_output_is_an_answer_with_a_warning():
    (result,) = spia_eval.run(lambda text: "", "sample", limit=4).results
    assert result.failed == 0
    assert [result.metrics[name].value for name in ("token_recall", "cpr", "rouge_l")] == [1, 1, 0]
    assert any("little text" in warning.message.lower() for warning in result.warnings)


def test_a_function_that_asks_for_it_gets_the_policy():
    seen = []
    spia_eval.run(lambda text, policy: seen.append(policy) or text, "qlb-sample", limit=1)
    assert set(seen[0]) == {"hide", "keep", "neutral"}


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("py:absent:mask", "No module named 'absent'"),
        ("py:tool:absent", "has no attribute 'absent'"),
        ("py:tool:VALUE", "is not a function"),
        ("py:tool", "needs both parts"),
        ("py:", "incomplete"),
    ],
)
def test_a_function_that_does_not_load_stops_the_run(method, message):
    Path("tool.py").write_text("VALUE = 1")
    with pytest.raises(spia_eval.InputError, match=message):
        score_spans(method)


def test_outputs_are_reused_only_when_a_version_vouches_for_them():
    def output(reply, **options):
        Path("tool.py").write_text(f"def mask(text): return {reply!r}")
        return next(score_spans("py:tool.py:mask", limit=1, **options).records()).output

    assert output("a") == "a"
    assert output("bb") == "bb"
    assert output("ccc", method_version="1") == "ccc"
    assert output("dddd", method_version="1") == "ccc"
    assert output("eeeee", method_version="2") == "eeeee"
    assert output("ffffff", method_version="2", cache=False) == "ffffff"
