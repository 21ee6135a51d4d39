"""Counts one result's causes as its records stream past, in memory that does not grow with them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from heapq import heappush, heapreplace
from typing import Any, Generic, TypeVar

from spia_eval.causes.grouping import describe, recognizers_for
from spia_eval.causes.leaks import KINDS
from spia_eval.causes.outline import Outline
from spia_eval.causes.recognizers import commonest_families, pattern_for
from spia_eval.evaluators.leaks import LeakKind
from spia_eval.store.schema import Cause, MaskingTrial, Recognizer, Result

MOST_CAUSES = 30
EXAMPLES = 3
_DRAWN = 12
# Facts can single somebody out in any combination, and codes can have any shape.
_MOST_COUNTED = 500

# A record's lot, its position in the run, and whatever the caller knows its document by.
Draw = tuple[int, int, Any]
Item = TypeVar("Item", bound=tuple[Any, ...])


class Top(Generic[Item]):
    """The greatest few of a stream."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._heap: list[Item] = []

    def add(self, item: Item) -> None:
        if len(self._heap) < self._most:
            heappush(self._heap, item)
        elif item > self._heap[0]:
            heapreplace(self._heap, item)

    def items(self) -> list[Item]:
        """The greatest first."""
        return sorted(self._heap, reverse=True)


@dataclass
class _CauseCount:
    documents: int = 0
    harm: float = 0
    categories: Counter[str] = field(default_factory=Counter)
    # The documents that have a code of each shape.
    shapes: Counter[str] = field(default_factory=Counter)
    drawn: Top[Draw] = field(default_factory=lambda: Top(_DRAWN))


class Collector:
    def __init__(self) -> None:
        self._counts = defaultdict[str, _CauseCount](_CauseCount)
        self._documents_with = defaultdict[str, int](int)

    def add(self, outline: Outline, position: int, document: object) -> None:
        for outcome in outline.outcomes:
            self._documents_with[outcome] += 1
        draw, counts = (outline.lot, position, document), self._counts
        for key, leaks in outline.leaks.items():
            if len(counts) >= _MOST_COUNTED and key not in counts and _kind(key).about == "other":
                continue
            count, shapes = counts[key], set()
            count.documents += 1
            count.drawn.add(draw)
            for category, harm, shape in leaks:
                count.harm += harm
                count.categories[category] += 1
                if shape and (shape in count.shapes or len(count.shapes) < _MOST_COUNTED):
                    shapes.add(shape)
            for shape in shapes:
                count.shapes[shape] += 1

    def gravest(self) -> list[str]:
        """The keys of the causes that are reported, the most harmful first."""
        by_harm = sorted(self._counts, key=lambda key: (-round(self._counts[key].harm, 2), key))
        return by_harm[:MOST_CAUSES]

    def fill_in(self, result: Result) -> None:
        """Its causes have as yet no examples. Masking trials that it has are kept."""
        trials = {cause.key: cause.trial for cause in result.causes}
        causes = (_cause(key, self._counts[key], trials.get(key)) for key in self.gravest())
        result.causes = sorted(causes, key=lambda cause: -cause.leaks)
        result.documents_with = dict(sorted(self._documents_with.items()))
        by_kind = defaultdict[str, Counter[str]](Counter)
        for key, count in sorted(self._counts.items()):
            if _kind(key).about != "other":
                by_kind[_kind(key).name].update(count.categories)
        result.leaks = {kind: dict(sorted(counts.items())) for kind, counts in by_kind.items()}

    def drawn(self, key: str) -> list[Draw]:
        """A seeded sample of the documents that have the cause."""
        return self._counts[key].drawn.items()


def _kind(key: str) -> LeakKind:
    return KINDS[key.partition("/")[0]]


def _cause(key: str, count: _CauseCount, trial: MaskingTrial | None) -> Cause:
    kind = _kind(key)
    categories = sorted(count.categories, key=lambda name: (-count.categories[name], name))
    title, advice = describe(key, categories)
    recognizers = recognizers_for(key)
    if not recognizers and not kind.advice and (families := commonest_families(count.shapes)):
        advice += f" The commonest shapes are: {', '.join(each[0] for each in families)}."
        if 2 * sum(count.shapes[shape] for shape in families[0]) > count.documents:
            title += f", such as {families[0][0]}"
        # Short numbers with nothing around them are years and amounts too.
        recognizers = [
            Recognizer(name=f"shaped like {long[0]}", entity="CODE", regex=pattern_for(long))
            for each in families
            if (long := [shape for shape in each if len(shape) > 5])
        ]
    return Cause(
        key=key,
        title=title,
        kind=kind.name,
        leaks=count.categories.total(),
        unit=kind.unit,
        documents=count.documents,
        harm=round(count.harm, 2),
        attributes=categories if kind.about == "fact" else [],
        identifiers=categories if kind.about == "identifier" else [],
        advice=advice,
        recognizers=recognizers,
        trial=trial,
    )
