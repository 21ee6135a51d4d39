"""Seeded redraws of a corpus's summed counts, made a block of documents at a time."""

from collections.abc import Iterable, Sequence

import numpy as np

from spia_eval.evaluators.base import Totals, Values

BOOTSTRAP_DRAWS = 2_000
SWAPS_AT_ONCE = 2_000


def as_totals(names: Sequence[str], sums: Values) -> Totals:
    """What a metric reads, from a matrix of draws by `names`."""
    column_of = {name: column for column, name in enumerate(names)}
    return lambda name: sums[:, column_of[name]] if name in column_of else np.zeros(len(sums))


def bootstrap_sums(blocks: Iterable[Values], documents: int, width: int, seed: int) -> Values:
    """The column sums of resamples of the documents, one resample a row."""
    random = _generator(seed)
    sums = np.zeros((BOOTSTRAP_DRAWS, width))
    picks_left = np.full(BOOTSTRAP_DRAWS, documents)
    documents_left = documents
    for block in blocks:
        size = len(block)
        # Splitting each resample's picks among the blocks binomially keeps it exactly multinomial.
        picks = random.binomial(picks_left, size / documents_left)
        picks_left -= picks
        documents_left -= size
        cells = np.repeat(np.arange(BOOTSTRAP_DRAWS) * size, picks)
        cells += random.integers(size, size=len(cells), dtype=np.uint16)
        times_picked = np.bincount(cells, minlength=BOOTSTRAP_DRAWS * size).astype(np.float64)
        sums += times_picked.reshape(BOOTSTRAP_DRAWS, size) @ block
    return sums


def swapped_sums(blocks: Iterable[Values], width: int, swaps: int, seed: int) -> Values:
    """The column sums of random subsets, each document being in a subset by a coin's toss."""
    random = _generator(seed)
    sums = np.zeros((swaps, width))
    for block in blocks:
        for first in range(0, swaps, SWAPS_AT_ONCE):
            part = sums[first : first + SWAPS_AT_ONCE]
            tosses = random.integers(2, size=(len(part), len(block)), dtype=np.bool_)
            part += tosses.astype(np.float64) @ block
    return sums


def _generator(seed: int) -> np.random.Generator:
    # NumPy refuses negative seeds.
    return np.random.default_rng(seed % 2**64)
