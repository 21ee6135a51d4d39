"""One document under one method, filled in stage by stage."""

from collections.abc import Sequence
from dataclasses import dataclass

from spia_eval.documents import Document, Output
from spia_eval.runs.work import PackedReadings
from spia_eval.store.schema import Record


@dataclass
class Trial:
    document: Document
    record: Record
    output: Output | None
    rewritten: bool
    # One for each adversary, in the plan's order.
    readings: Sequence[PackedReadings] = ()
