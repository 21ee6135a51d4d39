"""Chooses each text's match among its candidates.

What gives a person away differs by corpus: the topic in a forum, and a name or a town in support
chats, where the topic misleads. So the weight of each view is learned, from other people's texts.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from spia_eval.evaluators.linkage.gallery import NO_MATCH, VIEWS, Comparisons, Indices

Weights = NDArray[np.float64]

# Where there is little to learn from, the weights stay near these.
_USUAL = {
    "identifiers": 1.5,
    "names and places": 1.0,
    "rare words": 0.25,
    "vocabulary": 0.3,
    "spelling": 0.5,
    "style": 0.5,
    "topic": 1.0,
}
_FIRMNESS = 3.0
_FOLDS, _MOST_EXAMPLES = 5, 1000
_ROUNDS, _SHARPNESS = 20, 1.5


def closest(comparisons: Comparisons, persons: Indices) -> tuple[Indices, Indices]:
    """Each text's match, and the view that says most for it. `persons` are numbered from 0."""
    candidates, similarities = comparisons
    met = candidates != NO_MATCH
    right = met & (persons[candidates] == persons[:, None])
    weights, scores = np.empty((_FOLDS, len(VIEWS))), np.empty(candidates.shape, np.float32)
    folds = persons % _FOLDS
    for fold in range(_FOLDS):
        others = np.flatnonzero((folds != fold) & right.any(axis=1))
        others = others[:: len(others) // _MOST_EXAMPLES + 1]
        weights[fold] = _learn(similarities[others].astype(float), met[others], right[others])
        scores[folds == fold] = similarities[folds == fold] @ weights[fold].astype(np.float32)
    scores[~met] = -np.inf
    best = np.arange(len(persons)), _after_bidding(candidates, scores * _SHARPNESS).argmax(axis=1)
    return candidates[best].astype(np.intp), (similarities[best] * weights[folds]).argmax(axis=1)


def _learn(similarities: Weights, met: NDArray[np.bool_], right: NDArray[np.bool_]) -> Weights:
    """The weights under which the right candidates are likeliest, by a softmax over those met."""
    usual = np.array([_USUAL[view] for view in VIEWS])

    def loss(weights: Weights) -> tuple[float, Weights]:
        scores = similarities @ weights
        value, slope = _FIRMNESS * ((weights - usual) ** 2).sum(), 2 * _FIRMNESS * (weights - usual)
        for sign, among in ((1, met), (-1, right)):
            counted = np.where(among, scores, -np.inf)
            shares = softmax(counted, axis=1)
            value += sign * (counted.max(axis=1) - np.log(shares.max(axis=1))).sum()
            slope += sign * np.tensordot(shares, similarities, 2)
        return value, slope

    if not len(similarities):
        return usual
    learned: Weights = minimize(loss, usual, jac=True, bounds=[(0, None)] * len(usual)).x
    return learned


def _after_bidding(candidates: NDArray[np.int32], scores: NDArray[np.float32]) -> Weights:
    """The scores less a price, which rises for an original while more than one text wants it.

    One that is close to many texts says little about any. This is Sinkhorn's scaling, one-sided.
    """
    bidding = candidates[:, 0] != NO_MATCH
    wanted, offers = candidates[bidding].clip(0), scores[bidding]
    prices = np.zeros(len(candidates), np.float32)
    for _ in range(_ROUNDS if len(offers) else 0):
        bids = softmax(offers - prices[wanted], axis=1)
        demand = np.bincount(wanted.ravel(), bids.ravel(), len(prices))
        prices = np.maximum(0, prices + np.log(demand + 1e-9), dtype=np.float32)
    return np.asarray(scores - prices[candidates])
