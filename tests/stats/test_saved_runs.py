"""Comparisons and gates across real run folders."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import spia_eval
from adversaries.support.errors import InputError
from spia_eval.cli import app
from spia_eval.datasets.named import SAMPLES

PAGE = Path(__file__).parents[2] / "docs" / "gates.md"


def save(out, methods, dataset="sample", **options):
    return spia_eval.run(methods, dataset, evaluators="spans", jobs=1, out=out, **options)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    save(folder / "old", {"mine": "oracle"})
    save(folder / "new", {"mine": "none"})
    return folder


def labels(run):
    return [result.method for result in run.results]


def test_saved_runs_give_the_differences_of_one_run_with_both_methods(runs):
    together = save("both", {"mine (old)": "oracle", "mine (new)": "none"}).summary
    apart = spia_eval.compare([runs / "old", runs / "new"]).summary
    assert apart.kind == "comparison" and apart.comparison == together.comparison
    recall = apart.comparison.differences[0]
    assert (recall.metric, recall.value, recall.documents) == ("token_recall", -1, 32)
    assert recall.p_holm < 0.01


def test_the_baseline_goes_by_its_new_label_or_its_old_one(runs):
    for given, expected in (("mine (new)", "mine (new)"), ("mine", "mine (old)")):
        compared = spia_eval.compare([runs / "old", runs / "new"], baseline=given)
        assert {each.baseline for each in compared.summary.comparison.differences} == {expected}


def test_folders_of_one_name_are_told_apart_by_position(runs):
    compared = spia_eval.compare([runs / "old", runs / "old"])
    assert labels(compared) == ["mine (run 1)", "mine (run 2)"]
    assert {each.p_holm for each in compared.summary.comparison.differences} == {1}


def test_the_same_data_under_another_name_is_compared(runs):
    shutil.copy(SAMPLES / "sample.jsonl", "copy.jsonl")
    compared = spia_eval.compare([runs / "old", save("copied", "none", "copy.jsonl")])
    assert {result.dataset for result in compared.results} == {"sample"}
    assert labels(compared) == ["mine", "none"] and compared.summary.comparison.differences


def test_other_data_is_shown_and_not_ranked(runs):
    save("other", "none", limit=10)
    summary = spia_eval.compare([runs / "old", "other"]).summary
    assert len(summary.results) == 2 and not summary.comparison.differences
    assert "differ in data" in summary.comparison.not_compared[0]


def test_one_run_of_one_method_has_nothing_to_compare(runs):
    (reason,) = spia_eval.compare([runs / "old"]).summary.comparison.not_compared
    assert "only one method" in reason


@pytest.mark.parametrize("change", [{"method": "stranger"}, {"id": "sample-posts-01"}])
def test_records_that_do_not_belong_to_the_run_are_refused(runs, change):
    records = Path(shutil.copytree(runs / "old", "edited")) / "records.jsonl"
    first, *rest = records.read_text().splitlines()
    records.write_text("\n".join([json.dumps(json.loads(first) | change), *rest]))
    with pytest.raises(InputError, match="does not hold the records"):
        spia_eval.compare(["edited"])


def test_a_run_that_drops_against_a_saved_one_exits_1(runs):
    run = save("both", {"same": "oracle", "worse": "none"}, fail_on_drop=runs / "old")
    assert run.exit_code == 1
    assert {gate.method for gate in run.summary.gates if not gate.passed} == {"worse"}


def test_the_documented_ci_commands_pass_and_then_catch_a_regression(monkeypatch, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text().partition("## In CI")[2], re.DOTALL)
    record, check = (shlex.split(block.replace("\\\n", ""))[1:] for block in blocks)
    Path("tests").mkdir()
    shutil.copy(SAMPLES / "sample.jsonl", "tests/labelled.jsonl")
    monkeypatch.syspath_prepend(tmp_path)
    Path("scrubber.py").write_text(
        "import pathlib\n"
        "def anonymize(text):\n"
        "    return text if pathlib.Path('regressed').exists() else '[redacted]'\n"
    )

    def exit_code(arguments):
        return (
            CliRunner().invoke(app, [*arguments, "--jobs", "1", "--evaluators", "spans"]).exit_code
        )

    assert exit_code(record) == 0
    assert exit_code(check) == 0
    Path("regressed").touch()
    assert exit_code(check) == 1
