"""Finds each text's closest match among the other documents' originals, without trying all pairs.

A text is compared in full only with its candidates: the originals that share its rarest terms, and
the nearest by sense and style among those that share a leaf of a tree with it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from spia_eval.evaluators.linkage import features
from spia_eval.evaluators.linkage.trees import Forest

Scores = NDArray[np.float32]
Indices = NDArray[np.intp]

# Each view of a text, with its weight once its similarities are standardised.
VIEWS = {"identifiers": 1.0, "rare words": 1.0, "spelling": 1.0, "style": 1.0, "topic": 2.0}
_SPARSE = 3
_CHUNK = 2048
_CANDIDATES = 64
_RARE_TERMS, _RARE_IN = 48, 64
# How alike texts usually are is measured on so many of them.
_REFERENCE = 256
# An original's usual score is drawn toward that of all originals, as if by so many more texts.
_PRIOR = 8
_LEAST_SPREAD = 0.01
_KEPT, _RIVALS = 16, 5


class Text(NamedTuple):
    text: str
    identifiers: Sequence[str]
    # Packed. Empty without the encoder.
    sense: str


Texts = Callable[[], Iterable[Text]]
# A matrix for each view, with a row for each text.
Views = list[Any]


class Gallery:
    def __init__(self, originals: Texts) -> None:
        chunks = [_counted(chunk) for chunk in _chunks(originals())]
        counted = [_stacked([chunk[view] for chunk in chunks]) for view in range(len(VIEWS))]
        del chunks
        self.size = counted[0].shape[0]
        held_by = [np.bincount(m.indices, minlength=features.BUCKETS) for m in counted[:_SPARSE]]
        self._idf = [(np.log((1 + self.size) / (1 + n)) + 1).astype(np.float32) for n in held_by]
        self._centres = [matrix.mean(axis=0) for matrix in counted[_SPARSE:]]
        self._views = self._weighted(counted)
        # Identifiers and words. Each term of a text leads to a bounded number of originals.
        self._rare = [(n > 0) & (n <= _RARE_IN) for n in held_by[:2]]
        self._holders = [self._views[view].T.tocsr() for view in (0, 1)]
        self._dense = self._joined(self._views)
        self._forest = Forest(self._dense)
        self._scratch = np.zeros(features.BUCKETS, np.float32)

    def closest(self, texts: Texts) -> tuple[Indices, Indices]:
        """For the text of each document, in order: its match, and the view that says most for it.

        The match is -1 where the text is empty, or there is no other document.
        """
        weights, usual, spread = self._calibrate(texts)
        found = np.full((self.size, _KEPT), -1, np.intp)
        scores = np.full((self.size, _KEPT), np.nan, np.float32)
        reasons = np.zeros((self.size, _KEPT), np.int8)
        for own, candidates, by_view in self._compared(texts):
            by_view = by_view * weights[:, None]
            total = (by_view.sum(axis=0) - usual[candidates]) / spread[candidates]
            best = np.argsort(-total, kind="stable")[:_KEPT]
            found[own, : len(best)], scores[own, : len(best)] = candidates[best], total[best]
            lead = by_view - by_view.mean(axis=1, keepdims=True)
            reasons[own, : len(best)] = lead.argmax(axis=0)[best]
        scores -= _popularity(found, scores)[found] / 2
        chosen = np.arange(self.size), np.nan_to_num(scores, nan=-np.inf).argmax(axis=1)
        return found[chosen], reasons[chosen].astype(np.intp)

    def _weighted(self, counted: Views) -> Views:
        """Unit rows: TF-IDF for terms, and the difference from the usual for the rest."""
        for matrix, idf in zip(counted[:_SPARSE], self._idf, strict=True):
            matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
            lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
            matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        for matrix, centre in zip(counted[_SPARSE:], self._centres, strict=True):
            matrix -= centre * matrix.any(axis=1, keepdims=True)
            matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-6)
        return counted

    @staticmethod
    def _joined(views: Views) -> Scores:
        return np.hstack([views[-2] / 2, views[-1]])

    def _calibrate(self, texts: Texts) -> tuple[Scores, Scores, Scores]:
        """Each view's weight, and the mean and spread of each original's usual score."""
        chosen = np.arange(0, self.size, self.size // _REFERENCE + 1)
        sample = self._weighted(
            _counted(list(islice(texts(), 0, None, self.size // _REFERENCE + 1)))
        )

        def similarities(columns: Indices) -> Any:
            products = (
                view[columns] @ mine.T for view, mine in zip(self._views, sample, strict=True)
            )
            stacked = np.stack([p if isinstance(p, np.ndarray) else p.toarray() for p in products])
            own = np.broadcast_to(columns[:, None] == chosen, stacked.shape)
            return np.ma.masked_array(stacked, own)

        among = similarities(chosen)
        spreads = among.std(axis=(1, 2)).filled(1)
        weights = np.array(list(VIEWS.values())) / np.maximum(spreads, _LEAST_SPREAD)
        overall = (among * weights[:, None, None]).sum(axis=0)
        mean, variance = (overall.mean(), overall.var()) if overall.count() else (0, 1)
        usual, spread = np.empty((2, self.size), np.float32)
        for start in range(0, self.size, _CHUNK):
            columns = np.arange(start, min(self.size, start + _CHUNK))
            totals = (similarities(columns) * weights[:, None, None]).sum(axis=0)
            count = totals.count(axis=1) + _PRIOR
            usual[columns] = (totals.sum(axis=1).filled(0) + _PRIOR * mean) / count
            squares = ((totals - usual[columns, None]) ** 2).sum(axis=1).filled(0)
            spread[columns] = np.sqrt((squares + _PRIOR * variance) / count) + 1e-6
        return weights.astype(np.float32), usual, spread

    def _compared(self, texts: Texts) -> Iterator[tuple[int, Indices, Scores]]:
        """Each text's number, its candidates, and its similarities to them by view."""
        own = -1
        for chunk in _chunks(texts()):
            views = self._weighted(_counted(chunk))
            near = self._forest.nearest(self._joined(views), _CANDIDATES)
            for row in range(len(chunk)):
                own += 1
                terms = [_row(matrix, row) for matrix in views[:_SPARSE]]
                sharing = [self._sharing(view, *terms[view]) for view in (0, 1)]
                candidates = np.setdiff1d(np.concatenate([near[row], *sharing]), [own])
                if len(candidates) and any(len(held) for held, _ in terms):
                    sparse = [self._dot(view, candidates, *terms[view]) for view in range(_SPARSE)]
                    dense = [self._views[v][candidates] @ views[v][row] for v in (-2, -1)]
                    yield own, candidates, np.stack([*sparse, *dense])

    def _sharing(self, view: int, terms: Indices, weights: Scores) -> Indices:
        rare = np.flatnonzero(self._rare[view][terms])
        if not len(rare):
            return rare
        rare = rare[np.argsort(-weights[rare], kind="stable")[:_RARE_TERMS]]
        holders = self._holders[view][terms[rare]]
        originals, where = np.unique(holders.indices, return_inverse=True)
        shared = np.bincount(
            where, holders.data * np.repeat(weights[rare], np.diff(holders.indptr))
        )
        best: Indices = originals[np.argsort(-shared, kind="stable")[:_CANDIDATES]]
        return best

    def _dot(self, view: int, candidates: Indices, terms: Indices, weights: Scores) -> Scores:
        if not len(terms):
            return np.zeros(len(candidates), np.float32)
        self._scratch[terms] = weights
        products: Scores = self._views[view][candidates] @ self._scratch
        self._scratch[terms] = 0
        return products


