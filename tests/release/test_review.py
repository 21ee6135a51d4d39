import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import spia_eval
from spia_eval.causes.keys import document_key, lot
from spia_eval.review.saved import upper_bound
from tests.helpers import invoke, read_jsonl
from tests.release.auditing import ROWS, audit, dismissal, key_of, review

READ = {id: ROWS[id] for id in ("clean", "phone", "desk", "plain")}
GATE = {"fail_under": "safe_harbor_removed=1"}


def removed(run):
    return run.results[0].metrics["safe_harbor_removed"].value


def test_a_dismissal_holds_for_one_finding_unless_it_says_everywhere():
    first = audit(READ, **GATE)
    stored, desk = Path("run/records.jsonl").read_bytes(), key_of(first, "desk")
    assert removed(first) == pytest.approx(1 / 3)

    one = first.reviewed(review(dismissal(desk, reason="Our own number")))
    # It leaves the total too, so it is no credit to the anonymizer.
    assert (removed(one), one.exit_code) == (0.5, 1)
    assert list(one.findings()["id"]) == ["phone"]
    assert Path("run/records.jsonl").read_bytes() == stored

    every = audit(READ, review=review(dismissal(desk, everywhere=True)), **GATE)
    assert (removed(every), every.exit_code, every.results[0].review.dismissed) == (1, 0, 2)
    assert "identifiers_survive" not in {each.code for each in every.results[0].warnings}
    assert spia_eval.load_run("run").release("out.jsonl").held == 0

    shutil.copy("run/applied-review.jsonl", "kept.jsonl")
    undone = every.reviewed(review({"key": desk, "decision": "confirmed"}))
    assert (removed(undone), undone.exit_code) == (removed(first), 1)

    later = {"new": ("Try 404-555-0188 after lunch.",) * 2}
    assert audit(later, review="kept.jsonl", **GATE).exit_code == 0


def test_a_key_survives_a_move_and_lapses_with_its_document():
    file = review(dismissal(key_of(audit(READ), "desk")))
    assert removed(audit({"moved": ROWS["desk"]}, "other.jsonl", review=file)) == 1
    with pytest.raises(spia_eval.InputError, match=r"matches anything.*lapses"):
        audit({"desk": ("Our help line is 404-555-0188, by day.",) * 2}, review=file)


def test_facts_are_dismissed_as_identifiers_are():
    rows = {
        "a": ("I am 34 years old, and I was diagnosed with diabetes last year.",) * 2,
        "b": ("I work as a nurse in a large hospital, and my husband stays at home.",) * 2,
    }
    run = audit(rows, evaluators="inference,sensitive,linkage")
    names = ("cpr", "ipr", "sensitive_protection", "not_singled_out")
    assert [run.results[0].metrics[name].value for name in names] == [0] * 4
    reviewed = run.reviewed(review(*map(dismissal, run.findings()["key"])))
    assert reviewed.findings().empty
    assert [reviewed.results[0].metrics[name].value for name in names] == [1] * 4


def test_a_findings_table_with_decisions_is_a_review():
    run = audit(READ)
    table = run.findings().assign(decision=["Dismissed ", ""])
    table.to_csv("review.csv", index=False, sep=";", encoding="utf-8-sig")
    assert run.reviewed("review.csv").results[0].review.dismissed == 1


def test_the_sample_bounds_what_may_remain():
    assert 0.0099 < upper_bound(0, 300) < 0.01
    run = audit({n: (f"The printer needs {n} more sheets.",) * 2 for n in range(8)}, **GATE)
    keys = [document_key(r) for r in sorted(run.records(), key=lambda record: lot(record, 0))]

    def read(**decisions):
        rows = [{"key": keys[int(n[1:])], "decision": said} for n, said in decisions.items()]
        return run.reviewed(review(*rows))

    assert read(n0="clean", n1="clean").results[0].review.bound == pytest.approx(1 - 0.05**0.5)
    assert read(n0="clean", n5="clean").results[0].review.bound == upper_bound(4, 6)
    leaky = read(n0="clean", n1="leaks")
    assert (leaky.results[0].review.bound, leaky.exit_code) == (upper_bound(1, 2), 1)
    assert leaky.release("out.jsonl").held == 1
    marked = run.reviewed(review({"key": f"{keys[0]}-4-11", "decision": "missed"}))
    assert marked.results[0].review.bound is None
    marked.release("out.jsonl", mask=True)
    assert Path("out.jsonl").read_text().count("The <MISSED> needs") == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "review.jsonl"),
        ('{"key": "0123456789abcdef.01234567", "decision": "dismi', "line 1"),
        ('{"key": "0123456789abcdef.01234567", "decision": "maybe"}', "`decision` cannot be read"),
        ('{"decision": "dismissed"}', "`key` cannot be read"),
        ('{"key": "0123456789abcdef.01234567"}', "needs a `key` and a `decision`"),
        ('{"key": "0123456789abcdef.failed.scan", "decision": "dismissed"}', "no key of"),
        ('{"key": "0123456789abcdef.01234567", "decision": "dismissed"}', "matches anything"),
    ],
)
def test_a_bad_review_is_bad_input(content, cause):
    audit({"plain": ROWS["plain"]})
    Path("review.jsonl").write_text(content)
    for command in (("report", "run"), ("release", "run", "--out", "out.jsonl")):
        done = invoke(*command, "--review", "review.jsonl")
        assert (done.exit_code, cause in done.stderr) == (2, True), done.stderr
    assert not list(Path().glob("*out*"))


def test_junit_and_sarif_name_documents_and_kinds_without_text():
    audit({"<a&\x01": ROWS["phone"], "eva@example.org": ROWS["plain"], "z": ROWS["clean"]}, **GATE)
    junit, sarif = (invoke("report", "run", "--format", name).stdout for name in ("junit", "sarif"))
    cases = {
        case.get("name"): [each.get("type") for each in case]
        for case in ElementTree.fromstring(junit).iter("testcase")
    }
    assert cases["<a&\\x01"] == ["direct/phone"]
    assert cases["gate safe_harbor_removed=1"] == ["gate"]
    assert "z" not in cases
    rules = [each["ruleId"] for each in json.loads(sarif)["runs"][0]["results"]]
    assert rules == ["gate", "direct/phone", "direct/email"]
    assert not any(text in junit + sarif for text in ("0188", "eva@", "bill"))


def test_a_stored_review_still_fits_its_run():
    folder = shutil.copytree(Path(__file__).parents[1] / "runs/review-format-1", Path("stored"))
    run = spia_eval.load_run(folder).reviewed(folder / "review.jsonl")
    counts = run.results[0].review
    assert (counts.dismissed, counts.confirmed, counts.missed, counts.sample_read) == (1, 1, 1, 1)
    run.release("out.jsonl")
    assert [row["id"] for row in read_jsonl("out.jsonl")] == ["clean", "desk"]
