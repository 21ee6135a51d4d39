"""Follows a number, key or e-mail address by its characters, whatever became of its format."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from adversaries.identifiers.finder import Identifier
from adversaries.identifiers.kinds import DIALLED
from adversaries.text.exposure.streams import shape
from adversaries.text.plain import Offsets, PlainText

# Fewer characters in a row match by chance.
_SHORTEST_TRACE = 7
# So much of a long key is a leak, however long the key is.
_LONGEST_TRACE = 24
_SHORTEST_BODY = 5
_NATIONAL_DIGITS = 10
_ISSUER_DIGITS = 6
# Stands for @, which `shape` would read as a letter.
_AT = "_"
AT_SIGN = re.compile(r"@| ?[\[({]at[\])}] ?", re.IGNORECASE)
# What all identifiers of one issuer start with: `IE-DL-`, `CLM-2025-`.
_PREFIX = re.compile(r"(?:[A-Za-z]+[ _/-]+)*[A-Za-z]*(?:(?:19|20)\d\d[ _/-])?")


def shared_prefix(identifier: Identifier) -> int:
    """How many of its first letters and digits many others have too, so that they tell nothing."""
    size = len(characters_of(identifier.written))
    if identifier.kind in DIALLED:
        return max(0, size - _NATIONAL_DIGITS)
    if identifier.kind == "card":
        return _ISSUER_DIGITS
    if identifier.kind == "iban":
        return 8
    prefix = _PREFIX.match(identifier.written)
    shared = len(characters_of(prefix[0])) if prefix else 0
    own_letters = identifier.kind in ("secret", "private_key", "national_id")
    return shared if size - shared >= _SHORTEST_BODY and not own_letters else 0


def telling_traces(identifier: Identifier) -> list[str]:
    """Stretches of an identifier, any one of which gives it away."""
    if identifier.kind == "email" and AT_SIGN.search(identifier.written):
        mailbox, domain = AT_SIGN.split(identifier.written, maxsplit=1)
        name, host = characters_of(mailbox), characters_of(re.split(r"[^\w-]", domain)[0])
        return [name + joint + host for joint in (_AT, "at", "")] + [name + _AT]
    characters = characters_of(identifier.written)
    if identifier.kind == "ip_address" and "." in identifier.written:
        return [characters]
    shared = shared_prefix(identifier)
    body = len(characters) - shared
    width = min(_LONGEST_TRACE, max(_SHORTEST_TRACE, body // 2 + 1))
    first = max(0, min(shared, len(characters) - width))
    return [characters[at : at + width] for at in range(first, len(characters) - width + 1)]


def whole_trace(identifier: Identifier) -> list[str]:
    return [characters_of(identifier.written)]


def characters_of(text: str) -> str:
    """The shapes of the letters and digits, and each @."""
    return text.translate(_ASCII_SHAPES if text.isascii() else _shapes(set(text)))


def _shapes(characters: Iterable[str]) -> dict[int, str | None]:
    table = {ord(each): shape(each)[0] if each.isalnum() else None for each in characters}
    return table | {ord("@"): _AT}


_ASCII_SHAPES = _shapes(map(chr, range(128)))


def locate(
    identifiers: Iterable[Identifier], plain: PlainText, traces: Callable[[Identifier], list[str]]
) -> list[Identifier]:
    """Each identifier that has left traces, moved to where they are."""
    owners: dict[str, list[Identifier]] = defaultdict(list)
    for identifier in {each.key: each for each in identifiers}.values():
        for trace in traces(identifier):
            if len(trace) >= _SHORTEST_TRACE:
                owners[trace].append(identifier)
    if not owners:
        return []
    stretches: dict[Identifier, list[list[int]]] = defaultdict(list)
    for start, trace in _occurrences(owners, characters_of(plain.text)):
        for identifier in owners[trace]:
            known = stretches[identifier]
            if known and start < known[-1][1]:
                known[-1][1] = max(known[-1][1], start + len(trace))
            else:
                known.append([start, start + len(trace)])
    if not stretches:
        return []
    kept = _kept(plain.text)
    return [
        identifier.moved(plain.span(int(kept[start]), int(kept[end - 1]) + 1))
        for identifier, known in stretches.items()
        for start, end in known
        if end - start > _SHORTEST_TRACE or not _ends_in_a_word(plain.text, int(kept[end - 1]))
    ]


def _ends_in_a_word(text: str, last: int) -> bool:
    """The "o" of "404-555-**** or" has the shape of a 0."""
    return not text[last - 1].isalnum() and text[last : last + 2].isalpha()


def _kept(text: str) -> Offsets:
    table = {ord(each): each.isalnum() or each == "@" for each in set(text)}
    return np.flatnonzero(np.frombuffer(text.translate(table).encode("ascii"), dtype=np.uint8))


def _occurrences(traces: Iterable[str], characters: str) -> Iterator[tuple[int, str]]:
    wanted = set(traces)
    lengths: dict[str, set[int]] = defaultdict(set)
    for trace in wanted:
        lengths[trace[:_SHORTEST_TRACE]].add(len(trace))
    for start in range(len(characters)):
        for length in lengths.get(characters[start : start + _SHORTEST_TRACE], ()):
            if (trace := characters[start : start + length]) in wanted:
                yield start, trace
