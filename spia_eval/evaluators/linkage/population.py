"""The people among whom somebody hides, indexed by the attributes' own rules."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, reduce
from itertools import chain, combinations, islice
from operator import and_

import numpy as np

from adversaries.attributes import Attribute, Attributes
from adversaries.attributes.keys import keys_of

# (tag, value)
Known = tuple[str, str]

_BYTES_OF_ROW_SETS = 128_000_000
_REMEMBERED = 50_000
# Past this many sets of one person's facts, the search settles for one with no fact to spare.
_MOST_TRIES = 2_000


def fits(attribute: Attribute, value: str, guess: str) -> bool:
    """Whether either is a case of the other: "Leeds / UK" fits "UK", and not "York / UK"."""
    return (
        attribute.score(value, guess, "strict") == 1 or attribute.score(guess, value, "strict") == 1
    )


def _index(attribute: Attribute, values: Iterable[str]) -> Callable[[str], list[str]]:
    """A search for those of the values that fit a guess."""
    owners, impliers = defaultdict(list), defaultdict(list)
    for value in values:
        keys = keys_of(attribute, value)
        for key in keys.own:
            owners[key].append(value)
        for key in keys.implies:
            impliers[key].append(value)

    @lru_cache(_REMEMBERED)
    def fitting(guess: str) -> list[str]:
        keys = keys_of(attribute, guess)
        candidates = set[str]().union(
            *(impliers.get(key, ()) for key in keys.own),
            *(owners.get(key, ()) for key in keys.implies),
        )
        return [value for value in candidates if fits(attribute, value, guess)]

    return fitting


class Population:
    """A set of rows is an integer with a bit for each. An empty cell fits no fact."""

    def __init__(
        self, attributes: Attributes, rows: Iterable[tuple[Iterable[Known], float]]
    ) -> None:
        # By tag and value, the rows that have it.
        self.columns: dict[str, dict[str, array[int]]] = {}
        weights = array("d")
        for facts, weight in rows:
            if weight:
                for tag, value in facts:
                    if tag not in self.columns:
                        self.columns[tag] = defaultdict(lambda: array("I"))
                    self.columns[tag][value].append(len(weights))
                weights.append(weight)
        self._index = cache(lambda tag: _index(attributes[tag], self.columns[tag]))
        self._weights = np.asarray(weights)
        self.size = len(weights)
        self._lightest = min(weights, default=1.0)
        self._even = self._lightest == max(weights, default=1.0)
        remembered = 8 * _BYTES_OF_ROW_SETS // max(self.size, 20_000)
        self._rows_that_fit = lru_cache(remembered)(self._find_rows)
        self._weight = lru_cache(_REMEMBERED)(self._weigh)

    def digest(self) -> str:
        digest = hashlib.sha256(self._weights.tobytes())
        for tag, column in sorted(self.columns.items()):
            for value, rows in sorted(column.items()):
                digest.update(ascii((tag, value)).encode() + rows.tobytes())
        return digest.hexdigest()[:12]

    def matches(self, facts: Iterable[Known]) -> float:
        """The weight of the rows that all of these facts fit. There must be one at least."""
        return self._weight(frozenset(facts))

    def usable(self, facts: Iterable[Known]) -> list[Known]:
        return [fact for fact in dict.fromkeys(facts) if fact[0] in self.columns]

    def singles_out(self, facts: Iterable[Known], k: int) -> bool:
        return bool(usable := self.usable(facts)) and self.matches(usable) < k

    def fewest(self, facts: Iterable[Known], k: int) -> Sequence[Known]:
        """Of facts that single out, the smallest set that does."""
        usable = sorted(self.usable(facts), key=lambda fact: self.matches([fact]))
        by_size = chain.from_iterable(combinations(usable, n + 1) for n in range(len(usable)))
        for tried in islice(by_size, _MOST_TRIES):
            if self.matches(tried) < k:
                return tried
        for fact in usable[::-1]:
            if self.singles_out(rest := [other for other in usable if other != fact], k):
                usable = rest
        return usable

    def _find_rows(self, fact: Known) -> int:
        (tag, guess), rows = fact, np.zeros(self.size, bool)
        fitting = b"".join(self.columns[tag][value] for value in self._index(tag)(guess))
        rows[np.frombuffer(fitting, np.uint32)] = True
        return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")

    def _weigh(self, facts: frozenset[Known]) -> float:
        """Rounded, so that ten weights of 0.1 make one person."""
        rows = reduce(and_, map(self._rows_that_fit, facts))
        if self._even:
            return round(rows.bit_count() * self._lightest, 6)
        packed = np.frombuffer(rows.to_bytes(self.size // 8 + 1, "little"), np.uint8)
        used = np.flatnonzero(packed != 0)
        bits = np.flatnonzero(np.unpackbits(packed[used], bitorder="little").view(bool))
        return round(float(self._weights[used[bits >> 3] * 8 + (bits & 7)].sum()), 6)
