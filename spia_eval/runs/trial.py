"""One document under one method, filled in stage by stage."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Readings
from spia_eval.store.schema import Record


@dataclass
class Trial:
    document: Document
    record: Record
    output: Output | None
    rewritten: bool
    readings: Sequence[Readings] = ()
    # Hashes of all that an evaluator is shown.
    key: list[object] = field(default_factory=list)
    readings_key: list[object] = field(default_factory=list)
