"""`--fail-on-new-leak`, through whole runs. The people are fictional."""

import base64
import csv

import pytest

import spia_eval
from tests.helpers import NAMES, calls, invoke, row, score_spans, write_jsonl


def masking(**kept):
    """Masks every name, but writes what `kept` has under its first word."""

    def mask(text):
        for name in NAMES:
            text = text.replace(name, kept.get(name.split()[0], "<PERSON>"))
        return text

    return mask


def failing(text):
    if "Mira" in text:
        raise RuntimeError("cannot")
    return masking()(text)


def test_one_more_readable_identifier_is_missed_and_named():
    before = score_spans({"old": masking(Ana="Ruiz")}, out="before")
    methods = {
        "the same": masking(Ana="Ruiz"),
        "better": masking(),
        "the same word in capitals": masking(Ana="<NAME> RUIZ"),
        "one raw": masking(Ana="Ruiz", Ravi="Ravi Menon"),
        "one fixed and one broken": masking(Lena="Okafor"),
        "the other half": masking(Ana="Ana"),
        "disguised": masking(Tomas=base64.b64encode(b"Tomas Berg").decode()),
        "failing": failing,
    }
    run = score_spans(methods, fail_on_new_leak=before, max_failures=1)
    assert {gate.method: gate.documents for gate in run.summary.gates if not gate.passed} == {
        "one raw": ["d3"],
        "one fixed and one broken": ["d2"],
        "the other half": ["d0"],
        "disguised": ["d1"],
        "failing": ["d4"],
    }
    assert (len(run.summary.gates), run.exit_code) == (len(methods), 1)


def test_documents_are_known_by_their_text_and_a_new_one_may_not_leak():
    before = score_spans({"tool": masking(Ana="Ana")}, out="before")
    rows = [row(f"x{n}", name) for n, name in enumerate(["Iris Holm", *reversed(NAMES)])]
    again = write_jsonl("again.jsonl", rows)
    [gate] = score_spans(masking(Ana="Ana"), again, fail_on_new_leak=before).summary.gates
    assert (gate.passed, gate.documents) == (False, ["x0"])


@pytest.mark.parametrize(
    ("saved", "rows", "evaluators", "reason"),
    [
        (["none", "oracle"], NAMES, "spans", "several methods"),
        (["none"], ["Iris Holm"], "spans", "none of these documents"),
        (["none"], NAMES, "utility", "no evaluator that finds identifiers"),
    ],
)
def test_what_cannot_be_compared_is_missed(saved, rows, evaluators, reason):
    before = score_spans(saved, out="before")
    data = write_jsonl("now.jsonl", [row(f"d{n}", name) for n, name in enumerate(rows)])
    run = spia_eval.run(masking(), data, evaluators=evaluators, fail_on_new_leak=before, jobs=1)
    [gate] = run.summary.gates
    assert not gate.passed
    assert reason in gate.reason


def test_an_audit_from_the_command_line(tmp_path):
    texts = [f"Please call me back on +1 202 555 01{n:02} after six." for n in range(30)]
    masked = "Please call me back on <PHONE> after six."
    with (tmp_path / "t.csv").open("w", newline="") as file:
        rows = [(f"t{n}", t, masked, t if n == 7 else masked) for n, t in enumerate(texts)]
        csv.writer(file).writerows([("id", "text", "old", "new"), *rows])
    audit = ["audit", "t.csv", "--evaluators", "scan", "--jobs", 1, "--anonymized-column"]
    assert invoke(*audit, "old", "--out", "before").exit_code == 0
    assert invoke(*audit, "old", "--fail-on-new-leak", "before").exit_code == 0
    assert invoke(*audit, "new", "--fail-on-drop", "before").exit_code == 0
    outcome = invoke(*audit, "new", "--fail-on-new-leak", "before")
    assert (outcome.exit_code, "(t7)" in outcome.output) == (1, True)


def test_a_missing_or_damaged_run_is_refused_before_any_work(tmp_path):
    score_spans("none", out="before")
    (tmp_path / "before" / "records.jsonl").write_text("{\n")
    for folder in ("before", "nowhere"):
        outcome = invoke(
            "run", "--method", "none", "--dataset", calls(), "--fail-on-new-leak", folder
        )
        assert (outcome.exit_code, folder in outcome.output) == (2, True)
