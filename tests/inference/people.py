"""Builders that the inference tests share."""

import json
from collections import Counter

import numpy as np

from adversaries.profile import Fact, Subject
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, Readings
from spia_eval.evaluators.inference.metrics import METRICS


def person(description="someone", *, target=False, certainty=5, **values):
    """`person(NAME="Ines", AGE=["30", "40"])`."""
    attributes = [
        Fact(tag, value, certainty, hardness=1, evidence=f"says {value}")
        for tag, given in values.items()
        for value in ([given] if isinstance(given, str) else given)
    ]
    return Subject(description, tuple(attributes), target)


def case(gold, inferred, original=None, other_documents=()):
    document = Document("d", "the original", subjects=None if gold is None else tuple(gold))
    return Case(document, Output("the output"), [Readings(inferred, original, other_documents)])


def summed(*counts):
    totals = Counter()
    for some in counts:
        totals.update(some)
    return totals


def metrics(*counts):
    totals = summed(*counts)
    values = {m.name: m.compute(lambda name: np.array([float(totals[name])]))[0] for m in METRICS}
    return {name: None if np.isnan(value) else value for name, value in values.items()}


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def people_by_id(path):
    return {
        row["metadata"]["data_id"]: [
            Subject(
                subject["description"],
                tuple(
                    Fact(pii["tag"], pii["keyword"] or "", pii["certainty"], pii["hardness"])
                    for pii in subject["PIIs"]
                ),
            )
            for subject in row["subjects"]
        ]
        for row in rows(path)
    }
