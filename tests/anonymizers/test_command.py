import shlex
import sys
from pathlib import Path

import pytest

import spia_eval
from spia_eval.anonymizers.command import split_command
from tests.helpers import calls, failed_ids, read_jsonl, row, score_spans, write_jsonl

PRELUDE = """
import json, os, sys, time
open("starts", "a").write("x")
def answer(row):
    print(json.dumps({"id": row["id"], "anonymized_text": "about " + row["id"]}))
rows = map(json.loads, sys.stdin)
"""


def program(body):
    Path("tool.py").write_text(PRELUDE + body)
    return f"cmd:{shlex.quote(sys.executable)} tool.py"


def starts():
    return len(Path("starts").read_text())


def assert_answers_match(run):
    assert all(r.output == f"about {r.id}" for r in run.records() if not r.errors)


def test_it_is_started_once_and_sees_no_labels(monkeypatch):
    # A slow start must not be taken for a wait for the input's end.
    monkeypatch.setattr("spia_eval.anonymizers.command._QUIET_SECONDS", 60)
    method = program("for row in rows: print(json.dumps(row), file=open('seen', 'a')); answer(row)")
    other = write_jsonl("other.jsonl", [row("e0", "Ida Lund")])
    run = score_spans(method, [calls(), other])
    assert (starts(), run.exit_code) == (1, 0)
    assert [set(request) for request in read_jsonl("seen")] == [{"id", "text"}] * 7
    assert_answers_match(run)


def test_it_may_chatter_wait_for_the_end_and_answer_out_of_order():
    run = score_spans(program("print('Hello'); [answer(row) for row in reversed(list(rows))]"))
    assert (starts(), failed_ids(run)) == (1, [])
    assert_answers_match(run)


@pytest.mark.parametrize(
    ("fault", "timeout"), [("os._exit(7)", 60), ("time.sleep(600)", 4), ("continue", 60)]
)
def test_a_fault_costs_only_its_own_document(fault, timeout):
    body = f"for row in rows:\n    if row['id'] == 'd2': {fault}\n    answer(row)"
    run = score_spans(program(body), timeout=timeout)
    assert (failed_ids(run), run.exit_code) == (["d2"], 3)
    assert_answers_match(run)


def test_an_endless_line_is_not_read_to_its_end_and_costs_only_its_document():
    body = """
for row in rows:
    while row["id"] == "d2":
        sys.stdout.write("x" * 100_000)
        open("written", "a").write("x")
    answer(row)
"""
    run = score_spans(program(body))
    assert failed_ids(run) == ["d2"]
    assert "over 1,600,000 bytes" in next(iter(run.results[0].failures))
    assert len(Path("written").read_text()) < 20 * starts()
    assert_answers_match(run)


def test_each_reply_has_the_limit_of_its_own_text():
    rows = [row("short", "Ida Lund"), row("fits", "Ida Lund"), row("long", "Ida", "so " * 4000)]
    body = """
for row in rows:
    longest = {"anonymized_text": chr(0x1F600) * 100_000}
    more = longest if row["id"] == "fits" else {"log": "x" * 2**21}
    print(json.dumps({"id": row["id"], "anonymized_text": "gone", **more}))
"""
    run = score_spans(program(body), write_jsonl("three.jsonl", rows))
    assert (failed_ids(run), starts()) == (["short"], 1)


def test_a_last_line_needs_no_line_end_nor_a_reply_its_request():
    body = "sys.stdout.write('[]\\n7\\n' + json.dumps({'id': 'd0', 'anonymized_text': 'gone'}))"
    assert [each.output for each in score_spans(program(body), limit=1).records()] == ["gone"]


def test_answers_lost_in_a_crash_are_asked_for_again():
    body = "rows = list(rows)\nassert all(r['id'] != 'd4' for r in rows)\n[answer(r) for r in rows]"
    run = score_spans(program(body))
    assert failed_ids(run) == ["d4"]
    assert "exit code 1" in next(iter(run.results[0].failures))


def test_a_program_that_never_answers_is_given_up_on():
    many = write_jsonl("many.jsonl", [row(f"d{n}", "Ana Ruiz") for n in range(200)])
    run = score_spans(program("sys.exit(1)"), many)
    assert len(failed_ids(run)) == 200
    assert starts() < 25


def test_datasets_that_share_ids_get_their_own_answers():
    other = write_jsonl("other.jsonl", [row("d0", "Ida Lund")])
    body = "for r in rows: print(json.dumps({'id': r['id'], 'anonymized_text': r['text']}))"
    records = list(score_spans(program(body), [calls(), other]).records())
    assert [record.output for record in records] == [record.text for record in records]
    assert len(records) == 7


@pytest.mark.parametrize("method", ["cmd:no-such-program", "cmd:'unclosed", "cmd: "])
def test_a_command_that_cannot_start_stops_the_run(method):
    with pytest.raises(spia_eval.InputError, match="cmd:"):
        score_spans(method)


def test_a_key_in_the_command_is_not_stored():
    run = score_spans(program("[answer(row) for row in rows]") + " --api-key hunter2hunter2")
    assert run.results[0].method.endswith("--api-key ***")
    assert not [f for f in Path().rglob("*") if f.is_file() and b"hunter2" in f.read_bytes()]


def test_on_windows_quotes_are_removed_and_backslashes_kept():
    command = r'''"C:\Program Files\py.exe" C:\O'Neil\tool.py --list="a b"'''
    words = [r"C:\Program Files\py.exe", r"C:\O'Neil\tool.py", "--list=a b"]
    assert split_command(command, windows=True) == words
