"""Finds each text's closest match among the other documents' originals, without trying all pairs.

A text is compared in full only with its candidates: the originals that share most of its rare
terms, and the nearest by sense and style among those that share a leaf of a tree with it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from spia_eval.evaluators.linkage import features
from spia_eval.evaluators.linkage.trees import Forest

Scores = NDArray[np.float32]
Indices = NDArray[np.intp]

# Each view of a text, with its weight once its similarities are standardised.
VIEWS = {"identifiers": 1.0, "rare words": 1.0, "spelling": 1.0, "style": 1.0, "topic": 2.0}
NO_MATCH = -1
_SPARSE = 3
_CHUNK = 1024
# So many come from the trees, and as many from terms that at most so many originals hold.
_CANDIDATES, _RARE_IN = 48, 64
# How alike texts usually are is measured on so many of them.
_REFERENCE = 256
# An original's usual score is drawn toward that of all originals, as if by so many more texts.
_PRIOR = 8
_LEAST_SPREAD = 0.01
# Of each text's candidates so many go on to bid, for so many rounds.
_KEPT, _ROUNDS, _SHARPNESS = 24, 12, 3.0


class Text(NamedTuple):
    text: str
    identifiers: Sequence[str]
    # Packed. Empty without the encoder.
    sense: str


class Views(NamedTuple):
    """A row for each text, with the views side by side. Each view has unit length."""

    terms: Any
    vectors: Scores

    def rows(self, rows: Indices | slice) -> Views:
        return Views(self.terms[rows], self.vectors[rows])

    def apart(self) -> list[Any]:
        size, width = features.BUCKETS, features.STYLE_WIDTH
        terms = [self.terms[:, view * size : (view + 1) * size] for view in range(_SPARSE)]
        return [*terms, self.vectors[:, :width], self.vectors[:, width:]]


Texts = Callable[[], Iterable[Text]]


class Gallery:
    def __init__(self, originals: Iterable[Text]) -> None:
        chunks = [_counted(chunk) for chunk in _chunks(originals)]
        self.size = sum(len(chunk.vectors) for chunk in chunks)
        held_by = np.zeros(_SPARSE * features.BUCKETS, np.int32)
        for chunk in chunks:
            np.add.at(held_by, chunk.terms.indices, 1)
        self._idf = (np.log((1 + self.size) / (1 + held_by)) + 1).astype(np.float32)
        self._centre = sum(chunk.vectors.sum(axis=0) for chunk in chunks) / np.float32(self.size)
        terms, vectors = zip(*map(self._weighted, chunks), strict=True)
        self._views = Views(vstack(terms, format="csr"), np.vstack(vectors))
        del chunks, terms, vectors
        # Of identifiers and words, so that each term leads to a bounded number of originals.
        rare = held_by <= _RARE_IN
        rare[2 * features.BUCKETS :] = False
        self._holders = _only(self._views.terms, rare).T.tocsr()
        self._forest = Forest(self._views.vectors)

    def closest(self, texts: Texts | None = None) -> tuple[Indices, Indices]:
        """For the text of each document, in order: its match, and the view that says most for it.

        The texts are the originals themselves unless given. An empty one has no match.
        """

        def chunks() -> Iterator[Views]:
            if texts is None:
                starts = range(0, self.size, _CHUNK)
                return (self._views.rows(slice(start, start + _CHUNK)) for start in starts)
            return (self._weighted(_counted(chunk)) for chunk in _chunks(texts()))

        chosen = np.arange(0, self.size, self.size // _REFERENCE + 1)
        sample = self._views.rows(chosen)
        if texts is not None:
            step = self.size // _REFERENCE + 1
            sample = self._weighted(_counted(list(islice(texts(), 0, None, step))))
        weights, means = self._standardise(sample, chosen)
        usual = self._usual(_scaled(sample, weights), chosen, float(weights @ means))
        found = np.full((self.size, _KEPT), NO_MATCH, np.intp)
        scores = np.full((self.size, _KEPT), -np.inf, np.float32)
        reasons = np.zeros((self.size, _KEPT), np.int8)
        for own, candidates, by_view in self._compared(chunks(), weights):
            total = by_view.sum(axis=0) - usual[candidates]
            best = np.argsort(-total, kind="stable")[:_KEPT]
            found[own, : len(best)], scores[own, : len(best)] = candidates[best], total[best]
            reasons[own, : len(best)] = (by_view[:, best].T - weights * means).argmax(axis=1)
        winners = np.arange(self.size), _after_bidding(found, scores).argmax(axis=1)
        return found[winners], reasons[winners].astype(np.intp)

    def _weighted(self, counted: Views) -> Views:
        """In place: TF-IDF for terms, and the difference from the usual for the rest."""
        terms, vectors = counted
        terms.data = (1 + np.log(terms.data)) * self._idf[terms.indices]
        rows = np.repeat(np.arange(len(vectors)), np.diff(terms.indptr))
        cells = rows * _SPARSE + terms.indices // features.BUCKETS
        terms.data /= np.sqrt(np.bincount(cells, terms.data**2))[cells]
        vectors -= self._centre * vectors.any(axis=1, keepdims=True)
        for view in np.split(vectors, [features.STYLE_WIDTH], axis=1):
            view /= np.maximum(np.linalg.norm(view, axis=1, keepdims=True), 1e-6)
        return counted

    def _standardise(self, sample: Views, chosen: Indices) -> tuple[Scores, Scores]:
        """Each view's weight, such that their sum has a spread of 1, and its mean similarity."""
        others = ~np.eye(len(chosen), dtype=bool)
        pairs = zip(sample.apart(), self._views.rows(chosen).apart(), strict=True)
        products = (mine @ theirs.T for mine, theirs in pairs)
        among = np.stack(
            [(p if isinstance(p, np.ndarray) else p.toarray())[others] for p in products]
        )
        weights = np.array(list(VIEWS.values())) / np.maximum(among.std(axis=1), _LEAST_SPREAD)
        weights /= max(1.0, (weights @ among).std())
        return weights.astype(np.float32), among.mean(axis=1)

    def _usual(self, sample: Views, chosen: Indices, overall: float) -> Scores:
        """Each original's mean score against the texts of other documents."""
        terms, vectors = self._views
        totals = terms @ sample.terms.sum(axis=0) + vectors @ sample.vectors.sum(axis=0)
        counts = np.full(self.size, len(chosen) + _PRIOR)
        own = self._views.rows(chosen)
        totals[chosen] -= own.terms.multiply(sample.terms).sum(axis=1)
        totals[chosen] -= (own.vectors * sample.vectors).sum(axis=1)
        counts[chosen] -= 1
        usual: Scores = (totals + _PRIOR * overall) / counts
        return usual

    def _compared(
        self, chunks: Iterable[Views], weights: Scores
    ) -> Iterator[tuple[int, Indices, Scores]]:
        """Each text's number, its candidates, and its weighted similarities to them by view."""
        own, width = -1, features.STYLE_WIDTH
        # One text's terms, with a column for each view.
        spread_out = np.zeros((_SPARSE * features.BUCKETS, _SPARSE), np.float32)
        for chunk in chunks:
            terms, vectors = _scaled(chunk, weights)
            near, sharing = self._forest.nearest(vectors, _CANDIDATES), terms @ self._holders
            for row, vector in enumerate(vectors):
                own += 1
                held, values = _row(terms, row)
                holders, shared = _row(sharing, row)
                best = holders[np.argsort(-shared, kind="stable")[:_CANDIDATES]]
                candidates = np.union1d(near[row], best)
                candidates = candidates[candidates != own]
                if len(candidates) and len(held):
                    theirs = self._views.rows(candidates)
                    spread_out[held, held // features.BUCKETS] = values
                    by_terms = (theirs.terms @ spread_out).T
                    spread_out[held] = 0
                    style = theirs.vectors[:, :width] @ vector[:width]
                    topic = theirs.vectors[:, width:] @ vector[width:]
                    yield own, candidates, np.vstack([by_terms, style, topic])


def _after_bidding(found: Indices, scores: Scores) -> Scores:
    """The scores less a price, which rises for an original while more than one text wants it.

    One that is close to many texts says little about any. This is Sinkhorn's scaling, one-sided.
    """
    bidding = found[:, 0] != NO_MATCH
    wanted, offers = found[bidding], scores[bidding] * _SHARPNESS
    prices = np.zeros(len(found))
    for _ in range(_ROUNDS):
        worth = offers - prices[wanted]
        bids = np.exp(worth - worth.max(axis=1, keepdims=True))
        bids /= bids.sum(axis=1, keepdims=True)
        demand = np.bincount(wanted[wanted >= 0], bids[wanted >= 0], len(found))
        prices = np.maximum(0, prices + np.log(demand + 1e-9))
    net: Scores = scores - prices[found] / _SHARPNESS
    return net


def _chunks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    remaining = iter(texts)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def _counted(texts: Sequence[Text]) -> Views:
    terms = [
        _counts([features.hashed(each.identifiers) for each in texts]),
        _counts([features.words(each.text) for each in texts]),
        _counts([features.runs(each.text) for each in texts]),
    ]
    vectors = [
        np.append(features.style(each.text), features.unpacked(each.sense)) for each in texts
    ]
    return Views(hstack(terms, format="csr"), np.stack(vectors))


def _counts(rows: Sequence[features.Hashes]) -> Any:
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    parts = np.ones(ends[-1], np.float32), np.concatenate(rows).astype(np.int32), ends
    matrix = csr_array(parts, shape=(len(rows), features.BUCKETS))
    matrix.sum_duplicates()
    return matrix


def _scaled(views: Views, weights: Scores) -> Views:
    terms, width = views.terms.copy(), features.STYLE_WIDTH
    terms.data *= weights[terms.indices // features.BUCKETS]
    widths = width, views.vectors.shape[1] - width
    return Views(terms, views.vectors * np.repeat(weights[_SPARSE:], widths))


def _only(matrix: Any, columns: NDArray[np.bool_]) -> Any:
    kept = matrix.copy()
    kept.data *= columns[kept.indices]
    kept.eliminate_zeros()
    return kept


def _row(matrix: Any, row: int) -> tuple[Indices, Scores]:
    cells = slice(*matrix.indptr[row : row + 2])
    return matrix.indices[cells], matrix.data[cells]
