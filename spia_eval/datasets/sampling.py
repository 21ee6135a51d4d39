"""A seeded random sample of a stream, taken in one pass."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from spia_eval.datasets.entries import DocumentRow
from spia_eval.documents import Document
from spia_eval.files.base import Row
from spia_eval.files.spool import Spool


def draw(
    entries: Iterable[DocumentRow], size: int, seed: int
) -> tuple[Callable[[], Iterator[DocumentRow]], int]:
    """Those that rank first by a seeded hash, in their order, and how many there were in all."""
    candidates = Spool()
    # The one that ranks last is on top.
    ranks: list[tuple[int, int]] = []
    count = 0
    for entry in entries:
        count += 1
        key = (-_rank(entry.document, seed), len(candidates))
        if len(ranks) < size or key > ranks[0]:
            (heapq.heappush if len(ranks) < size else heapq.heapreplace)(ranks, key)
            kept = replace(entry, row=replace(entry.row, value=None))
            candidates.append(Row(0, kept, entry.row.file))
    chosen = sorted(index for _, index in ranks)
    return lambda: (candidates[index].value for index in chosen), count


def _rank(document: Document, seed: int) -> int:
    """A person's documents rank together: apart, they could not be linked and would seem safe."""
    own = _hash(f"{seed} {document.id}")
    return (own if document.person is None else _hash(f"{seed}/{document.person}")) << 64 | own


def _hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest())
