"""How a user's method is signed, swept and resumed."""

import json
from functools import partial
from pathlib import Path

import pytest

import spia_eval
from tests.helpers import calls, invoke, read_jsonl, score_spans

CUT = "def cut(text, keep=0, mark='.'):\n    return text[:keep] + mark\n"


def cut(text, keep=0, api_key=""):
    return text[:keep]


def test_partials_sign_with_their_arguments_and_never_with_a_secret():
    run = score_spans([partial(cut, keep=keep, api_key="hunter2") for keep in (5, 50)])
    assert [result.settings["method"] for result in run.results] == ["py:cut"] * 2
    assert [result.settings["method_arguments"][-7:] for result in run.results] == [
        ",keep=5",
        "keep=50",
    ]
    assert "hunter2" not in run.to_json()


def test_a_sweep_runs_each_value_as_a_method():
    Path("tool.py").write_text(CUT)
    run = score_spans(["none", "mine=py:tool:cut"], sweep="keep=0, 14,99", limit=1)
    assert [(r.method, r.settings.get("method_sweep")) for r in run.results] == [
        ("none", None),
        *((f"mine keep={keep}", "mine") for keep in (0, 14, 99)),
    ]
    assert [result.metrics["token_recall"].value for result in run.results] == [0, 1, 0.5, 0]


@pytest.mark.parametrize(
    ("method", "sweep", "message"),
    [
        ("none", "keep=1", "this run has none"),
        (cut, "kept=1", "unexpected keyword argument 'kept'"),
        (cut, "keep", "Write NAME=V1,V2"),
        (cut, {"keep": [1, 1]}, "the same value twice"),
    ],
)
def test_a_bad_sweep_is_refused(method, sweep, message):
    with pytest.raises(spia_eval.InputError, match=message):
        score_spans(method, sweep=sweep)


def interrupted(method, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            "spia_eval.runs.summary.Summarizer.add",
            lambda *_: (_ for _ in ()).throw(KeyboardInterrupt),
        )
        score_spans(method)


@pytest.mark.parametrize("method", ["py:tool:mask", "cmd:python tool.py"])
def test_an_interrupted_run_is_resumed_only_while_the_code_is_the_same(method, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("tool.py").write_text(
        "import json, sys\nfrom rules import mask\n"
        "if __name__ == '__main__':\n"
        "    for row in map(json.loads, sys.stdin):\n"
        "        print(json.dumps(row | {'anonymized_text': mask(row['text'])}), flush=True)\n"
    )
    Path("rules.py").write_text("def mask(text): return 'Somebody rang.'")
    interrupted(method, monkeypatch)
    resumed = score_spans(method, resume=True)
    assert resumed.results[0].reused_outputs == 6
    assert any("6 stored outputs" in note for note in resumed.summary.notes)

    interrupted(method, monkeypatch)
    Path("rules.py").write_text("def mask(text): return text")
    edited = score_spans(method, resume=True, fail_under="token_recall=0.95")
    assert (edited.results[0].reused_outputs, edited.exit_code) == (0, 1)


def test_a_second_run_on_one_folder_is_refused_at_once():
    refusals = []

    def meanwhile(text):
        done = invoke("run", "--method", "none", "--dataset", "calls.jsonl", "--out", "out")
        refusals.append((done.exit_code, "Another run is writing to out" in done.stderr))
        return text

    assert score_spans(meanwhile, limit=1, out="out").exit_code == 0
    assert refusals == [(2, True)]
    assert spia_eval.load_run("out").results[0].method == "meanwhile"


def test_export_fetch_and_detect_are_functions():
    assert spia_eval.export(calls(), "texts.jsonl", limit=2) == 2
    assert [sorted(each) for each in read_jsonl("texts.jsonl")] == [["id", "text"]] * 2
    assert spia_eval.fetch("sample") == ["sample"]
    found = spia_eval.detect("presidio", "qlb-sample", limit=2, out="found", jobs=1)
    assert found == json.loads(Path("found/result.json").read_text())
    assert (found["N_docs"], len(read_jsonl("found/predictions.jsonl"))) == (2, 2)
