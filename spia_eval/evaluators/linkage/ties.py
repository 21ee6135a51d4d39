"""Identifiers and pseudonyms that tie outputs together, and hashes that anybody can recompute."""

import base64
import hashlib
import re
import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from adversaries.text import find_placeholders
from spia_eval.documents import Span
from spia_eval.evaluators.exposure.alignment import Block, align_words
from spia_eval.evaluators.linkage.identifiers import Readable
from spia_eval.evaluators.scan import Identifier

PSEUDONYM, UNSALTED_HASH = "pseudonym", "unsalted_hash"

_TOKEN = re.compile(r"[^\W_]+|\S")
_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+/-]{4,}={0,2}")
_HAS_DIGIT = re.compile(r"\d")
# So long a mix of letters and digits is no counter, and does not come twice by chance.
_RANDOM = re.compile(
    r"(?=[0-9]*[A-Za-z]+[0-9]+[A-Za-z]|[A-Za-z]*[0-9]+[A-Za-z]+[0-9])[A-Za-z0-9]{8,}"
)
_DIGEST = re.compile(r"[0-9a-fA-F]{8,}|[A-Za-z0-9+/_-]{22,}")
_ALGORITHMS = ("md5", "sha1", "sha256", "sha512", "sha3_256", "blake2b")
_COMPARED = 8
# What was hashed is sought in runs of so many tokens, in and around what the hash replaced.
_LONGEST_RUN, _MARGIN, _LONGEST_STRETCH = 12, 3, 60
# A pseudonym stands for one thing in this share of its outputs. PERSON_1 does not.
_CONSISTENT = 0.75


class Mark(NamedTuple):
    """Something in one output that may recur in others."""

    text: str
    kind: str
    key: str
    # What it replaced, where only that tells a pseudonym from a counter or a stock value.
    stands_for: str = ""


def marks_in(
    original: str, output: str, survivors: Sequence[Readable], new: Sequence[Identifier]
) -> list[Mark]:
    marks = {each.key: Mark(each.shown, each.kind, each.key) for each in survivors}
    spans = _substitutes(original, output, new)
    replaced = _Replaced(original, output) if spans else None
    for start, end in spans:
        text = output[start:end]
        if text not in marks and replaced and (before := replaced.by(start, end)):
            if _is_hash_of(text, replaced, before):
                marks[text] = Mark(text, UNSALTED_HASH, text)
            else:
                last_word = "".join(filter(str.isalnum, replaced.text(*before).split()[-1]))
                stands_for = "" if _RANDOM.search(text) else _short_hash(last_word.casefold())
                marks[text] = Mark(text, PSEUDONYM, text, stands_for)
    return list(marks.values())


def _substitutes(original: str, output: str, new: Sequence[Identifier]) -> list[Span]:
    """Codes, numbered placeholders and made-up identifiers that the original lacks."""
    known = set(_CODE.findall(original))
    codes = [
        code.span()
        for code in _CODE.finditer(output)
        if code[0] not in known and (_HAS_DIGIT.search(code[0]) or code[0].endswith("="))
    ]
    numbered = [span for span in find_placeholders(output) if _HAS_DIGIT.search(output, *span)]
    spans: list[Span] = []
    every = [*codes, *numbered, *((each.start, each.end) for each in new)]
    for start, end in sorted(every, key=lambda span: (span[0], -span[1])):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


class _Replaced:
    """Which tokens of the original each stretch of the output took the place of."""

    def __init__(self, original: str, output: str) -> None:
        self._original = original
        self.tokens, after = (list(_TOKEN.finditer(text)) for text in (original, output))
        numbers: dict[str, int] = {}
        left, right = (
            [numbers.setdefault(token[0], len(numbers)) for token in tokens]
            for tokens in (self.tokens, after)
        )
        self._starts = [token.start() for token in after]
        self._blocks = [Block(0, 0, 0), *align_words(left, right), Block(len(left), len(right), 0)]
        self._block_starts = [block.right for block in self._blocks]

    def by(self, start: int, end: int) -> Span | None:
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        before = self._blocks[bisect_right(self._block_starts, first) - 1]
        after = self._blocks[bisect_left(self._block_starts, last)]
        low = before.left + min(before.size, first - before.right)
        return (low, after.left) if low < after.left else None

    def text(self, first: int, last: int) -> str:
        return self._original[self.tokens[first].start() : self.tokens[last - 1].end()]


def _is_hash_of(text: str, replaced: _Replaced, tokens: Span) -> bool:
    """Whether it holds a whole or shortened digest, in hex or Base64, of what it replaced."""
    digests = [*_DIGEST.findall(text), *_DIGEST.findall(re.sub(r"[_-]", " ", text))]
    wanted = {form[:_COMPARED] for each in digests for form in (each.lower(), _standard(each))}
    return bool(wanted) and any(
        digest.hex()[:_COMPARED] in wanted or base64.b64encode(digest[:6]).decode() in wanted
        for value in _values(replaced, *tokens)
        for digest in (
            hashlib.new(name, value, usedforsecurity=False).digest() for name in _ALGORITHMS
        )
    )


def _standard(base_64: str) -> str:
    return base_64.replace("-", "+").replace("_", "/")


def _values(replaced: _Replaced, first: int, last: int) -> Iterator[bytes]:
    """The likeliest first: as written, in either case, and without punctuation."""
    low, high = max(0, first - _MARGIN), min(len(replaced.tokens), last + _MARGIN)
    starts = range(low, min(high, low + _LONGEST_STRETCH))
    runs = ((a, b) for a in starts for b in range(a + 1, min(high, a + _LONGEST_RUN) + 1))
    for run in ((first, last), *runs):
        written = replaced.text(*run)
        forms = (written, written.lower(), written.upper(), re.sub(r"\W", "", written))
        yield from (form.encode(errors="replace") for form in dict.fromkeys(forms))


def _short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


class Ties:
    """Counts marks over a corpus in a temporary database, so that memory stays flat."""

    def __init__(self, marks: Iterable[Mark]) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE marks (key, stands_for)")
        rows = ((_short_hash(mark.key), mark.stands_for) for mark in marks)
        self._database.executemany("INSERT INTO marks VALUES (?, ?)", rows)
        self._database.executescript(
            f"""
            CREATE TABLE ties AS SELECT key, SUM(n) AS documents
            FROM (SELECT key, COUNT(*) AS n FROM marks GROUP BY key, stands_for)
            GROUP BY key HAVING MAX(n) > 1 AND MAX(n) >= {_CONSISTENT} * SUM(n);
            CREATE INDEX by_key ON ties (key);
            """
        )

    def documents(self, mark: Mark) -> int:
        """How many outputs it ties together, or 1."""
        query = "SELECT documents FROM ties WHERE key = ?"
        row = self._database.execute(query, [_short_hash(mark.key)]).fetchone()
        return int(row[0]) if row else 1

    def close(self) -> None:
        self._database.close()
