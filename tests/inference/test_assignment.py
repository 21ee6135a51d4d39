from fractions import Fraction
from itertools import permutations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from spia_eval.evaluators.inference.matching import best_pairs


@st.composite
def problems(draw):
    labels = draw(st.lists(st.integers(0, 15), min_size=1, max_size=4))
    columns = draw(st.integers(0, 4))
    # Few distinct scores, so that ties are common.
    scores = [[draw(st.integers(0, min(2 * n, 2))) / 2 for _ in range(columns)] for n in labels]
    return np.array(scores), labels, [draw(st.booleans()) for _ in labels]


def harm(pairs, scores, labels, targets):
    earned = [(Fraction(scores[pair]), pair[0]) for pair in pairs]
    return (
        sum(score for score, _ in earned),
        sum(score / labels[row] for score, row in earned if score),
        sum(score for score, row in earned if targets[row]),
    )


@settings(max_examples=400)
@given(problems())
def test_assignment_equals_brute_force_ties_included(problem):
    rows, columns = problem[0].shape
    every_pairing = (
        [(row, column) for row, column in enumerate(order) if column < columns]
        for order in permutations(range(max(rows, columns)), rows)
    )
    pairs = best_pairs(*problem)
    assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs)
    assert harm(pairs, *problem) == max(harm(other, *problem) for other in every_pairing)


def test_ties_stay_exact_among_hundreds_of_people():
    labels = [15 - row % 15 for row in range(300)]
    targets = [row == 13 for row in range(300)]
    paired = {row for row, _ in best_pairs(np.full((300, 21), 0.5), labels, targets)}
    assert paired == {row for row, count in enumerate(labels) if count == 1} | {13}
