"""Every document's counts from one evaluator, packed tightly enough to keep for a whole run."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from spia_eval.evaluators.base import Counts, Values

# Documents are unpacked this many at a time, so memory does not grow with the corpus.
BLOCK = 256


class _Columns(dict[str, int]):
    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


class CountTable:
    """Whatever order documents are added in, they are read in the order of their ids."""

    def __init__(self) -> None:
        self._added: list[str] = []
        self._sorted: tuple[list[str], NDArray[np.int64]] | None = None
        self._column_of = _Columns()
        self._partial: set[str] = set()
        # Compressed sparse rows.
        self._starts = array("q", [0])
        self._columns = array("H")
        self._values = array("d")

    def __len__(self) -> int:
        return len(self._added)

    def add(self, id: str, counts: Mapping[str, float], *, partial: bool = False) -> None:
        """A `partial` document failed part way, and was scored only on the counts that it has."""
        self._added.append(id)
        self._sorted = None
        columns, values = list(map(self._column_of.__getitem__, counts)), list(counts.values())
        if len(self._column_of) > 2**16 and self._columns.typecode == "H":
            self._columns = array("i", self._columns)
        if partial:
            self._partial.add(id)
        self._columns.fromlist(columns if partial else list(compress(columns, values)))
        self._values.fromlist(values if partial else list(filter(None, values)))
        self._starts.append(len(self._values))

    def overridden_by(self, other: "CountTable") -> "CountTable":
        """A table that has the other's documents too, in place of its own of the same id."""
        joined = CountTable()
        vars(joined).update({name: copy(part) for name, part in vars(self).items()})
        joined._partial -= set(other.ids())
        for each in other.ids():
            joined.add(each, other.counts(each))
        row_of = {each: row for row, each in enumerate(joined._added)}
        joined._added = sorted(row_of)
        joined._sorted = joined._added, np.array([row_of[each] for each in joined._added])
        return joined

    def ids(self) -> list[str]:
        """Raises ValueError if one was added twice."""
        return self._order()[0]

    def names(self) -> list[str]:
        return sorted(self._column_of)

    def counts(self, id: str) -> Counts:
        """Zeros are left out, unless the document is partial."""
        names, (row,) = list(self._column_of), self._rows([id])
        cells = range(self._starts[row], self._starts[row + 1])
        return {names[self._columns[cell]]: self._values[cell] for cell in cells}

    def unscored(self, count: str) -> frozenset[str]:
        """The documents in the table whose `count` is not known."""
        return frozenset(id for id in self._partial if count not in self.counts(id))

    def totals(self) -> dict[str, float]:
        names = self.names()
        sums = sum((rows.sum(axis=0) for rows in self.blocks(names)), np.zeros(len(names)))
        return dict(zip(names, sums.tolist(), strict=True))

    def blocks(self, names: Sequence[str], ids: Sequence[str] | None = None) -> Iterator[Values]:
        """Matrices of up to BLOCK documents by `names`. A count that was not given is zero."""
        rows = self._order()[1] if ids is None or ids == self.ids() else self._rows(ids)
        # Counts that were not asked for land in a spare last column.
        place = np.full(len(self._column_of), len(names))
        for position, name in enumerate(names):
            if name in self._column_of:
                place[self._column_of[name]] = position
        starts, columns, values = map(np.asarray, (self._starts, self._columns, self._values))
        for first in range(0, len(rows), BLOCK):
            block = rows[first : first + BLOCK]
            sizes = starts[block + 1] - starts[block]
            cells = np.repeat(starts[block + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
            matrix = np.zeros((len(block), len(names) + 1))
            matrix[np.repeat(np.arange(len(block)), sizes), place[columns[cells]]] = values[cells]
            yield np.ascontiguousarray(matrix[:, :-1])

    def _rows(self, ids: Sequence[str]) -> NDArray[np.int64]:
        """Of documents that the table has."""
        known, rows = self._order()
        return rows[np.array([bisect_left(known, id) for id in ids], dtype=np.int64)]

    def _order(self) -> tuple[list[str], NDArray[np.int64]]:
        """The sorted ids, and the row of each. It takes a fifth of the memory of a dict."""
        if self._sorted is None:
            rows = sorted(range(len(self._added)), key=self._added.__getitem__)
            ids = list(map(self._added.__getitem__, rows))
            if twice := [id for id, following in pairwise(ids) if id == following]:
                raise ValueError(f"document {twice[0]!r} is counted twice")
            self._sorted = ids, np.array(rows, dtype=np.int64)
        return self._sorted
