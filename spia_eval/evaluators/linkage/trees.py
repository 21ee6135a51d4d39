"""Approximate nearest neighbours of vectors, by trees that halve them along a main direction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.intp]

_LEAF = 512
_TREES = 6
# Each split looks at so few vectors, which makes the trees differ.
_SAMPLE = 32


class _Split(NamedTuple):
    direction: Vectors
    middle: float
    below: "_Split | Indices"
    above: "_Split | Indices"


class Forest:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._random = np.random.default_rng(0)
        trees = _TREES if len(vectors) > _LEAF else 1
        self._trees = [self._grow(np.arange(len(vectors))) for _ in range(trees)]

    def nearest(self, queries: Vectors, count: int) -> list[Indices]:
        """For each query, up to `count` of the vectors, by their inner product with it."""
        found = np.full((len(queries), len(self._trees), count), -1, np.intp)
        scores = np.full(found.shape, -np.inf, np.float32)
        for number, tree in enumerate(self._trees):
            for rows, leaf in _leaves(tree, queries, np.arange(len(queries))):
                products = queries[rows] @ self._vectors[leaf].T
                width = min(count, len(leaf))
                best = np.argpartition(-products, width - 1, axis=1)[:, :width]
                found[rows, number, :width] = leaf[best]
                scores[rows, number, :width] = np.take_along_axis(products, best, axis=1)
        nearest = []
        for indices, products in zip(found, scores, strict=True):
            distinct, first = np.unique(indices, return_index=True)
            best = distinct[np.argsort(-products.ravel()[first], kind="stable")[:count]]
            nearest.append(best[best >= 0])
        return nearest

    def _grow(self, rows: Indices) -> _Split | Indices:
        if len(rows) <= _LEAF:
            return rows
        sample = self._vectors[self._random.choice(rows, _SAMPLE, replace=False)]
        direction = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][0]
        along = self._vectors[rows] @ direction
        order, half = np.argsort(along, kind="stable"), len(rows) // 2
        below, above = self._grow(rows[order[:half]]), self._grow(rows[order[half:]])
        return _Split(direction, float(along[order[half]]), below, above)


def _leaves(
    node: _Split | Indices, queries: Vectors, rows: Indices
) -> Iterator[tuple[Indices, Indices]]:
    """Each leaf that some of these rows of the queries fall into, with those rows."""
    if not len(rows):
        return
    if isinstance(node, _Split):
        below = queries[rows] @ node.direction < node.middle
        yield from _leaves(node.below, queries, rows[below])
        yield from _leaves(node.above, queries, rows[~below])
    else:
        yield rows, node