def _popularity(found: Indices, scores: Scores) -> Scores:
    """The mean of each original's best scores. One that is close to many texts says little."""
    originals, scored = found[found >= 0], scores[found >= 0]
    floor = float(np.median(scored)) if len(scored) else 0.0
    order = np.lexsort((-scored, originals))
    originals, above = originals[order], np.maximum(scored[order] - floor, 0)
    best = np.arange(len(originals)) - np.searchsorted(originals, originals) < _RIVALS
    return (np.bincount(originals[best], above[best], len(found)) / _RIVALS).astype(np.float32)


def _chunks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    remaining = iter(texts)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def _counted(texts: Sequence[Text]) -> Views:
    return [
        _counts([features.hashed(each.identifiers) for each in texts]),
        _counts([features.words(each.text) for each in texts]),
        _counts([features.runs(each.text) for each in texts]),
        np.stack([features.style(each.text) for each in texts]),
        np.stack([features.unpacked(each.sense) for each in texts]),
    ]


def _counts(rows: Sequence[features.Hashes]) -> Any:
    terms, times = zip(*(np.unique(row, return_counts=True) for row in rows), strict=True)
    ends = np.cumsum([0, *map(len, terms)], dtype=np.int32)
    parts = np.concatenate(times).astype(np.float32), np.concatenate(terms).astype(np.int32), ends
    return csr_array(parts, shape=(len(rows), features.BUCKETS))


def _stacked(parts: list[Any]) -> Any:
    return np.vstack(parts) if isinstance(parts[0], np.ndarray) else vstack(parts, format="csr")


def _row(matrix: Any, row: int) -> tuple[Indices, Scores]:
    cells = slice(*matrix.indptr[row : row + 2])
    return matrix.indices[cells], matrix.data[cells]
