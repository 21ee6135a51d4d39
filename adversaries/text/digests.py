"""Hashes without a salt or a key, which anybody can recompute from a list of names or numbers."""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from adversaries.text.alignment import Alignment
from adversaries.text.spans import Span

_DIGEST = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:0x)?(?P<hex>[0-9a-fA-F]{8,}+)(?![\w+/=])|[\w+/-]{22,}+=*)", re.ASCII
)
_HEXADECIMAL = re.compile(r"[0-9a-fA-F]{8,}")
_ALGORITHMS = (
    *(hashlib.md5, hashlib.sha1, hashlib.sha224, hashlib.sha256, hashlib.sha384, hashlib.sha512),
    *(hashlib.sha3_256, hashlib.sha3_512, hashlib.blake2b, hashlib.blake2s),
)
_COMPARED = 8
_TOKEN = re.compile(r"[^\W_]+|\S")
# What was hashed is sought in runs of so many tokens, in and around what the hash replaced.
_LONGEST_RUN, _MARGIN, _MOST_TOKENS = 12, 2, 40
_MOST_MISSES = 3


def unsalted_hashes(original: str, output: str, known: Iterable[Span] = ()) -> dict[Span, Span]:
    """Each digest in the output, whole or cut short, with the original's stretch that gives it.

    The `known` stretches are tried wherever a digest stands, and others only in its place.
    """
    digests, in_place = _digests(original, output)
    return in_place | _matching(original, known, digests) if digests else {}


@lru_cache(maxsize=4)
def _digests(original: str, output: str) -> tuple[dict[str, list[Span]], dict[Span, Span]]:
    """New digests by how they start, in hex or Base64; and those of what they replace."""
    own = {match[0] for match in _DIGEST.finditer(original)}
    digests: dict[str, list[Span]] = defaultdict(list)
    replaced: dict[Span | None, None] = {}
    for match in (each for each in _DIGEST.finditer(output) if each[0] not in own):
        standard = match[0].replace("-", "+").replace("_", "/")
        starts = {standard, *map(str.lower, _HEXADECIMAL.findall(match["hex"] or match[0]))}
        for start in {each[:_COMPARED] for each in starts}:
            digests[start].append(match.span())
        # Trying every run is slow, and a plain number is far likelier to be a surrogate.
        if not match[0].isdigit():
            replaced[Alignment.of(original, output).replaced_by(match.span())] = None
    found, misses = dict[Span, Span](), 0
    for stretch in filter(None, replaced):
        hits = _matching(original, [stretch], digests)
        # Where so many have no plain hash, there is a salt.
        if not hits and misses < _MOST_MISSES + len(found):
            hits = _matching(original, _runs(original, *stretch), digests)
        found |= hits
        misses += not hits
    return digests, found


def _runs(text: str, start: int, end: int) -> Iterator[Span]:
    before = list(_TOKEN.finditer(text, max(0, start - 60), start))[-_MARGIN:]
    inside = list(islice(_TOKEN.finditer(text, start, end), _MOST_TOKENS))
    tokens = [*before, *inside, *islice(_TOKEN.finditer(text, end), _MARGIN)]
    for at, first in enumerate(tokens):
        yield from ((first.start(), last.end()) for last in tokens[at : at + _LONGEST_RUN])


def _matching(
    original: str, stretches: Iterable[Span], digests: dict[str, list[Span]]
) -> dict[Span, Span]:
    return {
        place: stretch
        for stretch in stretches
        for start in _starts_of_hashes(original[slice(*stretch)])
        for place in digests.get(start, ())
    }


def _starts_of_hashes(written: str) -> Iterator[str]:
    """As written, in either case, without punctuation, and with the line's end that `echo` adds."""
    bare = re.sub(r"\W", "", written)
    for form in {written, written.lower(), written.upper(), bare, bare.lower(), f"{written}\n"}:
        for algorithm in _ALGORITHMS:
            digest = algorithm(form.encode(errors="replace"), usedforsecurity=False).digest()
            yield from (digest[:4].hex(), base64.b64encode(digest[:6]).decode())
