"""Keeps the worst documents of a stream, in memory that does not grow with the stream."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

from spia_eval.report.leaks import LEAK_KINDS, Leaks
from spia_eval.store.schema import Record

MOST_DOCUMENTS = 500
_MOST_CHARACTERS = 6_000_000
_LEAST_FOR_A_RESULT = 10
# Failures have room of their own, so that a thousand of them cannot hide every leak.
_FAILED_SHARE = 0.2

_Rank = tuple[float, ...]


@dataclass(frozen=True)
class Shown:
    """A document as the report shows it."""

    dataset: str
    method: str
    kinds: tuple[str, ...]
    html: str


@dataclass(frozen=True)
class Selection:
    shown: list[Shown]
    seen: int

    @property
    def kinds(self) -> dict[str, str]:
        present = {kind for shown in self.shown for kind in shown.kinds}
        return {kind: words for kind, words in LEAK_KINDS.items() if kind in present}


def worst_documents(
    records: Iterable[Record], results: int, show: Callable[[Leaks], Shown]
) -> Selection:
    """The failed documents, each result's worst, its second worst and so on, then the rest."""
    share = max(1 / max(results, 1), _LEAST_FOR_A_RESULT / MOST_DOCUMENTS)
    failed: dict[tuple[str, str], _Worst] = defaultdict(lambda: _Worst(share * _FAILED_SHARE))
    scored: dict[tuple[str, str], _Worst] = defaultdict(lambda: _Worst(share))
    seen = 0
    for seen, record in enumerate(records, 1):
        leaks = Leaks.of(record)
        rank = (*leaks.severity(), -seen)
        worst = (failed if record.errors else scored)[record.dataset, record.method]
        if worst.admits(rank):
            worst.add(rank, show(leaks))
    return Selection([*_in_turn(failed.values()), *_in_turn(scored.values())], seen)


class _Worst:
    def __init__(self, share: float) -> None:
        self._most = round(MOST_DOCUMENTS * share)
        self._room = _MOST_CHARACTERS * share
        self._heap: list[tuple[_Rank, Shown]] = []
        self._dropped: _Rank = ()

    def admits(self, rank: _Rank) -> bool:
        # A short document must not slip in below a long one that was dropped for its size.
        return rank > self._dropped and (len(self._heap) < self._most or rank > self._heap[0][0])

    def add(self, rank: _Rank, shown: Shown) -> None:
        heapq.heappush(self._heap, (rank, shown))
        self._room -= len(shown.html)
        while len(self._heap) > self._most or (self._room < 0 and len(self._heap) > 1):
            self._dropped, dropped = heapq.heappop(self._heap)
            self._room += len(dropped.html)

    def in_order(self) -> list[tuple[_Rank, Shown]]:
        return sorted(self._heap, reverse=True)


def _in_turn(kept: Iterable[_Worst]) -> list[Shown]:
    turns = zip_longest(*(worst.in_order() for worst in kept))
    ranked = chain.from_iterable(sorted(filter(None, turn), reverse=True) for turn in turns)
    return sorted((shown for _, shown in ranked), key=lambda shown: not shown.kinds)
