"""`format-1` is a run of the fictional samples as format 1 stores it. It is never regenerated."""

import json
import shutil
from pathlib import Path

import pytest

import spia_eval
from tests.helpers import invoke, read_jsonl

FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture
def stored():
    return shutil.copytree(FORMAT_1, Path("stored"))


def assert_holds(whole, part):
    """Later formats may add keys."""
    if isinstance(part, dict):
        for key, value in part.items():
            assert_holds(whole[key], value)
    elif isinstance(part, list):
        for ours, theirs in zip(whole, part, strict=True):
            assert_holds(ours, theirs)
    else:
        assert whole == part


def test_format_1_opens_whole(stored):
    run = spia_eval.load_run(stored)
    summary = json.loads((stored / "run.json").read_bytes())
    assert summary.pop("schema") == 1
    assert_holds(json.loads(run.to_json()), summary)
    records = [record.model_dump(mode="json") for record in run.records()]
    assert_holds(records, read_jsonl(stored / "records.jsonl"))
    assert (len(records), run.exit_code) == (12, 1)
    assert list(run.to_frame()["failed"]) == [0, 1, 0, 0]


def test_format_1_is_reported_and_compared(stored):
    assert "digits" in invoke("report", stored).stdout
    report = (stored / "report.html").read_text("utf-8")
    assert "Wroblewska" in report
    assert "cannot read this one" in report
    then = spia_eval.load_run(stored).summary.comparison.differences
    now = spia_eval.compare([stored]).summary.comparison.differences
    gaps = {(each.dataset, each.metric): each.value for each in now}
    assert len(then) > 10
    assert [gaps[each.dataset, each.metric] for each in then] == pytest.approx(
        [d.value for d in then]
    )


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("run.json", lambda text: text[:-20], "is damaged"),
        ("run.json", lambda text: "[]", "is damaged"),
        ("run.json", lambda text: text.replace('"schema": 1', '"schema": 99'), "Upgrade"),
        ("records.jsonl", lambda text: text[:-20], "line 12"),
        ("records.jsonl", lambda text: text.partition("\n")[2], "has 11 records"),
    ],
)
def test_a_damaged_run_is_never_read_as_a_smaller_one(stored, file, damage, message):
    (stored / file).write_text(damage((stored / file).read_text()))
    with pytest.raises(spia_eval.InputError, match=message):
        spia_eval.compare([stored])
