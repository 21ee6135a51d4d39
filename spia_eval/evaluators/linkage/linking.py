"""The second step of linking: whose original is closest to each output.

What gives a person away differs by corpus: the topic in a forum, and a name or a town in support
chats, where the topic misleads. So the weight of each view is learned, from other people's texts.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from spia_eval.evaluators.base import Counts
from spia_eval.evaluators.linkage.features import MOST_CHARACTERS, key_of
from spia_eval.evaluators.linkage.findings import LinkFinding
from spia_eval.evaluators.linkage.gallery import (
    NO_MATCH,
    VIEWS,
    Comparisons,
    Gallery,
    Indices,
    Text,
)
from spia_eval.files.spool import Spool

Weights = NDArray[np.float64]

# A larger corpus is linked in parts of this size, which take about 500 MB each.
PART_CHARACTERS = 20_000_000
# A document's vectors take the room of so many characters.
_OVERHEAD = 600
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


def link(documents: Iterable[Mapping[str, Any]]) -> Iterator[tuple[Counts, list[LinkFinding]]]:
    """Each document has an `id`, a `person`, and the texts `original` and `output`."""
    spool, keys, sizes = Spool(), array("q"), array("q")
    for each in documents:
        spool.append({name: each[name] for name in ("id", "original", "output")})
        keys.append(key_of(each["person"]) if each["person"] else len(keys))
        length = len(each["original"][0])
        sizes.append(_OVERHEAD + min(length, MOST_CHARACTERS) + length // 20)
    persons = np.asarray(keys)
    matches, controls = np.full((2, len(persons)), NO_MATCH)
    reasons, chance = np.zeros(len(persons), np.int8), np.zeros(len(persons))
    parts = _parts(persons, np.asarray(sizes))
    for part in parts:
        _, person, written = np.unique(persons[part], return_inverse=True, return_counts=True)
        others = written[person] - 1
        if others.any():
            chance[part] = others / (len(part) - 1)
            matches[part], reasons[part], controls[part] = _match(spool, part, person)
    for own, odds in enumerate(chance):
        # Nobody could link the only document of a person, so it would pass for protection.
        if not odds:
            yield {}, []
            continue
        match, control = matches[own], controls[own]
        linked = match != NO_MATCH and persons[match] == persons[own]
        counts: Counts = {
            "linkable": 1,
            "linked": int(linked),
            "linkable_original": 1,
            "linked_original": int(control != NO_MATCH and persons[control] == persons[own]),
            "linked_chance": float(odds),
        }
        if len(parts) > 1:
            counts["linking_parts"] = len(parts)
        why = VIEWS[reasons[own]]
        yield counts, [LinkFinding(id=spool[match]["id"], why=why)] if linked else []


def _parts(persons: Indices, sizes: Indices) -> list[Indices]:
    """Even parts that keep each person's documents together, unless they fill half a part."""
    count = -(-int(sizes.sum()) // PART_CHARACTERS)
    order = np.argsort(persons, kind="stable")
    ordered, ends = persons[order], np.cumsum(sizes[order])
    cuts = np.searchsorted(ends, np.arange(1, count) * (sizes.sum() / max(1, count)))
    first, last = (np.searchsorted(ordered, ordered[cuts], side) for side in ("left", "right"))
    stays_whole = ends[last - 1] - ends[first] < PART_CHARACTERS // 2
    cuts = np.where(stays_whole, first, np.clip(cuts, first + 2, last - 2))
    return [np.sort(part) for part in np.split(order, cuts) if len(part)]


def _match(spool: Spool, part: Indices, persons: Indices) -> tuple[Indices, Indices, Indices]:
    """For each output its match and the view that says most for it, and the control's match."""

    def texts(arm: str) -> Callable[[], Iterator[Text]]:
        return lambda: (Text(*spool[number][arm]) for number in part)

    gallery = Gallery(texts("original")())
    controls, reasons = closest(gallery.compare(), persons)
    matches = controls
    if any(a != b for a, b in zip(texts("original")(), texts("output")(), strict=True)):
        matches, reasons = closest(gallery.compare(texts("output")), persons)
    numbers = np.append(part, NO_MATCH)
    return numbers[matches], reasons, numbers[controls]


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
