"""One document under one method, filled in stage by stage."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spia_eval.documents import Document, Output
from spia_eval.runs.work import PackedReadings


class OutputSet(NamedTuple):
    """One method's outputs for one dataset, under one seed."""

    dataset: str
    method: str
    repeat: int


@dataclass
class Trial:
    output_set: OutputSet
    document: Document
    output: Output | None = None
    # The output is that of a user's method, from the cache.
    reused: bool = False
    # stage -> why it failed
    errors: dict[str, str] = field(default_factory=dict)
    # One for each adversary, in the plan's order.
    readings: Sequence[PackedReadings] = ()
    # evaluator -> its score, as JSON. Only whoever finishes the record has to parse it.
    scores: dict[str, str] = field(default_factory=dict)
