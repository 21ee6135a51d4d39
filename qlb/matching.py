"""The best one-to-one matching, with QLB's rules for ties, in polynomial time."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeVar

Edge = tuple[int, int]
Weight = TypeVar("Weight", int, float)

TOLERANCE = 1e-12


def best_matching(weights: Mapping[Edge, float]) -> list[Edge]:
    """The sorted (left, right) pairs of greatest total weight. Indices start from 0.

    Totals within TOLERANCE are equal. Ties go to the most pairs, then to the least sorted list.
    """
    if len(weights) < 2:
        return list(weights)
    return _favourites(weights, 0) or _favourites(weights, 1) or _solve(weights)


def largest_matching(similarities: Mapping[Edge, float]) -> list[Edge]:
    """The most pairs, then the greatest sum of similarities (0 to 1), then the least list."""
    lefts, rights = {edge[0] for edge in similarities}, {edge[1] for edge in similarities}
    if len(lefts) == len(rights) == len(similarities):
        return sorted(similarities)
    bonus = min(len(lefts), len(rights))
    return best_matching({edge: bonus + value for edge, value in similarities.items()})


def _favourites(weights: Mapping[Edge, float], side: int) -> list[Edge] | None:
    """The usual case: each node of one side has a clear favourite, and no two want the same."""
    best: dict[int, Edge] = {}
    for edge in sorted(weights, key=weights.__getitem__, reverse=True):
        favourite = best.setdefault(edge[side], edge)
        if favourite is not edge and weights[favourite] - weights[edge] <= TOLERANCE:
            return None
    if len({edge[1 - side] for edge in best.values()}) < len(best):
        return None
    return sorted(best.values())


def _solve(weights: Mapping[Edge, float]) -> list[Edge]:
    # Each right node takes a left node, or else a negative one of its own that means "nobody".
    options: dict[int, dict[int, float]] = {}
    for (left, right), weight in weights.items():
        options.setdefault(right, {~right: 0.0})[left] = weight
    _, profit, price = _assign(options)

    # By duality, the heaviest matchings are those that keep to tight edges and use every priced
    # node. Among them, exact integer weights rank the number of pairs and then the indices.
    tight = sorted(
        (left, right)
        for right, lefts in options.items()
        for left, weight in lefts.items()
        if profit[right] + price[left] - weight <= TOLERANCE
    )
    pair = 2 << len(tight)
    priced = pair * (len(options) + 1)
    ranked: dict[int, dict[int, int]] = {right: {} for right in options}
    for rank, (left, right) in enumerate(tight):
        worth = pair + (1 << len(tight) - 1 - rank) if left >= 0 else 0
        ranked[right][left] = worth + (priced if price[left] > TOLERANCE else 0)
    owners, _, _ = _assign(ranked)
    return sorted(edge for edge in owners.items() if edge[0] >= 0)


def _assign(
    options: Mapping[int, Mapping[int, Weight]],
) -> tuple[dict[int, int], dict[int, Weight], dict[int, Weight]]:
    """The Hungarian method: gives each row one of its columns, for the greatest total.

    Returns each used column's row, and the dual values: rows' profits and columns' prices.
    """
    owners: dict[int, int] = {}
    held: dict[int, int] = {}
    profit: dict[int, Weight] = defaultdict(int)
    price: dict[int, Weight] = defaultdict(int)
    for newcomer in options:
        frontier: dict[int, Weight] = {}
        settled: dict[int, Weight] = {}
        reached_from: dict[int, int] = {}
        distance: Weight = 0
        row: int | None = newcomer
        while row is not None:
            for column, weight in options[row].items():
                if column not in settled:
                    further = distance + profit[row] + price[column] - weight
                    if column not in frontier or further < frontier[column]:
                        frontier[column], reached_from[column] = further, row
            column = min(frontier, key=frontier.__getitem__)
            distance = settled[column] = frontier.pop(column)
            row = owners.get(column)
        profit[newcomer] -= distance
        for passed, nearer in settled.items():
            if passed in owners:
                price[passed] += distance - nearer
                profit[owners[passed]] -= distance - nearer
        while row != newcomer:
            row = owners[column] = reached_from[column]
            held[row], column = column, held.get(row, column)
    return owners, profit, price
