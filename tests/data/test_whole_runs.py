"""Runs and audits of data that is in Python, and what a notebook gets back."""

import json
import re
from pathlib import Path

import pandas
import pytest

import spia_eval
from tests.data.helpers import write
from tests.helpers import NAMES, invoke, row

ROWS = [row(f"d{n}", name) for n, name in enumerate(NAMES)]
TICKETS = pandas.DataFrame(
    {
        "id": ["a", "b", "=c"],
        "text": ["Write to ana@example.org", "No address here", "Mail tom@example.org now"],
    }
)
QUIET = {"jobs": 1, "progress": False}


def hides_ana(text):
    return text.replace("Ana Ruiz", "<PERSON>").replace("ana@example.org", "<EMAIL>")


def test_a_frame_is_run_and_shown_as_a_table():
    run = spia_eval.run({"<b>": hides_ana}, pandas.DataFrame(ROWS), evaluators="spans", **QUIET)
    assert run.results[0].metrics["er_di"].value == pytest.approx(1 / 6)
    html = run._repr_html_()
    assert "<td>data</td><td>&lt;b&gt;</td>" in html
    assert "0.167" in html
    leaks = run.findings()
    assert list(leaks["value"]) == list(NAMES[1:])
    for leak, source in zip(leaks.itertuples(), ROWS[1:], strict=True):
        assert (leak.kind, source["text"][leak.start : leak.end]) == ("direct", leak.value)


def test_a_frame_is_audited():
    run = spia_eval.audit(TICKETS, hides_ana, evaluators="scan", **QUIET)
    assert run.results[0].metrics["identifiers_removed"].value == 0.5
    (leak,) = run.findings().itertuples()
    assert (leak.id, leak.kind, leak.category) == ("=c", "direct", "email")
    assert (leak.value, leak.output_start, leak.output_end) == ("tom@example.org", 5, 20)


def test_findings_are_the_same_in_parquet_and_can_be_shared():
    run = spia_eval.audit(TICKETS, hides_ana, evaluators="scan", out="run", **QUIET)
    run.write_findings("all/leaks.parquet")
    pandas.testing.assert_frame_equal(pandas.read_parquet("all/leaks.parquet"), run.findings())
    assert Path("all/leaks.parquet").stat().st_mode & 0o077 == 0
    assert invoke("report", "run", "--no-text", "--findings", "shared.parquet").exit_code == 0
    shared = pandas.read_parquet("shared.parquet")
    assert list(shared["category"]) == ["email"]
    assert not re.search("tom|=c", shared.to_csv())
    with pytest.raises(spia_eval.InputError, match="should end in"):
        run.write_findings("leaks.txt")
    with pytest.raises(spia_eval.InputError, match="no records"):
        spia_eval.compare([run]).findings()


def test_only_a_document_that_was_checked_can_have_no_findings():
    def fails_on_tom(text):
        if "tom" in text:
            raise OSError("half an emoji: \ud83d")
        return hides_ana(text)

    failed = spia_eval.audit(TICKETS, fails_on_tom, evaluators="scan", **QUIET).findings()
    assert failed[["id", "kind", "category"]].values.tolist() == [["=c", "failed", "anonymizer"]]
    clean = spia_eval.audit(TICKETS[:2], fails_on_tom, evaluators="scan", **QUIET)
    clean.write_findings("none.parquet")
    for frame in (clean.findings(), pandas.read_parquet("none.parquet")):
        assert frame.empty
        assert frame.dtypes.equals(failed.dtypes)


def test_findings_cover_every_check_of_an_audit():
    texts = [
        "I am a 34-year-old nurse and I have HIV. Write to ana@example.org.",
        "ana@example.org",
    ]
    leaks = spia_eval.audit(texts, "none", **QUIET).findings().query("id == '1'")
    assert set(leaks["kind"]) >= {"direct", "inferred", "sensitive", "singled_out", "linked"}
    (age,) = leaks.query("kind == 'inferred' and category == 'AGE'").itertuples()
    assert age.value == "34"
    assert "34" in texts[0][age.output_start : age.output_end]


def test_the_command_scores_one_tools_predictions_against_anothers_labels():
    labels = [[0, 3, "PER"], [9, 14, "LOC"]]
    gold = write(
        "g.jsonl", [{"id": n, "text": f"Ivo left Ghent {n}", "label": labels} for n in range(5)]
    )
    found = write("p.conll", "".join(f"Ivo B-PER\nleft O\nGhent O\n{n} O\n\n" for n in range(5)))
    command = ("run", "--dataset", gold, "--method", f"file:{found}", "--evaluators", "spans")
    for more, expected in (((), 1), (("--identifier-type", "LOC=DIRECT", "--sample", 3), 0.5)):
        (result,) = json.loads(invoke(*command, *more, "--jobs", 1, "--json").stdout)["results"]
        assert result["metrics"]["er_di"]["value"] == expected
        assert result["documents"] == (3 if more else 5)


def test_another_package_can_offer_a_dataset(monkeypatch, tmp_path):
    write("site/offer-1.dist-info/METADATA", "Name: offer\nVersion: 1\n")
    points = "[spia_eval.datasets]\nours = offered_rows:good\nbroken = offered_rows:bad\n"
    write("site/offer-1.dist-info/entry_points.txt", points)
    code = f"def good(): return {ROWS!r}\ndef bad():\n yield {ROWS[0]!r}\n raise OSError('gone')\n"
    write("site/offered_rows.py", code)
    monkeypatch.syspath_prepend(tmp_path / "site")
    (result,) = spia_eval.run("none", "ours", evaluators="spans", **QUIET).results
    assert (result.dataset, result.documents) == ("ours", 6)
    with pytest.raises(spia_eval.InputError, match="broken cannot be loaded: OSError: gone"):
        spia_eval.run("none", "broken", evaluators="spans", **QUIET)
