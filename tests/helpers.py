"""Small inputs and shortcuts for the tests of whole runs."""

import json
from pathlib import Path

from typer.testing import CliRunner

import spia_eval
from spia_eval.cli import app

NAMES = ("Ana Ruiz", "Tomas Berg", "Lena Okafor", "Ravi Menon", "Mira Novak", "Jonas Weber")


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def row(id, name, before="Yesterday ", after=" rang about the invoice."):
    """A fictional document in which `name` is the one direct identifier."""
    mention = {
        "start_offset": len(before),
        "end_offset": len(before) + len(name),
        "span_text": name,
        "entity_id": "1",
        "entity_type": "PERSON",
        "identifier_type": "DIRECT",
    }
    labels = [{"tag": "NAME", "keyword": name, "certainty": 5, "hardness": 1}]
    return {
        "metadata": {"data_id": id},
        "text": before + name + after,
        "entities": [mention],
        "subjects": [{"id": 0, "description": "The caller", "PIIs": labels}],
    }


def calls(path="calls.jsonl"):
    """Six documents, d0 to d5."""
    return write_jsonl(path, [row(f"d{n}", name) for n, name in enumerate(NAMES)])


def score_spans(method, dataset=None, **options):
    return spia_eval.run(method, dataset or calls(), evaluators="spans", **{"jobs": 1, **options})


def failed_ids(run):
    return [record.id for record in run.records() if record.errors]


def invoke(*arguments):
    """The command, in this process."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments])
