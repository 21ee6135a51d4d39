"""Pairs gold and inferred people one to one, in the way that is worst for the anonymizer."""

import math
from collections.abc import Sequence

import numpy as np

from spia_eval.evaluators.base import Values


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
