"""A seeded random sample of a stream, taken in one pass."""

import hashlib
import heapq
from collections.abc import Iterable
from dataclasses import dataclass

from spia_eval.datasets.entries import DocumentRow
from spia_eval.documents import Document
from spia_eval.files.base import Row

# Roughly in characters. A larger sample is picked out of its file again on each pass.
_HELD_IN_MEMORY = 100_000_000
_DOCUMENT_OVERHEAD = 600


@dataclass(frozen=True)
class Sample:
    drawn_from: int
    # In their order in the stream; None if they were too many to hold.
    entries: list[DocumentRow] | None
    seed: int
    last_rank: int

    def holds(self, document: Document) -> bool:
        return _rank(document, self.seed) <= self.last_rank


def draw(entries: Iterable[DocumentRow], size: int, seed: int) -> Sample:
    """Takes those that rank first by a seeded hash, so neither order nor format matters."""
    # The one that ranks last is on top.
    ranks: list[tuple[int, int]] = []
    held: dict[int, DocumentRow] | None = {}
    weight = count = 0
    for count, entry in enumerate(entries, 1):
        key = (-_rank(entry.document, seed), count)
        if len(ranks) < size:
            heapq.heappush(ranks, key)
        elif key < ranks[0]:
            continue
        else:
            _, dropped = heapq.heapreplace(ranks, key)
            weight -= 0 if held is None else _weight(held.pop(dropped).document)
        if held is not None:
            row = entry.row
            held[count] = DocumentRow(
                Row(row.line, None, row.file, row.unit), entry.document, entry.repaired
            )
            weight += _weight(entry.document)
            held = held if weight <= _HELD_IN_MEMORY else None
    chosen = None if held is None else list(held.values())
    return Sample(count, chosen, seed, -ranks[0][0] if ranks else 0)


def _rank(document: Document, seed: int) -> int:
    """A person's documents rank together: apart, they could not be linked and would seem safe."""
    own = _hash(f"{seed} {document.id}")
    return (own if document.person is None else _hash(f"{seed}/{document.person}")) << 64 | own


def _hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest())


def _weight(document: Document) -> int:
    return len(document.text) + len(document.supplied_output or "") + _DOCUMENT_OVERHEAD
