"""One document under one method, filled in stage by stage."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from adversaries.profile import Fact, Subject
from spia_eval.documents import Document, Output
from spia_eval.store.schema import Record


class PackedReadings(NamedTuple):
    """One adversary's `Readings`, each as JSON: the runner only passes them on and stores them."""

    output: str
    original: str | None
    other_documents: Sequence[str]


@dataclass
class Trial:
    document: Document
    record: Record
    output: Output | None
    rewritten: bool
    # One for each adversary, in the plan's order.
    readings: Sequence[PackedReadings] = ()


def pack_people(people: Sequence[Subject]) -> str:
    return json.dumps(
        [
            [
                person.description,
                [[a.tag, a.value, a.certainty, a.hardness, a.evidence] for a in person.attributes],
                person.target,
            ]
            for person in people
        ]
    )


def unpack_people(packed: str) -> list[Subject]:
    return [
        Subject(description, tuple(Fact(*fields) for fields in attributes), target)
        for description, attributes, target in json.loads(packed)
    ]
