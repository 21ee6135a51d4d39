import json
import shutil
import stat
from pathlib import Path

import pytest

import spia_eval
from tests.helpers import NAMES, calls, failed_ids, read_jsonl, row, score_spans, write_jsonl


def test_metrics_do_not_depend_on_the_jobs_or_the_cache():
    options = {"limit": 12, "evaluators": "spans,inference"}
    one = spia_eval.run("oracle", "sample", jobs=1, **options)
    cached = spia_eval.run("oracle", "sample", jobs=1, **options)
    two = spia_eval.run("oracle", "sample", jobs=2, cache=False, **options)
    assert one.results == cached.results == two.results
    assert list(one.records()) == list(cached.records()) == list(two.records())
    assert one.results[0].metrics["cpr_chance"].value > one.results[0].metrics["cpr_original"].value


def test_a_changed_label_or_protocol_is_scored_afresh():
    def precision(**options):
        result = score_spans("none", "calls.jsonl", **options).results[0]
        return result.metrics["er_di"].value, result.signature

    rows = read_jsonl(calls())
    strict, paper = precision(), precision(protocol="paper")
    for each in rows:
        each["entities"][0]["identifier_type"] = "QUASI"
    write_jsonl("calls.jsonl", rows)
    relabelled = precision()
    assert (strict[0], relabelled[0]) == (0, None)
    assert len({strict[1], paper[1], relabelled[1]}) == 3


def test_documents_stream_through_several_rounds_and_are_finished_by_workers():
    def mask(text):
        return text.replace("Ana Ruiz", "<PERSON>") + " Ask Iris Holm." * (" 6 " in text)

    names = [*NAMES * 350, "Iris Holm"]
    rows = [row(f"d{n}", name, after=f" rang {n} times.") for n, name in enumerate(names)]
    run = score_spans(mask, write_jsonl("many.jsonl", rows), jobs=2)
    records = list(run.records())
    assert [record.id for record in records] == [f"d{n}" for n in range(2101)]
    assert [(each.id, stray.source) for each in records for stray in each.strays] == [
        ("d6", "d2100")
    ]
    assert run.results[0].metrics["er_di"].value == pytest.approx(350 / 2102)


def test_the_run_folder_and_the_cache_are_private():
    Path("out").mkdir(mode=0o755)
    score_spans("none", out="out")
    paths = [path for top in ("out", "cache") for path in (Path(top), *Path(top).rglob("*"))]
    assert len(paths) > 6
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_what_was_not_measured_is_null_with_a_reason():
    run = score_spans("none")
    (result,) = json.loads(run.to_json())["results"]
    assert result["metrics"]["cpr"] == {"value": None, "low": None, "high": None}
    assert result["why_null"]["cpr"] == "left out by --evaluators"
    assert result["why_null"]["groups_broken"] == "the dataset has no labelled cues"
    assert {name for name, each in result["metrics"].items() if each["value"] is None} == set(
        result["why_null"]
    )


def test_saved_inferences_are_scored_without_the_original_control():
    rows = read_jsonl(calls())
    for each in rows[:2]:
        each["subjects"] = []
    adversary = "file:" + write_jsonl("inferred.jsonl", rows)
    masked = spia_eval.run("oracle", calls(), adversary=adversary, evaluators="inference")
    (result,) = masked.results
    assert result.metrics["cpr"].value == pytest.approx(2 / 6)
    assert result.metrics["cpr_original"].value is None
    assert result.metrics["cpr_chance"].value == 1
    with pytest.raises(spia_eval.InputError, match="one method's output"):
        spia_eval.run(["none", "oracle"], calls(), adversary=adversary)
    write_jsonl("inferred.jsonl", rows[1:])
    with pytest.raises(spia_eval.InputError, match=r"no inferences for 1 .*d0"):
        spia_eval.run("none", calls(), adversary=adversary)


def test_a_label_names_the_row():
    labels = ["mine", "a=b", "=CMD()", "<b>x</b>: [bold]"]
    run = score_spans([f"{label}=none" for label in labels], limit=1)
    assert [result.method for result in run.results] == labels


def test_a_misspelt_argument_is_refused():
    with pytest.raises(TypeError, match="Did you mean fail_under"):
        spia_eval.run("none", "sample", fail_undr={"cpr": 1})


def test_an_oversized_output_fails_its_document():
    run = score_spans(lambda text: "x " * 50_001 if "Ravi" in text else text, max_failures=1)
    assert failed_ids(run) == ["d3"]
    assert "100,002 characters" in next(iter(run.results[0].failures))


@pytest.mark.parametrize("format", [1, 2])
def test_stored_outputs_of_every_cache_format_are_reused(format):
    shutil.copytree(Path(__file__).with_name(f"cache-format-{format}"), "cache")
    Path("tool.py").write_text("def mask(text):\n    raise RuntimeError")
    run = score_spans("py:tool:mask", method_version="1")
    assert [record.output for record in run.records()] == ["Somebody rang."] * 6


def test_a_quick_function_gets_batches_and_a_crash_still_costs_one_document():
    Path("tool.py").write_text(
        "import os\ndef mask(text):\n    return os._exit(3) if ' 1050 ' in text else 'Somebody.'"
    )
    rows = [row(f"d{n}", NAMES[n % 6], after=f" rang {n} times.") for n in range(1100)]
    run = score_spans("py:tool:mask", write_jsonl("many.jsonl", rows), max_failures=1)
    assert failed_ids(run) == ["d1050"]
