"""Audits from end to end, with the real offline adversary."""

import csv
import json
import re

import pytest
from typer.testing import CliRunner

import spia_eval
from spia_eval.cli import app

# Fictional people.
TICKETS = [
    "My name is Ines Varga and I work as a nurse in Leeds. My card is 4111 1111 1111 1111.",
    "Mr Omar Reed, a lawyer from Toronto, cannot log in. Write to omar.reed@example.org.",
    "Mrs Lena Roth is a 71-year-old widow who lives in Vienna.",
    "The export button does nothing.",
]


def untouched(text):
    return text


def names_only(text):
    for name in ("Ines Varga", "Omar Reed", "Lena Roth"):
        text = text.replace(name, "<PERSON>")
    return text


def fails_once(text):
    if "Lena" in text:
        raise RuntimeError("cannot")
    return ""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    with (folder / "tickets.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(number, text, "[REDACTED]") for number, text in enumerate(TICKETS)]
        csv.writer(file).writerows([("id", "text", "blanked"), *rows])
    return spia_eval.audit(
        folder / "tickets.csv",
        [untouched, names_only, fails_once],
        anonymized_column="blanked",
        fail_under="cpr=0.9",
        evaluators="inference",
        max_failures=1,
        jobs=1,
        progress=False,
        out=folder / "run",
    )


def result_and_gate(run, method):
    return [next(x for x in xs if x.method == method) for xs in (run.results, run.summary.gates)]


@pytest.mark.parametrize(("method", "cpr"), [("blanked", 1), ("untouched", 0)])
def test_an_audit_tells_a_leak_from_a_blank_and_says_what_it_stands_on(run, method, cpr):
    result, gate = result_and_gate(run, method)
    assert (result.metrics["cpr"].value, gate.passed) == (cpr, cpr == 1)
    assert result.counts["inference"]["nobody_found"] == 1
    assert result.metrics["cpr_original"].value is result.metrics["protection_gain"].value is None
    warnings = {warning.code for warning in result.warnings}
    assert {"stand_in_labels", "nobody_found"} <= warnings


def test_masking_the_names_alone_leaves_the_rest_counted_as_leaked(run):
    result, gate = result_and_gate(run, "names_only")
    by_tag = result.breakdowns["cpr"]["tag"]
    assert by_tag["NAME"].value > 0.5 > by_tag["OCCUPATION"].value
    assert (gate.passed, run.exit_code) == (False, 1)


def test_a_tolerated_failure_counts_against_a_gate(run):
    result, gate = result_and_gate(run, "fails_once")
    assert (result.failed, result.metrics["cpr"].value, gate.passed) == (1, 1, False)
    assert gate.tested < 0.9


def test_text_with_nobody_in_it_misses_a_gate_and_is_never_called_safe(tmp_path):
    (tmp_path / "notes").mkdir()
    for number, text in enumerate(["The export button does nothing.", "It works again."]):
        (tmp_path / "notes" / f"{number}.txt").write_text(text, encoding="utf-8")
    command = (
        "audit notes --method none --fail-under cpr=0 --evaluators inference --jobs 1 --out run"
    )
    outcome = CliRunner().invoke(app, command)
    assert outcome.exit_code == 1, outcome.output
    assert "2 of 2 documents" in " ".join(outcome.stdout.split())
    summary = (tmp_path / "run" / "run.json").read_text(encoding="utf-8")
    assert json.loads(summary)["results"][0]["metrics"]["cpr"]["value"] is None
    assert not re.search(r"safe(?!.harbor)", (outcome.stdout + summary).lower())


def test_a_lucky_guess_costs_cpr_but_is_no_finding_and_singles_nobody_out():
    rows = [
        {"text": "Tom Hale rang about the invoice.", "out": "<PERSON> rang about the invoice."},
        {"text": "Mr Reed cannot log in.", "out": "Mr <PERSON> cannot log in."},
    ]
    run = spia_eval.audit(rows, anonymized_column="out", evaluators="inference,linkage", jobs=1)
    assert run.results[0].breakdowns["cpr"]["tag"]["SEX"].value == 0
    lucky, told = run.records()
    assert set(run.findings()["id"]) == {told.id}
    (person,) = lucky.evaluations["inference"].findings["subjects"]
    assert [each["tag"] for each in person["labels"] if each.get("source") == "luck"] == ["SEX"]


@pytest.mark.parametrize(("id", "singled_out"), [("t1", False), ("tom@example.org", True)])
def test_an_address_in_the_id_singles_its_owner_out(id, singled_out):
    rows = [{"id": id, "text": "Tom Hale rang.", "out": "<PERSON> rang."}]
    run = spia_eval.audit(rows, anonymized_column="out", evaluators="linkage", jobs=1)
    assert (run.results[0].metrics["not_singled_out"].value < 1) == singled_out
