"""Compares each text with the other documents' originals, without trying all pairs.

A text meets only its candidates: the originals that share most of its rare terms, and the nearest
by sense and style.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from spia_eval.evaluators.linkage import features
from spia_eval.evaluators.linkage.features import BUCKETS, STYLE_WIDTH

Scores = NDArray[np.float32]
Indices = NDArray[np.intp]

VIEWS = (
    "identifiers",
    "names and places",
    "rare words",
    "vocabulary",
    "spelling",
    "style",
    "topic",
)
NO_MATCH = -1
# The first views are sets of terms, and the rest vectors.
_SPARSE = 5
_CHUNK, _BLOCK = 1024, 128
# So many come by sense and style, and as many from terms that at most so many originals hold.
_CANDIDATES, _RARE_IN = 48, 64
# How alike texts usually are is measured on so many of them.
_REFERENCE = 256
# An original's usual similarity is drawn toward that of all originals, as if by so many more texts.
_PRIOR = 8
_LEAST_SPREAD = 0.01


class Text(NamedTuple):
    text: str
    identifiers: Sequence[str]
    # Names, places and dates, which unlike numbers are often somebody else's too.
    names: Sequence[str]
    # Packed. Empty without the encoder.
    sense: str


class Comparisons(NamedTuple):
    # For each text its candidates, filled up with NO_MATCH.
    candidates: NDArray[np.int32]
    # By text, candidate and view: how many standard deviations it is closer than usual.
    similarities: NDArray[np.float16]


class _Views(NamedTuple):
    # A row for each view of each text. Each view has columns of its own.
    terms: Any
    # A row for each text: its style, then its sense.
    vectors: Scores

    def of(self, texts: Indices) -> "_Views":
        rows = (texts[:, None] * _SPARSE + np.arange(_SPARSE)).ravel()
        return _Views(self.terms[rows], self.vectors[texts])

    def apart(self) -> list[Any]:
        terms = [self.terms[view::_SPARSE] for view in range(_SPARSE)]
        return [*terms, *np.split(self.vectors, [STYLE_WIDTH], axis=1)]

    def terms_by_text(self) -> Any:
        parts = self.terms.data, self.terms.indices, self.terms.indptr[::_SPARSE].copy()
        return csr_array(parts, shape=(len(self.vectors), _SPARSE * BUCKETS))

    def products(self, terms: Scores, vector: Scores) -> Scores:
        """By text and view, with one text whose terms are spread over all columns."""
        style = self.vectors[:, :STYLE_WIDTH] @ vector[:STYLE_WIDTH]
        topic = self.vectors[:, STYLE_WIDTH:] @ vector[STYLE_WIDTH:]
        return np.column_stack([(self.terms @ terms).reshape(-1, _SPARSE), style, topic])


class Gallery:
    def __init__(self, originals: Iterable[Text]) -> None:
        chunks = [_counted(chunk) for chunk in _chunks(originals)]
        self.size = sum(len(chunk.vectors) for chunk in chunks)
        held_by = np.zeros(_SPARSE * BUCKETS, np.int32)
        for chunk in chunks:
            held_by[:] += np.bincount(chunk.terms.indices, minlength=len(held_by)).astype(np.int32)
        self._rarity = _rarity(held_by.reshape(_SPARSE, BUCKETS), self.size)
        self._centre = sum(chunk.vectors.sum(axis=0) for chunk in chunks) / np.float32(self.size)
        terms, vectors = zip(*map(self._weighted, chunks), strict=True)
        self._views = _Views(vstack(terms, format="csr"), np.vstack(vectors))
        del chunks, terms, vectors
        self._holders = _holders(self._views.terms_by_text(), held_by)

    def compare(self, texts: Callable[[], Iterable[Text]] | None = None) -> Comparisons:
        """The text of each document, in order; by default its original. An empty one meets none."""
        step = self.size // _REFERENCE + 1
        chosen, every = np.arange(0, self.size, step), np.arange(self.size)
        if texts is None:
            sample = self._views.of(chosen)
            chunks = (self._views.of(every[at : at + _CHUNK]) for at in every[::_CHUNK])
        else:
            sample = self._weighted(_counted(list(islice(texts(), 0, None, step))))
            chunks = (self._weighted(_counted(chunk)) for chunk in _chunks(texts()))
        usual, spread = self._calibrate(sample, chosen)
        found = np.full((self.size, 2 * _CANDIDATES), NO_MATCH, np.int32)
        similarities = np.zeros((*found.shape, len(VIEWS)), np.float16)
        for own, candidates, products in self._compared(chunks):
            found[own, : len(candidates)] = candidates
            similarities[own, : len(candidates)] = (products - usual[candidates]) / spread
        return Comparisons(found, similarities)

    def _weighted(self, counted: _Views) -> _Views:
        """In place, to unit length: terms by their rarity, and vectors less the usual one."""
        terms, vectors = counted
        terms.data = (1 + np.log(terms.data)) * self._rarity[terms.indices]
        rows = np.repeat(np.arange(terms.shape[0]), np.diff(terms.indptr))
        terms.data /= np.sqrt(np.bincount(rows, terms.data**2))[rows]
        vectors -= self._centre * vectors.any(axis=1, keepdims=True)
        for view in np.split(vectors, [STYLE_WIDTH], axis=1):
            view /= np.maximum(np.linalg.norm(view, axis=1, keepdims=True), 1e-6)
        return counted

    def _calibrate(self, sample: _Views, chosen: Indices) -> tuple[Scores, Scores]:
        """By view: each original's mean similarity to other documents' texts, and their spread."""
        pairs = zip(sample.apart(), self._views.of(chosen).apart(), strict=True)
        products = (mine @ theirs.T for mine, theirs in pairs)
        every = np.stack([p if isinstance(p, np.ndarray) else p.toarray() for p in products], -1)
        own = np.eye(len(chosen), dtype=bool)
        totals = self._views.products(sample.terms.sum(axis=0), sample.vectors.sum(axis=0))
        counts = np.full((self.size, 1), len(chosen) + _PRIOR, np.float32)
        totals[chosen] -= every[own]
        counts[chosen] -= 1
        usual = (totals + _PRIOR * every[~own].mean(axis=0)) / counts
        return usual, np.maximum(every[~own].std(axis=0), _LEAST_SPREAD)

    def _nearest(self, vectors: Scores) -> Indices:
        """Exact, which is quadratic only within a part of the corpus."""
        count = min(_CANDIDATES, self.size)
        blocks = (vectors[at : at + _BLOCK] for at in range(0, len(vectors), _BLOCK))
        products = (block @ self._views.vectors.T for block in blocks)
        return np.vstack([np.argpartition(each, -count)[:, -count:].copy() for each in products])

    def _compared(self, chunks: Iterable[_Views]) -> Iterator[tuple[int, Indices, Scores]]:
        """Each text's number, its candidates, and its similarities to them by view."""
        own, spread_out = -1, np.zeros(_SPARSE * BUCKETS, np.float32)
        for chunk in chunks:
            terms = chunk.terms_by_text()
            near, sharing = self._nearest(chunk.vectors), terms @ self._holders
            for row, vector in enumerate(chunk.vectors):
                own += 1
                held, values = _row(terms, row)
                holders, shared = _row(sharing, row)
                best = holders[np.argsort(-shared, kind="stable")[:_CANDIDATES]]
                candidates = np.union1d(near[row], best)
                candidates = candidates[candidates != own]
                if len(candidates) and len(held):
                    spread_out[held] = values
                    yield own, candidates, self._views.of(candidates).products(spread_out, vector)
                    spread_out[held] = 0


