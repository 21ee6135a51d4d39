"""Finds the keys of outputs among those of the originals, in a temporary database on disk."""

import math
import random
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from string import ascii_lowercase, digits

from spia_eval.runs.crosscheck.keys import DATE, SURNAME, is_long_number, pair_key

# A key -> the kind of its identifier, and the id of an original that has it.
Matches = dict[str, tuple[str, str]]

# Matches are put down to chance if as many would come about by it at least this often.
_CHANCE = 0.01
# Half of the decoys of names join two given names or two surnames, which no surrogate does.
_MARGIN = 2.5
_DECOYS, _DECOYS_A_KEY = 100_000, 500
_KEYS_FOR_DECOYS = 2_000
_SELDOM, _REAL = 0.1, 0.9
_LAST_NUMBER = re.compile(r"\d{1,3}(?=\D*$)")
_MATCHED = "SELECT grouped, count(DISTINCT key) FROM matches WHERE kind = ? GROUP BY grouped"
_DECOYS_HIT = """
    SELECT grouped, sum(draws), min(key IN (SELECT key FROM known))
    FROM (SELECT DISTINCT grouped, key, draws FROM new CROSS JOIN decoys USING (key))
    GROUP BY grouped
"""


class KeyIndex:
    """A position is that of a record in the run, and a group is one method's outputs."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            """
            CREATE TABLE own (key, kind, source);
            CREATE TABLE new (key, position, grouped);
            CREATE TABLE decoys (key PRIMARY KEY, draws) WITHOUT ROWID;
            """
        )
        self._outputs = Counter[int]()
        # By group: kind -> how many of its matches were put down to chance.
        self.by_chance: dict[int, Counter[str]] = defaultdict(Counter)

    def add_original(self, id: str, keys: Mapping[str, str]) -> None:
        rows = [(key, kind, id) for key, kind in keys.items()]
        self._database.executemany("INSERT INTO own VALUES (?, ?, ?)", rows)

    def add_output(self, position: int, group: int, keys: Iterable[str]) -> None:
        self._outputs[group] += 1
        rows = [(key, position, group) for key in keys]
        self._database.executemany("INSERT INTO new VALUES (?, ?, ?)", rows)

    def matches(self) -> Iterator[tuple[int, Matches]]:
        """By position, in order, those that chance does not explain."""
        run = self._database.execute
        if not run("SELECT 1 FROM new LIMIT 1").fetchone():
            return
        self._database.executescript(
            f"""
            CREATE TABLE known AS SELECT key, kind, source, min(rowid) FROM own GROUP BY key;
            CREATE UNIQUE INDEX by_key ON known (key);
            CREATE VIEW telling AS SELECT * FROM known WHERE key NOT GLOB '[{SURNAME}{DATE}]*';
            CREATE TABLE matches AS SELECT position, grouped, key, kind, source
                FROM new CROSS JOIN known USING (key);
            """
        )
        for mark in (SURNAME, DATE):
            self._drop_if_made_up(mark)
        for (kind,) in run(
            "SELECT DISTINCT telling.kind FROM matches JOIN telling USING (key)"
        ).fetchall():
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

    def _drop_if_made_up(self, mark: str) -> None:
        """A surname or a date counts only if a method seldom adds any, and hardly any but real."""
        run, count = self._database.execute, "SELECT grouped, count(*) FROM {} GROUP BY grouped"
        added = dict(run(count.format("new WHERE key GLOB ? || '*'"), [mark]))
        for group, real in run(count.format("matches WHERE key GLOB ? || '*'"), [mark]).fetchall():
            if added[group] > min(real / _REAL, max(1, _SELDOM * self._outputs[group])):
                run("DELETE FROM matches WHERE grouped = ? AND key GLOB ? || '*'", [group, mark])

    def _allow_for_chance(self, kind: str) -> None:
        """Surrogates match decoys about as often as they match real keys."""
        run = self._database.execute
        (known,) = run("SELECT count(*) FROM telling WHERE kind = ?", [kind]).fetchone()
        step = math.ceil(known / _KEYS_FOR_DECOYS)
        rows = run("SELECT key FROM telling WHERE kind = ?", [kind])
        sample = [key for number, (key,) in enumerate(rows) if number % step == 0]
        decoys = _decoys(sample)
        run("DELETE FROM decoys")
        self._database.executemany("INSERT INTO decoys VALUES (?, ?)", decoys.items())
        matched = dict(run(_MATCHED, [kind]))
        for group, draws, all_real in run(_DECOYS_HIT).fetchall():
            expected = _MARGIN * known * draws / decoys.total()
            # Only a decoy that is nobody's shows that the method makes such values up.
            if group in matched and not all_real and _is_likely(matched[group], expected):
                self.by_chance[group][kind] = matched[group]


def _decoys(keys: list[str]) -> Counter[str]:
    """Like the keys, but with another's half of a name, or other last digits or first letter."""
    draw, decoys = random.Random(0), Counter[str]()
    halves = [half for key in keys if " " in key for half in key.split()]
    for key in keys * min(_DECOYS // len(keys), _DECOYS_A_KEY):
        if " " in key:
            decoys[pair_key(draw.choice(key.split()), draw.choice(halves))] += 1
        elif number := _LAST_NUMBER.search(key):
            other = "".join(draw.choices(digits, k=len(number[0])))
            decoys[key[: number.start()] + other + key[number.end() :]] += 1
        else:
            decoys[draw.choice(ascii_lowercase) + key[1:]] += 1
    return decoys


def _is_likely(matches: int, expected: float) -> bool:
    from scipy.special import pdtrc

    return bool(pdtrc(matches - 1, expected) >= _CHANCE)
