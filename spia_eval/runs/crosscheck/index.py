"""Finds the keys of outputs among those of the originals, in a temporary database on disk."""

import math
import random
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from string import ascii_lowercase

from spia_eval.runs.crosscheck.keys import is_long_number, pair_key

# A key -> the kind of its identifier, and the id of an original that has it.
Matches = dict[str, tuple[str, str]]

# Matches are put down to chance if as many would come about by it at least this often.
_CHANCE = 0.01
_DECOYS = 100_000
_KEYS_FOR_DECOYS = 2_000
_ROWS_AT_ONCE = 5_000
_LAST_NUMBER = re.compile(r"\d{1,3}(?=\D*$)")


class KeyIndex:
    """A position is that of a record in the run, and a group is one method's outputs."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            """
            CREATE TABLE own (key, kind, source);
            CREATE TABLE new (key, position, grouped);
            CREATE TABLE decoys (key PRIMARY KEY) WITHOUT ROWID;
            """
        )
        self._own: list[tuple[str, str, str]] = []
        self._new: list[tuple[str, int, int]] = []
        # By group: kind -> how many of its matches were put down to chance.
        self.by_chance: dict[int, Counter[str]] = defaultdict(Counter)

    def add_original(self, id: str, keys: Mapping[str, str]) -> None:
        self._own += [(key, kind, id) for key, kind in keys.items()]
        if len(self._own) > _ROWS_AT_ONCE:
            self._flush()

    def add_output(self, position: int, group: int, keys: Iterable[str]) -> None:
        self._new += [(key, position, group) for key in keys]
        if len(self._new) > _ROWS_AT_ONCE:
            self._flush()

    def matches(self) -> Iterator[tuple[int, Matches]]:
        """By position, in order, those that chance does not explain."""
        self._flush()
        run = self._database.execute
        if not run("SELECT 1 FROM new LIMIT 1").fetchone():
            return
        self._database.executescript(
            """
            CREATE TABLE known AS SELECT key, kind, source, min(rowid) FROM own GROUP BY key;
            CREATE UNIQUE INDEX by_key ON known (key);
            CREATE TABLE matches AS SELECT position, grouped, key, kind, source
                FROM new CROSS JOIN known USING (key);
            """
        )
        for (kind,) in run("SELECT DISTINCT kind FROM matches").fetchall():
            self._allow_for_chance(kind)
        rows = run("SELECT position, grouped, key, kind, source FROM matches ORDER BY position")
        for position, its in groupby(rows, lambda row: row[0]):
            found = {
                key: (kind, source)
                for _, group, key, kind, source in its
                if is_long_number(key) or kind not in self.by_chance[group]
            }
            if found:
                yield position, found

    def close(self) -> None:
        self._database.close()

    def _flush(self) -> None:
        self._database.executemany("INSERT INTO own VALUES (?, ?, ?)", self._own)
        self._database.executemany("INSERT INTO new VALUES (?, ?, ?)", self._new)
        self._own, self._new = [], []

    def _allow_for_chance(self, kind: str) -> None:
        """Surrogates match decoys, which no original holds, as often as they match real keys."""
        run = self._database.execute
        (known,) = run("SELECT count(*) FROM known WHERE kind = ?", [kind]).fetchone()
        step = math.ceil(known / _KEYS_FOR_DECOYS)
        rows = run("SELECT key FROM known WHERE kind = ?", [kind])
        sample = [key for number, (key,) in enumerate(rows) if number % step == 0]
        run("DELETE FROM decoys")
        self._database.executemany("INSERT INTO decoys VALUES (?)", zip(_decoys(sample)))
        run("DELETE FROM decoys WHERE key IN (SELECT key FROM known)")
        (decoys,) = run("SELECT count(*) FROM decoys").fetchone()
        count = "SELECT grouped, count(DISTINCT key) FROM {} GROUP BY grouped"
        matched = dict(run(count.format("matches WHERE kind = ?"), [kind]))
        for group, hits in run(count.format("new CROSS JOIN decoys USING (key)")).fetchall():
            if group in matched and _is_likely(matched[group], hits * known / decoys):
                self.by_chance[group][kind] = matched[group]


def _decoys(keys: list[str]) -> set[str]:
    """Like the keys, but nobody's: with another's half of a name, last digits or first letter."""
    draw, decoys = random.Random(0), set()
    halves = [half for key in keys if " " in key for half in key.split()]
    for key in keys * min(_DECOYS // len(keys), 200):
        if " " in key:
            decoys.add(pair_key(draw.choice(key.split()), draw.choice(halves)))
        elif number := _LAST_NUMBER.search(key):
            other = "".join(draw.choices("0123456789", k=len(number[0])))
            decoys.add(key[: number.start()] + other + key[number.end() :])
        else:
            decoys.add(draw.choice(ascii_lowercase) + key[1:])
    return decoys


def _is_likely(matches: int, expected: float) -> bool:
    from scipy.special import pdtrc

    return bool(pdtrc(matches - 1, expected) >= _CHANCE)
