"""Chooses the documents that the report keeps, in memory that does not grow with their number."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

from spia_eval.report.outcomes import ComparedDocument, Facet

MOST_DOCUMENTS = 500
# Failed and unchecked documents that there is no room for get a line each.
MOST_LINES = 5_000
_CHARACTERS = 6_000_000
# These have room of their own, so that thousands of them neither hide leaks nor hide behind them.
_SET_APART = ("failed", "unchecked")
_SHARE_APART = 0.15
_SHARE_OF_EXAMPLES = 0.3

_Rank = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Shown:
    """A document as the report shows it."""

    dataset: str
    pseudonym: str
    # By method.
    facets: dict[str, set[Facet]]
    heading: str
    body: str

    @property
    def size(self) -> int:
        return len(self.heading) + len(self.body)


@dataclass(frozen=True)
class Selection:
    shown: list[Shown]
    # Those at the end of `shown` that have only a line.
    lines: int
    seen: int


class Selector:
    """Keeps the worst documents, the causes' examples, and one for whatever can be filtered by."""

    def __init__(
        self, show: Callable[[ComparedDocument, bool], Shown], examples: Collection[str]
    ) -> None:
        """`show` is told whether a line will do. `examples` are pseudonyms."""
        self._show, self._examples = show, examples
        self._worst: dict[str, _Worst] = defaultdict(lambda: _Worst(1))
        self._apart = {finding: _Worst(_SHARE_APART) for finding in _SET_APART}
        self._wanted: list[Shown] = []
        self._firsts: dict[tuple[str, str, Facet], Shown] = {}
        self._spare = {"examples": _CHARACTERS * _SHARE_OF_EXAMPLES, "firsts": _CHARACTERS / 2}
        self._lines: list[Shown] = []
        self._lines_of: Counter[str] = Counter()
        self._seen = 0

    def add(self, document: ComparedDocument) -> None:
        self._seen += 1
        dataset, rank = document.record.dataset, (*document.severity(), -self._seen)
        findings = [f for f in _SET_APART if any(f in each.badges() for each in document.outcomes)]
        heaps = [self._apart[finding] for finding in findings]
        if not all(each.record.errors for each in document.usable):
            heaps.append(self._worst[dataset])
        heaps = [heap for heap in heaps if heap.admits(rank)]
        facets = ((dataset, o.record.method, facet) for o in document.usable for facet in o.facets)
        new = [key for key in facets if key not in self._firsts and self._spare["firsts"] > 0]
        example = self._spare["examples"] > 0 and document.pseudonym in self._examples
        if heaps or new or example:
            shown = self._show(document, False)
            for heap in heaps:
                heap.add(rank, shown)
            if new:
                self._firsts |= dict.fromkeys(new, shown)
                self._spare["firsts"] -= shown.size
            if example:
                self._wanted.append(shown)
                self._spare["examples"] -= shown.size
        if findings and self._lines_of[findings[0]] < MOST_LINES:
            self._lines_of[findings[0]] += 1
            self._lines.append(self._show(document, True))

    def selection(self) -> Selection:
        failed, unchecked = (self._apart[finding].in_order() for finding in _SET_APART)
        kept = dict.fromkeys(chain(failed, self._in_turn(), self._wanted, unchecked))
        covered = {key for shown in kept for key in _keys(shown)}
        for key, shown in self._firsts.items():
            if key not in covered:
                kept[shown] = None
                covered.update(_keys(shown))
        whole = {(shown.dataset, shown.pseudonym) for shown in kept}
        lines = [line for line in self._lines if (line.dataset, line.pseudonym) not in whole]
        clean_last = sorted(kept, key=lambda shown: not any(shown.facets.values()))
        return Selection([*clean_last, *lines], len(lines), self._seen)

    def _in_turn(self) -> Iterator[Shown]:
        """Each dataset's worst, its second worst and so on, while there is room."""
        turns = zip_longest(*(worst.in_order() for worst in self._worst.values()))
        room = _CHARACTERS
        for number, shown in enumerate(filter(None, chain.from_iterable(turns))):
            room -= shown.size
            if number == MOST_DOCUMENTS or (room < 0 and number):
                return
            yield shown


def _keys(shown: Shown) -> Iterator[tuple[str, str, Facet]]:
    return ((shown.dataset, method, f) for method, facets in shown.facets.items() for f in facets)


class _Worst:
    def __init__(self, share: float) -> None:
        self._most = round(MOST_DOCUMENTS * share)
        self._room = _CHARACTERS * share
        self._heap: list[tuple[_Rank, Shown]] = []
        self._dropped: _Rank = ()

    def admits(self, rank: _Rank) -> bool:
        # A short document must not slip in below a long one that was dropped for its size.
        return rank > self._dropped and (len(self._heap) < self._most or rank > self._heap[0][0])

    def add(self, rank: _Rank, shown: Shown) -> None:
        heapq.heappush(self._heap, (rank, shown))
        self._room -= shown.size
        while len(self._heap) > self._most or (self._room < 0 and len(self._heap) > 1):
            self._dropped, dropped = heapq.heappop(self._heap)
            self._room += dropped.size

    def in_order(self) -> list[Shown]:
        return [shown for _, shown in sorted(self._heap, reverse=True)]
