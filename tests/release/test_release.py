import csv
import json
import tracemalloc
from pathlib import Path

import pytest

import spia_eval
from spia_eval.causes.keys import document_key
from tests.helpers import invoke, read_jsonl, score_spans, write_jsonl
from tests.release.auditing import ROWS, audit, dismissal, key_of, review


def ids(path):
    return [row["id"] for row in read_jsonl(path)]


def test_only_what_was_read_and_found_clean_goes_out():
    run = audit()
    done = run.release("out.jsonl")
    assert read_jsonl("out.jsonl") == [{"id": id, "text": ROWS[id][1]} for id in ("clean", "plain")]
    held = {row["id"]: row["reasons"] for row in read_jsonl(done.held_path)}
    assert held.pop("foreign")[0].startswith("unchecked: in ")
    assert held == {
        "phone": ["direct: phone"],
        "desk": ["direct: phone"],
        "mail": ["direct: email"],
    }
    assert (done.released, done.held) == (2, 4)
    assert {path.stat().st_mode & 0o777 for path in Path().glob("out*")} == {0o600}

    run.release("out.csv", keep="team", review=review(dismissal(key_of(run, "desk"))))
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["id"], row["team"]) for row in csv.DictReader(file)]
    assert rows == [("clean", "north"), ("desk", "north"), ("plain", "north")]

    assert run.release("out.jsonl", mask=True).masked == 3
    assert ids("out.jsonl") == [id for id in ROWS if id != "foreign"]
    assert read_jsonl("out.jsonl")[1]["text"] == "Ring me on <PHONE> about the bill."


