"""Pairs gold and inferred people one to one, in the way that is worst for the anonymizer."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from adversaries.attributes.wording import plain, words_of
from adversaries.support.errors import DocumentError
from spia_eval.evaluators.base import Values

# Pairs of distinct values of one tag. Beyond the first, direct identifiers go by an index.
_FEW_PAIRS, _MOST_PAIRS = 10_000, 1_000_000
# Of the guesses that share one word with a name, the shortest are the likeliest to be a part of it.
_FOR_A_KEY = 8
_ENDING = 6


def best_pairs(
    scores: Values, labels: Sequence[int], targets: Sequence[bool]
) -> list[tuple[int, int]]:
    """The (row, column) pairs with the greatest total; ties go to the lower IPR, then the target.

    `scores[row, column]` is a multiple of 0.5, up to `labels[row]`. Pairs worth 0 are left out.
    """
    if not scores.any():
        return []
    if len(scores) == 1:
        return [(0, int(scores.argmax()))]
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(2 * scores * _worth(labels, targets), maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return [pair for pair in pairs if scores[pair]]


def _worth(labels: Sequence[int], targets: Sequence[bool]) -> Values:
    """What half a point is worth in each row.

    Whole numbers, so that ties are exact, and so scaled that no sum of a later criterion can
    outweigh one step of an earlier one.
    """
    common = math.lcm(*filter(None, labels))
    ipr_step = 2 * sum(count for count, target in zip(labels, targets, strict=True) if target) + 1
    score_step = ipr_step * (2 * common * len(labels) + 1)
    worth = [
        score_step + ipr_step * (common // max(count, 1)) + target
        for count, target in zip(labels, targets, strict=True)
    ]
    return np.array(worth, dtype=np.float64)[:, np.newaxis]


def candidates(
    tag: str, guesses: Collection[str], golds: int, *, by_index: bool
) -> Callable[[str], Iterable[str]]:
    """The guesses that a gold value is compared with: all, unless a text lists thousands."""
    pairs = golds * len(guesses)
    if by_index and pairs > _FEW_PAIRS:
        index: dict[str, list[str]] = {}
        for guess in sorted(guesses, key=len):
            for key in _keys(guess):
                index.setdefault(key, []).append(guess)
        return lambda gold: {e for key in _keys(gold) for e in index.get(key, ())[:_FOR_A_KEY]}
    if pairs > _MOST_PAIRS:
        raise DocumentError(
            f"Its people have {pairs:,} pairs of values of {tag} to compare, and at most "
            f"{_MOST_PAIRS:,} are compared in one document. Split it."
        )
    return lambda gold: guesses


def _keys(value: str) -> set[str]:
    """What two values that match have in common: all, a word, their two ends, or an ending."""
    words = words_of(plain(value)) or [""]
    joined = "".join(words)
    ends = "".join(sorted((words[0], words[-1])))
    return {value, joined, ends, "".join(sorted(words)), *words, joined[-_ENDING:]}