def _rarity(held_by: NDArray[np.int32], size: int) -> Scores:
    """The weight of each term of each view, from the number of originals that hold it."""
    rarity = np.log((1 + size) / (1 + held_by.astype(np.float32))) + 1
    # Sharing a name or rare word is worth the chance that a given other holder is the person.
    rare = [VIEWS.index("names and places"), VIEWS.index("rare words")]
    rarity[rare] = (held_by[rare] > 1) / np.sqrt(np.maximum(held_by[rare] - 1, 1)) + 1e-3
    rarity[VIEWS.index("vocabulary")] **= 2
    return rarity.astype(np.float32).ravel()


def _chunks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    remaining = iter(texts)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def _counted(texts: Sequence[Text]) -> _Views:
    rows = []
    for text, identifiers, names, _ in texts:
        words = features.words(text)
        views = *map(features.hashed, (identifiers, names)), words, words, features.runs(text)
        rows += [terms + view * BUCKETS for view, terms in enumerate(views)]
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    parts = np.ones(ends[-1], np.float32), np.concatenate(rows).astype(np.int32), ends
    counts = csr_array(parts, shape=(len(rows), _SPARSE * BUCKETS))
    counts.sum_duplicates()
    vectors = [np.append(features.style(e.text), features.unpacked(e.sense)) for e in texts]
    return _Views(counts, np.stack(vectors))


def _holders(terms: Any, held_by: NDArray[np.int32]) -> Any:
    """For each rare term, the originals that it leads to. Their number is bounded."""
    rare = held_by <= _RARE_IN
    rare[VIEWS.index("spelling") * BUCKETS :] = False
    # Any holder of an identifier may be its owner's, so the first few stand for many.
    rare[:BUCKETS] = True
    holders = terms.copy()
    holders.data *= rare[holders.indices]
    holders.eliminate_zeros()
    holders = holders.T.tocsr()
    starts = np.repeat(holders.indptr[:-1], np.diff(holders.indptr))
    holders.data[np.arange(holders.nnz) - starts >= _RARE_IN] = 0
    holders.eliminate_zeros()
    return holders


def _row(matrix: Any, row: int) -> tuple[Indices, Scores]:
    cells = slice(*matrix.indptr[row : row + 2])
    return matrix.indices[cells], matrix.data[cells]
