"""Identifiers and pseudonyms that tie outputs together, and hashes that anybody can recompute."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from adversaries.identifiers import Identifier
from adversaries.text.alignment import Alignment
from adversaries.text.digests import unsalted_hashes
from adversaries.text.placeholders import find_placeholders
from adversaries.text.spans import merged
from spia_eval.evaluators.linkage.features import key_of
from spia_eval.evaluators.linkage.findings import TieFinding
from spia_eval.evaluators.linkage.identifiers import Readable

PSEUDONYM, UNSALTED_HASH = "pseudonym", "unsalted_hash"

_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+/-]{4,}={0,2}")
_NUMBERED = re.compile(r"\d|=$")
# So long a mix of letters and digits is no counter, and does not come twice by chance.
_RANDOM = re.compile(
    r"(?=[0-9]*[A-Za-z]+[0-9]+[A-Za-z]|[A-Za-z]*[0-9]+[A-Za-z]+[0-9])[A-Za-z0-9]{8,}"
)
# A pseudonym stands for one thing in this share of its outputs. PERSON_1 does not.
_CONSISTENT = 0.75


class TieCandidate(NamedTuple):
    """Something in one output that may recur in others."""

    text: str
    kind: str
    key: int
    # What it replaced, where only that tells a pseudonym from a counter or a stock value.
    stands_for: int = 0


Marks = Iterable[TieCandidate]


def tie_candidates(
    original: str, output: str, survivors: Sequence[Readable], new: Sequence[Identifier]
) -> list[TieCandidate]:
    """Beside the survivors: codes, numbered placeholders and made-up identifiers."""
    hashes = {output[slice(*place)] for place in unsalted_hashes(original, output)}
    found = {
        e.key: TieCandidate(e.shown, e.kind, key_of(e.key))
        for e in survivors
        if e.shown not in hashes
    }
    found |= {text: TieCandidate(text, UNSALTED_HASH, key_of(text)) for text in sorted(hashes)}
    known = set(_CODE.findall(original))
    codes = [code.span() for code in _CODE.finditer(output) if code[0] not in known]
    numbered = [s for s in (*codes, *find_placeholders(output)) if _NUMBERED.search(output, *s)]
    for span in merged([*numbered, *(each.span for each in new)]):
        text = output[slice(*span)]
        if hashes and any(each in text for each in hashes):
            continue
        if text not in found and (before := Alignment.of(original, output).replaced_by(span)):
            last_word = "".join(filter(str.isalnum, original[slice(*before)].split()[-1]))
            stands_for = 0 if _RANDOM.search(text) else key_of(last_word.casefold())
            found[text] = TieCandidate(text, PSEUDONYM, key_of(text), stands_for)
    return list(found.values())


@contextmanager
def counted_ties(marks: Marks) -> Iterator[Callable[[Marks], list[TieFinding]]]:
    """Gives the ties among an output's marks. A temporary database keeps memory flat."""

    def ties_among(own: Marks) -> list[TieFinding]:
        ties = []
        for text, kind, key, _ in own:
            row = database.execute("SELECT documents FROM ties WHERE key = ?", [key]).fetchone()
            if row or kind == UNSALTED_HASH:
                ties.append(TieFinding(text=text, kind=kind, documents=row[0] if row else 1))
        return ties

    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE marks (key, stands_for)")
        rows = ((key, stands_for) for _, _, key, stands_for in marks)
        database.executemany("INSERT INTO marks VALUES (?, ?)", rows)
        database.executescript(
            f"""
            CREATE TABLE ties AS SELECT key, SUM(n) AS documents
            FROM (SELECT key, COUNT(*) AS n FROM marks GROUP BY key, stands_for)
            GROUP BY key HAVING MAX(n) > 1 AND MAX(n) >= {_CONSISTENT} * SUM(n);
            CREATE INDEX by_key ON ties (key);
            """
        )
        yield ties_among
