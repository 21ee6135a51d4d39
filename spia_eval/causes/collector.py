"""Counts one result's causes as its records stream past, in memory that does not grow with them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from spia_eval.causes.grouping import describe, patterns_for
from spia_eval.causes.leaks import KINDS
from spia_eval.causes.outline import Outline
from spia_eval.causes.shapes import family_of, pattern_for
from spia_eval.causes.top import Top
from spia_eval.store.schema import Cause, Recognizer

MOST_CAUSES = 30
EXAMPLES = 3
_DRAWN = 12
# Facts can single somebody out in any combination, and codes can have any shape.
_MOST_COUNTED = 500

# Whatever the caller knows a document by.
Handle = TypeVar("Handle")


class Draw(NamedTuple, Generic[Handle]):
    lot: int
    # Of the record in the run.
    position: int
    document: Handle


@dataclass
class _CauseCount(Generic[Handle]):
    documents: int = 0
    harm: float = 0
    categories: Counter[str] = field(default_factory=Counter)
    # The documents that have a code of each shape.
    shapes: Counter[str] = field(default_factory=Counter)
    drawn: Top[Draw[Handle]] = field(default_factory=lambda: Top(_DRAWN))


class Collector(Generic[Handle]):
    def __init__(self) -> None:
        self._counts = defaultdict[str, _CauseCount[Handle]](_CauseCount)
        self.documents_with = defaultdict[str, int](int)

    def add(self, outline: Outline, position: int, document: Handle) -> None:
        for outcome in outline.outcomes:
            self.documents_with[outcome] += 1
        draw = Draw(outline.lot, position, document)
        for key, leaks in outline.leaks.items():
            is_full = key not in self._counts and len(self._counts) >= _MOST_COUNTED
            if is_full and KINDS[_kind(key)].about == "other":
                continue
            count = self._counts[key]
            count.documents += 1
            count.drawn.add(draw)
            shapes = set()
            for category, harm, shape in leaks:
                count.harm += harm
                count.categories[category] += 1
                if shape and (shape in count.shapes or len(count.shapes) < _MOST_COUNTED):
                    shapes.add(shape)
            for shape in shapes:
                count.shapes[shape] += 1

    def leaks(self) -> dict[str, dict[str, int]]:
        """How many identifiers and facts there are, by kind and category."""
        by_kind = defaultdict[str, Counter[str]](Counter)
        for key, count in sorted(self._counts.items()):
            if KINDS[_kind(key)].about != "other":
                by_kind[_kind(key)].update(count.categories)
        return {kind: dict(sorted(counts.items())) for kind, counts in by_kind.items()}

    def gravest(self) -> list[str]:
        """The keys of the causes that are reported, the most harmful first."""
        by_harm = sorted(self._counts, key=lambda key: (-round(self._counts[key].harm, 2), key))
        return by_harm[:MOST_CAUSES]

    def causes(self) -> list[Cause]:
        """With the most leaks first, and as yet no examples."""
        causes = (_cause(key, self._counts[key]) for key in self.gravest())
        return sorted(causes, key=lambda cause: -cause.leaks)

    def drawn(self, key: str) -> list[Draw[Handle]]:
        """A seeded sample of the documents that have the cause."""
        return self._counts[key].drawn.items()


def _kind(key: str) -> str:
    return key.partition("/")[0]


def _cause(key: str, count: _CauseCount[Handle]) -> Cause:
    kind = KINDS[_kind(key)]
    categories = sorted(count.categories, key=lambda name: (-count.categories[name], name))
    title, advice = describe(key, categories)
    recognizers = [
        Recognizer(name=e.lower(), entity=e, regex=p) for e, p in patterns_for(key).items()
    ]
    if not recognizers and not kind.advice and (families := _families(count.shapes)):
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
    )


def _families(shapes: Counter[str]) -> list[list[str]]:
    """The commonest families of shapes. One that a single document has is no format."""
    families: dict[str, list[str]] = defaultdict(list)
    for shape in sorted(shapes, key=lambda shape: (-shapes[shape], shape)):
        families[family_of(shape)].append(shape)
    sized = [(sum(shapes[shape] for shape in each), each) for each in families.values()]
    return [each for size, each in sorted(sized, key=lambda pair: -pair[0])[:3] if size > 1]