def test_failed_rows_and_identifying_ids_are_held_back_even_when_masking():
    def fussy(text):
        return text[: 1 // ("printer" not in text) * 99]

    rows = [("a", "The printer is broken."), ("ana@example.org", "All is well."), ("c", "Thanks.")]
    path = write_jsonl("batch.jsonl", [{"id": id, "text": text} for id, text in rows])
    done = spia_eval.audit(path, fussy, evaluators="scan", jobs=1).release("out.jsonl", mask=True)
    assert ids("out.jsonl") == ["c"]
    assert done.reasons == {"failed: anonymizer": 1, "direct: email": 1}


def test_hold_keeps_back_facts_and_rows_not_read_for_them():
    rows = {
        "ill": ("I was diagnosed with diabetes last year and I take insulin.",) * 2,
        "plain": ROWS["plain"],
        "german": ("Der Drucker hat kein Papier mehr und muss bald repariert werden.",) * 2,
    }
    run = audit(rows, evaluators="scan,sensitive", fail_under="sensitive_protection=0")
    assert run.release("out.jsonl").released == 3
    run.release("out.jsonl", hold="sensitive")
    assert ids("out.jsonl") == ["plain"]
    dismissed = review(dismissal(key_of(run, "ill")))
    run.release("out.jsonl", hold="sensitive", review=dismissed)
    assert ids("out.jsonl") == ["ill", "plain"]
    with pytest.raises(spia_eval.InputError, match="did not look for that"):
        run.release("out.jsonl", hold="singled_out")


def test_it_never_replaces_an_input_nor_leaves_half_a_file():
    Path("known.txt").write_text("Bluebird\n")
    run = audit(patterns="known.txt")
    Path("link.jsonl").symlink_to("batch.jsonl")
    Path("out.jsonl").write_text("earlier")
    stale = review(dismissal("0123456789abcdef.01234567"))
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    for out in ("batch.jsonl", "link.jsonl", "known.txt", "run/records.jsonl", "run", "."):
        assert invoke("release", "run", "--out", out).exit_code == 2
    for options, cause in (
        ({"review": stale}, "matches anything"),
        ({"mask": True}, "audit's --patterns"),
        ({"keep": "text"}, "holds the originals"),
        ({"hold": "sensitiv"}, "Did you mean sensitive"),
    ):
        with pytest.raises(spia_eval.InputError, match=cause):
            run.release("out.jsonl", **options)
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_a_labelled_run_and_a_choice_of_methods_are_refused():
    with pytest.raises(spia_eval.InputError, match="only an audit"):
        score_spans("oracle").release("out.jsonl")
    methods = {"upper": str.upper, "lower": str.lower, "none": "none"}
    run = spia_eval.audit(["All is well."], methods, evaluators="scan", jobs=1)
    with pytest.raises(spia_eval.InputError, match="--method: lower, upper"):
        run.release("out.jsonl")
    run.release("out.jsonl", method="lower")
    assert read_jsonl("out.jsonl") == [{"text": "all is well."}]


def test_memory_does_not_grow_with_the_rows():
    run = audit({id: ROWS[id] for id in ("clean", "phone")})
    records, summary = (run.folder / name for name in ("records.jsonl", "run.json"))
    lines, stored, peaks = records.read_bytes(), json.loads(summary.read_bytes()), []
    for copies in (200, 200, 2_000):
        records.write_bytes(lines * copies)
        stored["results"][0]["documents"] = 2 * copies
        summary.write_text(json.dumps(stored))
        tracemalloc.start()
        assert spia_eval.load_run("run").release("out.jsonl").released == copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 100_000


def test_what_travels_beside_the_text_is_checked_too():
    text = "Hi, I am Ellen Marsh. My medical record number is 0048213."
    masked = "Hi, I am <PERSON>. My medical record number is <ID>."
    ids_ = ("EllenMarsh", "MRN0048213", "203.0.113.9", "Tobias_Wrenfield_CV", "billing_case_7")
    rows = dict.fromkeys(ids_, (text, masked))
    rows["key"] = [{"said": text, "ellen_marsh": "vip"}, {"said": masked, "ellen_marsh": "vip"}]
    rows["field"] = [{"said": text, "marshal": "vip"}, {"said": masked, "marshal": "vip"}]
    rows["added"] = ("The parcel arrived late.", "The parcel arrived late. Call 617-555-0188.")
    rows["photo"] = [{"said": "See below.\n" + ("/9j/4AAQSkZJRg" * 5 + "\n") * 9}] * 2
    audit(rows).release("out.jsonl")
    assert ids("out.jsonl") == ["billing_case_7", "field"]


def test_a_review_given_to_the_report_is_not_forgotten():
    run = audit({"plain": ROWS["plain"]})
    leaks = review({"key": document_key(next(run.records())), "decision": "leaks"})
    assert invoke("report", "run", "--review", leaks).exit_code == 0
    done = spia_eval.load_run("run").release("x.held.jsonl")
    assert (done.released, ids(done.held_path), ids(done.path)) == (0, ["plain"], [])
    assert audit({"plain": ROWS["plain"]}).release("out.jsonl").released == 1


def test_released_mail_has_no_transport_headers():
    Path("a.eml").write_text("Received: from ellens-laptop\nSubject: The bill\n\nIt is paid.\n")
    spia_eval.audit("a.eml", "none", evaluators="scan", jobs=1).release("out.eml", mask=True)
    written = Path("out.eml").read_text()
    assert ("Subject: The bill" in written, "Received" in written) == (True, False)


def test_facts_that_only_the_output_states_have_leaked():
    told = "I work as a dentist, and I was diagnosed with epilepsy last year."
    rows = {"blank": ("", told), "added": ("It came late.", f"It came late. {told}")}
    run = audit(rows | {"plain": ROWS["plain"]}, evaluators="scan,sensitive,inference")
    assert run.results[0].metrics["cpr"].value == 0
    run.release("out.jsonl", hold="sensitive")
    assert ids("out.jsonl") == ["plain"]


def test_a_password_in_a_tool_call_is_masked_wherever_it_stands():
    call = {"name": "reset", "arguments": json.dumps({"password": "Blu3-heron!x"})}
    chat = [{"content": "Please change it to Blu3-heron!x today."}, {"function": call}]
    assert audit({"a": (chat, chat)}).release("out.jsonl", mask=True).masked == 1
    assert "heron" not in Path("out.jsonl").read_text()


def test_masking_reads_the_patterns_in_the_audits_encoding():
    Path("known.txt").write_text("Bl\u00e5b\u00e6r\n", "mac-roman")
    Path("batch.csv").write_text("id,text\na,The project is Bl\u00e5b\u00e6r.\n", "mac-roman")
    options = {"patterns": "known.txt", "encoding": "mac-roman", "evaluators": "scan", "jobs": 1}
    run = spia_eval.audit("batch.csv", "none", **options)
    assert run.release("out.jsonl", mask=True, patterns="known.txt").masked == 1
