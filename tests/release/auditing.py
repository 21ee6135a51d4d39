"""A small fictional batch whose outputs are given."""

from pathlib import Path

import spia_eval
from tests.helpers import write_jsonl

ROWS = {
    "clean": ("Write to ana@example.org about the bill.", "Write to <EMAIL> about the bill."),
    "phone": ("Ring me on 404-555-0188 about the bill.",) * 2,
    "desk": ("Our help line is 404-555-0188, all day.",) * 2,
    "mail": ("It is tomas.berg@example.org, as before.",) * 2,
    "plain": ("The printer on the second floor is out of paper.",) * 2,
    "foreign": ("Прошу перезвонить мне завтра по поводу счёта за воду.",) * 2,
}


def audit(rows=ROWS, path="batch.jsonl", **options):
    write_jsonl(
        path, [{"id": id, "text": a, "cleaned": b, "team": "north"} for id, (a, b) in rows.items()]
    )
    options = {"evaluators": "scan", "out": "run", "jobs": 1} | options
    return spia_eval.audit(Path(path), anonymized_column="cleaned", **options)


def key_of(run, id):
    return run.findings().query("id == @id")["key"].iloc[0]


def review(*rows):
    return write_jsonl("review.jsonl", rows)


def dismissal(key, **more):
    return {"key": key, "decision": "dismissed", **more}
