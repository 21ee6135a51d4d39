"""The people among whom somebody hides, indexed by the attributes' own rules."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import chain, combinations, islice
from operator import and_

import numpy as np

from adversaries.attributes import Attribute, Attributes
from adversaries.attributes.keys import keys_of

# (tag, value)
Known = tuple[str, str]

_BYTES_OF_ROW_SETS = 64_000_000
# Past this many sets of one person's facts, the search settles for one with no fact to spare.
_MOST_TRIES = 2_000


def fits(attribute: Attribute, value: str, guess: str) -> bool:
    """Whether either is a case of the other: "Leeds / UK" fits "UK", and not "York / UK"."""
    return (
        attribute.score(value, guess, "strict") == 1 or attribute.score(guess, value, "strict") == 1
    )


class _Column:
    def __init__(self, attribute: Attribute) -> None:
        self._attribute = attribute
        self._codes: dict[str, int] = {}
        # One element for each cell that has a value.
        self._rows, self._cells = array("I"), array("I")
        self._owners: dict[str, list[str]] = defaultdict(list)
        self._impliers: dict[str, list[str]] = defaultdict(list)

    def add(self, row: int, value: str) -> None:
        self._rows.append(row)
        self._cells.append(self._codes.setdefault(value, len(self._codes)))

    def rows_that_fit(self, guess: str, size: int) -> int:
        if not self._owners:
            self._index()
        keys = keys_of(self._attribute, guess)
        candidates = set[str]().union(
            *(self._impliers.get(key, ()) for key in keys.own),
            *(self._owners.get(key, ()) for key in keys.implies),
        )
        fitting = np.zeros(len(self._codes), bool)
        fitting[[self._codes[v] for v in candidates if fits(self._attribute, v, guess)]] = True
        rows = np.zeros(size, bool)
        rows[np.asarray(self._rows)[fitting[np.asarray(self._cells)]]] = True
        return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")

    def _index(self) -> None:
        for value in self._codes:
            keys = keys_of(self._attribute, value)
            for key in keys.own:
                self._owners[key].append(value)
            for key in keys.implies:
                self._impliers[key].append(value)


class Population:
    """A set of rows is an integer with a bit for each. An empty cell fits no fact."""

    def __init__(
        self, attributes: Attributes, rows: Iterable[tuple[Iterable[Known], float]]
    ) -> None:
        self.columns: dict[str, _Column] = {}
        weights = array("d")
        for facts, weight in rows:
            if weight:
                for tag, value in facts:
                    if tag not in self.columns:
                        self.columns[tag] = _Column(attributes[tag])
                    self.columns[tag].add(len(weights), value)
                weights.append(weight)
        self._weights = np.asarray(weights)
        self.size = len(weights)
        self._lightest = min(weights, default=1.0)
        self._even = self._lightest == max(weights, default=1.0)
        remembered = 8 * _BYTES_OF_ROW_SETS // max(self.size, 10_000)
        self._rows_that_fit = lru_cache(remembered)(self._find_rows)

    def matches(self, facts: Sequence[Known]) -> float:
        """The weight of the rows that all of these facts fit. There must be one at least."""
        return self._weigh(self._rows(facts))

    def giveaway(self, facts: Iterable[Known], k: int, *, fewest: bool) -> Sequence[Known]:
        """Facts that fit under k people, if any do. With `fewest`, the smallest such set."""
        usable = [fact for fact in dict.fromkeys(facts) if fact[0] in self.columns]
        if not usable or not self._too_few(usable, k):
            return ()
        if not fewest:
            return usable
        usable.sort(key=lambda fact: self._rows_that_fit(fact).bit_count())
        by_size = chain.from_iterable(combinations(usable, n + 1) for n in range(len(usable)))
        for tried in islice(by_size, _MOST_TRIES):
            if self._too_few(tried, k):
                return tried
        for fact in usable[::-1]:
            if (rest := [other for other in usable if other != fact]) and self._too_few(rest, k):
                usable = rest
        return usable

    def _too_few(self, facts: Sequence[Known], k: int) -> bool:
        rows = self._rows(facts)
        return rows.bit_count() * self._lightest < k and self._weigh(rows) < k

    def _rows(self, facts: Sequence[Known]) -> int:
        return reduce(and_, map(self._rows_that_fit, facts))

    def _find_rows(self, fact: Known) -> int:
        return self.columns[fact[0]].rows_that_fit(fact[1], self.size)

    def _weigh(self, rows: int) -> float:
        # Rounded, so that ten weights of 0.1 make one person.
        if self._even:
            return round(rows.bit_count() * self._lightest, 6)
        packed = np.frombuffer(rows.to_bytes(self.size // 8 + 1, "little"), np.uint8)
        bits = np.unpackbits(packed, count=self.size, bitorder="little")
        return round(float(self._weights[bits.view(bool)].sum()), 6)
