"""Every document's counts from one evaluator, packed tightly enough to keep for a whole run."""

from array import array
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from spia_eval.evaluators.base import Counts, Values

# Documents are unpacked this many at a time, so memory does not grow with the corpus.
BLOCK = 256


class CountTable:
    """Whatever order documents are added in, they are read in the order of their ids."""

    def __init__(self) -> None:
        self._row_of: dict[str, int] = {}
        self._column_of: dict[str, int] = {}
        self._partial: set[str] = set()
        # Compressed sparse rows.
        self._starts = array("q", [0])
        self._columns = array("i")
        self._values = array("d")

    def __len__(self) -> int:
        return len(self._row_of)

    def __contains__(self, id: str) -> bool:
        return id in self._row_of

    def add(self, id: str, counts: Mapping[str, float], *, partial: bool = False) -> None:
        """A `partial` document failed part way, and was scored only on the counts that it has."""
        if id in self._row_of:
            raise ValueError(f"document {id!r} is counted twice")
        self._row_of[id] = len(self._row_of)
        if partial:
            self._partial.add(id)
        known = self._column_of
        self._columns.extend(known.setdefault(name, len(known)) for name in counts)
        self._values.extend(counts.values())
        self._starts.append(len(self._values))

    def ids(self) -> list[str]:
        return sorted(self._row_of)

    def names(self) -> list[str]:
        return sorted(self._column_of)

    def counts(self, id: str) -> Counts:
        names = list(self._column_of)
        row = self._row_of[id]
        cells = range(self._starts[row], self._starts[row + 1])
        return {names[self._columns[cell]]: self._values[cell] for cell in cells}

    def scored(self, id: str, count: str) -> bool:
        """Whether the document's `count` is known, be it zero."""
        return id in self and (id not in self._partial or count in self.counts(id))

    def totals(self) -> dict[str, float]:
        names = self.names()
        sums = sum((rows.sum(axis=0) for rows in self.blocks(names)), np.zeros(len(names)))
        return dict(zip(names, sums.tolist(), strict=True))

    def blocks(self, names: Sequence[str], ids: Sequence[str] | None = None) -> Iterator[Values]:
        """Matrices of up to BLOCK documents by `names`. A count that was not given is zero."""
        ids = self.ids() if ids is None else ids
        # Counts that were not asked for land in a spare last column.
        place = np.full(len(self._column_of), len(names))
        for position, name in enumerate(names):
            if name in self._column_of:
                place[self._column_of[name]] = position
        for first in range(0, len(ids), BLOCK):
            block = ids[first : first + BLOCK]
            matrix = np.zeros((len(block), len(names) + 1))
            for target, id in zip(matrix, block, strict=True):
                row = self._row_of[id]
                cells = slice(self._starts[row], self._starts[row + 1])
                target[place[self._columns[cells]]] = self._values[cells]
            yield np.ascontiguousarray(matrix[:, :-1])
