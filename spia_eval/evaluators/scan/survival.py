"""Follows an original's identifiers into the output by their characters, not by their format."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from adversaries.text.plain import Offsets, PlainText
from spia_eval.documents import Output
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.exposure.streams import shape
from spia_eval.evaluators.scan.finder import Identifier, find_identifiers

# Fewer characters in a row match by chance.
_SHORTEST_TRACE = 7
# So much of a long key is a leak, however long the key is.
_LONGEST_TRACE = 24
# Stands for @, which `shape` would read as a letter.
_AT = "_"
_AT_SIGN = re.compile(r"@| ?[\[({]at[\])}] ?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Survival:
    originals: list[Identifier]
    # These two point into the output. A survivor is `written` as the original had it.
    survivors: list[Identifier]
    new: list[Identifier]
    # Originals whose groups of characters are all still there, but no longer in one place.
    scattered: list[Identifier]


def follow_identifiers(original: str, output: str) -> Survival:
    before, after = PlainText.of(original), PlainText.of(output)
    originals, found = find_identifiers(before), find_identifiers(after)
    unknown = _without(found, originals)
    survivors = _without(found, unknown)
    survivors += _apart_from(_locate(_without(originals, survivors), after, _traces), survivors)
    unknown = _apart_from(unknown, survivors)
    # Masking can lay bare an identifier that the original had glued to something else.
    overlooked = _locate(unknown, before, lambda identifier: [_characters(identifier.written)])
    new = _without(unknown, overlooked)
    return Survival(
        originals + overlooked,
        survivors + _without(unknown, new),
        new,
        _scattered(_without(originals, survivors), original, output),
    )


def _scattered(identifiers: list[Identifier], original: str, output: str) -> list[Identifier]:
    if not identifiers:
        return []
    spans = [(identifier.start, identifier.end) for identifier in identifiers]
    exposure = Exposure.of(original, Output(output), stretches=spans)
    counts = (exposure.count(*span) for span in spans)
    return [
        each for each, (left, words) in zip(identifiers, counts, strict=True) if left == words > 0
    ]


def _without(identifiers: Iterable[Identifier], others: Iterable[Identifier]) -> list[Identifier]:
    keys = {other.key for other in others}
    return [identifier for identifier in identifiers if identifier.key not in keys]


def _traces(identifier: Identifier) -> list[str]:
    """Stretches of an identifier, any one of which gives it away."""
    if identifier.kind == "email":
        mailbox, domain = _AT_SIGN.split(identifier.written, maxsplit=1)
        name, host = _characters(mailbox), _characters(re.split(r"[^\w-]", domain)[0])
        return [name + joint + host for joint in (_AT, "at", "")] + [name + _AT]
    characters = _characters(identifier.written)
    width = min(_LONGEST_TRACE, max(_SHORTEST_TRACE, len(characters) // 2 + 1))
    return [characters[start : start + width] for start in range(len(characters) - width + 1)]


def _kept(text: str) -> Offsets:
    table = {ord(each): each.isalnum() or each == "@" for each in set(text)}
    return np.flatnonzero(np.frombuffer(text.translate(table).encode("ascii"), dtype=np.uint8))


def _characters(text: str) -> str:
    """The shapes of the letters and digits, and each @."""
    table = {ord(each): shape(each)[0] if each.isalnum() else None for each in set(text)}
    return text.translate(table | {ord("@"): _AT})


def _locate(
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
    for start, trace in _occurrences(owners, _characters(plain.text)):
        for identifier in owners[trace]:
            known = stretches[identifier]
            if known and start < known[-1][1]:
                known[-1][1] = max(known[-1][1], start + len(trace))
            else:
                known.append([start, start + len(trace)])
    kept = _kept(plain.text)
    return [
        replace(
            identifier,
            start=int(plain.in_source(kept[start])),
            end=int(plain.in_source(kept[end - 1] + 1)),
        )
        for identifier, known in stretches.items()
        for start, end in known
    ]


def _occurrences(traces: Iterable[str], characters: str) -> Iterator[tuple[int, str]]:
    wanted = set(traces)
    lengths: dict[str, set[int]] = defaultdict(set)
    for trace in wanted:
        lengths[trace[:_SHORTEST_TRACE]].add(len(trace))
    for start in range(len(characters)):
        for length in lengths.get(characters[start : start + _SHORTEST_TRACE], ()):
            if (trace := characters[start : start + length]) in wanted:
                yield start, trace


def _apart_from(
    identifiers: Iterable[Identifier], others: Sequence[Identifier]
) -> list[Identifier]:
    """Those that overlap none of the others."""
    ordered = sorted(others, key=lambda other: other.start)
    starts = [other.start for other in ordered]
    reach = np.maximum.accumulate([0, *(other.end for other in ordered)])
    return [each for each in identifiers if reach[bisect_right(starts, each.end - 1)] <= each.start]
