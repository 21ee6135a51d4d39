"""Direct identifiers that can be read, tokens that tie outputs together, and unsalted hashes."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

import numpy as np

from adversaries.identifiers.finder import Identifier
from adversaries.identifiers.kinds import INDIRECT
from adversaries.identifiers.verdict.following import FollowedIdentifiers
from adversaries.identifiers.verdict.survival import Survival
from adversaries.text.alignment import Alignment
from adversaries.text.digests import unsalted_hashes
from adversaries.text.placeholders import find_placeholders
from adversaries.text.spans import merged
from spia_eval.documents import Document, Output
from spia_eval.evaluators.linkage.features import key_of
from spia_eval.evaluators.linkage.findings import TieFinding
from spia_eval.evaluators.spans.masking import StrictMasking, direct_mentions

PSEUDONYM, UNSALTED_HASH = "pseudonym", "unsalted_hash"

_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+/-]{4,}={0,2}")
_NUMBERED = re.compile(r"\d|=$")
# So long a mix of letters and digits is no counter, and does not come twice by chance.
_RANDOM = re.compile(
    r"(?=[0-9]*[A-Za-z]+[0-9]+[A-Za-z]|[A-Za-z]*[0-9]+[A-Za-z]+[0-9])[A-Za-z0-9]{8,}"
)
# A pseudonym stands for one thing in this share of its outputs. PERSON_1 does not.
_CONSISTENT = 0.75


class Readable(NamedTuple):
    kind: str
    # The same wherever it recurs.
    key: str
    # As the original has it, and as much of it as can be read.
    original: str
    shown: str
    # Where the people are labelled, a name that is none of theirs singles none of them out.
    needs_owner: bool = False


def scanned(
    document: Document, output: Output, found: FollowedIdentifiers
) -> tuple[list[Readable], list[Readable]]:
    """Those that the scan finds in the original, and those of them that survive."""
    harmless = _labelled_harmless(document, found.originals)
    before, left = [], []
    for each, verdict in found.verdicts.items():
        if each.kind not in INDIRECT and each.key not in harmless:
            needs_owner = document.subjects is not None and each.kind == "name"
            before.append(Readable(each.kind, each.key, each.written, each.written, needs_owner))
            if verdict.survival is Survival.SURVIVES:
                shown = max((output.text[a:b] for a, b in verdict.places), key=len, default="")
                left.append(before[-1]._replace(shown=shown or each.written))
    return before, left


def _labelled_harmless(document: Document, originals: Sequence[Identifier]) -> set[str]:
    """The keys of those that lie in mentions which nobody wants masked, such as a cited case's."""
    if not document.annotations:
        return set()
    kept = np.zeros(len(document.text), bool)
    mentions = [each for mentions in document.annotations for each in mentions]
    for each in sorted(mentions, key=lambda each: each.identifier_type != "NO_MASK"):
        kept[each.start : each.end] = each.identifier_type == "NO_MASK"
    elsewhere = {each.key for each in originals if not kept[each.start : each.end].all()}
    return {each.key for each in originals} - elsewhere


def labelled(document: Document, output: Output) -> Iterator[Readable]:
    """The mentions labelled DIRECT that survive."""
    annotations = document.annotations or ()
    if mentions := direct_mentions(*annotations):
        verdicts = StrictMasking(document.text, annotations, output).verdicts
    for mention in mentions:
        if (verdict := verdicts[mention.start, mention.end]).survival is Survival.SURVIVES:
            shown = " ".join(output.text[start:end] for start, end in verdict.places)
            yield Readable(mention.entity_type, mention.text, mention.text, shown or mention.text)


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
