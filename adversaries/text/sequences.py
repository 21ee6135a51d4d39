"""Aligns two sequences in bounded memory."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from rapidfuzz.distance import LCSseq

# An alignment takes a bit for each pair of items, so longer sequences go a window at a time.
_WINDOW = 24_000

Items = TypeVar("Items", str, list[int])


class SharedRun(NamedTuple):
    """A stretch that two sequences share."""

    left: int
    right: int
    size: int


def shared_runs(left: Items, right: Items) -> Iterator[SharedRun]:
    """In order. Only a window's first half is trusted; the rest is aligned again."""
    at_left = at_right = 0
    while at_left < len(left) and at_right < len(right):
        rest_left, rest_right = len(left) - at_left, len(right) - at_right
        part = min(1.0, _WINDOW / max(rest_left, rest_right))
        width_left, width_right = (max(2, round(rest * part)) for rest in (rest_left, rest_right))
        found = LCSseq.editops(
            left[at_left : at_left + width_left], right[at_right : at_right + width_right]
        )
        trusted = width_left if part == 1 else width_left // 2
        step_left = step_right = 0
        for block in found.as_matching_blocks():
            if block.size and block.a < trusted:
                size = min(block.size, trusted - block.a)
                yield SharedRun(at_left + block.a, at_right + block.b, size)
                step_left, step_right = block.a + size, block.b + size
        if part == 1:
            return
        if max(step_left, step_right) < _WINDOW // 8:
            step_left = max(step_left, width_left // 4)
            step_right = max(step_right, width_right // 4)
        at_left, at_right = at_left + step_left, at_right + step_right


@lru_cache(maxsize=1)
def align_words(before: tuple[str, ...], after: tuple[str, ...]) -> list[SharedRun]:
    """Pairs of neighbours are aligned first, so a repeated word goes with its own context.

    An empty word matches nothing.
    """
    numbers = {word: number for number, word in enumerate(dict.fromkeys(before), 2)} | {"": 0}
    left, right = [numbers[word] for word in before], [numbers.get(word) or 1 for word in after]
    blocks: list[SharedRun] = []
    done = SharedRun(0, 0, 0)
    for anchor in [*_anchors(left, right), SharedRun(len(left), len(right), 0)]:
        from_left, from_right = done.left + done.size, done.right + done.size
        overlap = max(0, from_left - anchor.left, from_right - anchor.right)
        if overlap and overlap >= anchor.size:
            continue
        done = SharedRun(anchor.left + overlap, anchor.right + overlap, anchor.size - overlap)
        gaps = left[from_left : done.left], right[from_right : done.right]
        if not set(gaps[0]).isdisjoint(gaps[1]):
            between = shared_runs(*gaps)
            blocks += (SharedRun(from_left + a, from_right + b, size) for a, b, size in between)
        if done.size:
            blocks.append(done)
    return blocks


def _anchors(left: Sequence[int], right: Sequence[int]) -> Iterator[SharedRun]:
    # Pair n is words n - 1 and n, so the two ends of a text count as context too. The multiplier
    # is odd and above any word's number: the low bits, which rapidfuzz hashes, then vary.
    padded = (np.array([-1, *words, -1], dtype=np.int64) + 1 for words in (left, right))
    pairs = ((each[:-1] * 1_000_000_007 + each[1:]).tolist() for each in padded)
    for a, b, size in shared_runs(*pairs):
        before = 1 if a and b else 0
        if size := min(size, len(left) - a, len(right) - b) + before:
            yield SharedRun(a - before, b - before, size)
