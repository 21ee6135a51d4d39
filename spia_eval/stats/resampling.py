"""Seeded redraws of a corpus's summed counts, made a block of documents at a time."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from spia_eval.evaluators.base import Values
from spia_eval.stats.counts import BLOCK

BOOTSTRAP_DRAWS = 2_000
# Few enough that the working arrays stay in the processor's cache.
DRAWS_AT_ONCE = 50
# A larger corpus is dealt at random into this many groups, which are redrawn in its place. Their
# sums vary as the documents' would, and the time no longer grows with the draws.
GROUPS = 8_192
MOST_UNGROUPED = 20_000
# NumPy refuses negative seeds.
_SEEDS = 2**64


def bootstrap_sums(blocks: Iterable[Values], documents: int, width: int, seed: int) -> Values:
    """The column sums of resamples of the documents, one resample a row."""
    random = np.random.default_rng(seed % _SEEDS)
    blocks, documents = _grouped(blocks, documents, width, random)
    sums = np.zeros((BOOTSTRAP_DRAWS, width))
    picks_left = np.full(BOOTSTRAP_DRAWS, documents)
    documents_left = documents
    for block in blocks:
        size = len(block)
        # Splitting each resample's picks among the blocks binomially keeps it exactly multinomial.
        picks = random.binomial(picks_left, size / documents_left)
        picks_left -= picks
        documents_left -= size
        for part in _parts(BOOTSTRAP_DRAWS):
            sums[part] += _times_picked(picks[part], size, random) @ block
    return sums


def swapped_sums(
    blocks: Iterable[Values], documents: int, width: int, swaps: int, seed: int
) -> Values:
    """The column sums of random subsets, each document being in a subset by a coin's toss."""
    random = np.random.default_rng(seed % _SEEDS)
    blocks, _ = _grouped(blocks, documents, width, random)
    sums = np.zeros((swaps, width))
    for block in blocks:
        tosses = random.integers(256, size=(swaps, (len(block) + 7) // 8), dtype=np.uint8)
        for part in _parts(swaps):
            chosen = np.unpackbits(tosses[part], axis=1, count=len(block))
            sums[part] += chosen.astype(np.float64) @ block
    return sums


def _grouped(
    blocks: Iterable[Values], documents: int, width: int, random: np.random.Generator
) -> tuple[Iterable[Values], int]:
    if documents <= MOST_UNGROUPED:
        return blocks, documents
    group_of, groups, first = random.permutation(documents) % GROUPS, np.zeros((GROUPS, width)), 0
    for block in blocks:
        rows, columns = np.nonzero(block)
        np.add.at(groups.ravel(), group_of[first + rows] * width + columns, block[rows, columns])
        first += len(block)
    return np.split(groups, GROUPS // BLOCK), GROUPS


def _parts(draws: int) -> list[slice]:
    return [slice(first, first + DRAWS_AT_ONCE) for first in range(0, draws, DRAWS_AT_ONCE)]


def _times_picked(picks: NDArray[np.int64], documents: int, random: np.random.Generator) -> Values:
    """A row for each resample: how its picks fell among the documents."""
    cells = np.repeat(np.arange(len(picks)) * documents, picks)
    cells += random.integers(documents, size=len(cells), dtype=np.int32)
    times = np.bincount(cells, minlength=len(picks) * documents)
    return times.reshape(len(picks), documents).astype(np.float64)
