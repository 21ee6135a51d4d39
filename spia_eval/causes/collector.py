"""Counts one result's causes as its records stream past, in memory that does not grow with them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2s
from typing import Generic, NamedTuple, TypeVar

from spia_eval.causes.forms import outline, pattern_for, shape_of
from spia_eval.causes.grouping import Reason
from spia_eval.causes.leaks import FACTS, IDENTIFIERS, Leak, why_unchecked
from spia_eval.causes.names import attribute_name, in_sentence, listed
from spia_eval.causes.top import Top
from spia_eval.store.schema import Cause, Recognizer, Record

MOST_CAUSES = 30
EXAMPLES = 3
_SAMPLE = 12
# Labels can have any number of categories, and codes any number of shapes.
_MOST_COUNTED = 500

# Whatever the caller knows a document by.
Document = TypeVar("Document")


class Draw(NamedTuple, Generic[Document]):
    # Its place in a shuffle of the documents, which is the same for every cause and method.
    lot: bytes
    # Of the record in the run.
    position: int
    document: Document


@dataclass
class _Count(Generic[Document]):
    reason: Reason
    kind: str
    leaks: int = 0
    documents: int = 0
    harm: float = 0
    categories: Counter[str] = field(default_factory=Counter)
    # The documents that have a code of each shape.
    shapes: Counter[str] = field(default_factory=Counter)
    sample: Top[Draw[Document]] = field(default_factory=lambda: Top(_SAMPLE))

    def add(self, leaks: Sequence[Leak], draw: Draw[Document]) -> None:
        self.leaks += len(leaks)
        self.documents += 1
        self.sample.add(draw)
        for leak in leaks:
            self.harm += leak.harm
            self.categories[leak.category] += 1
        if self.kind in IDENTIFIERS and not self.reason.form:
            for shape in dict.fromkeys(shape_of(leak.value) for leak in leaks):
                if shape and (shape in self.shapes or len(self.shapes) < _MOST_COUNTED):
                    self.shapes[shape] += 1


class Collector(Generic[Document]):
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._counts: dict[str, _Count[Document]] = {}
        # The documents with each kind of leak, and those that were not checked.
        self.documents_with: Counter[str] = Counter()

    def add(
        self,
        record: Record,
        explained: Sequence[tuple[Leak, Reason]],
        position: int,
        document: Document,
    ) -> None:
        if why_unchecked(record):
            self.documents_with["unchecked"] += 1
        if not explained:
            return
        for kind in {leak.kind for leak, _ in explained}:
            self.documents_with[kind] += 1
        by_cause: dict[str, list[Leak]] = defaultdict(list)
        for leak, reason in explained:
            if reason.key not in self._counts and len(self._counts) < _MOST_COUNTED:
                self._counts[reason.key] = _Count(reason, leak.kind)
            by_cause[reason.key].append(leak)
        draw = Draw(blake2s(f"{self._seed} {record.id!a}".encode()).digest(), position, document)
        for key in by_cause.keys() & self._counts.keys():
            self._counts[key].add(by_cause[key], draw)

    def gravest(self) -> list[str]:
        """The keys of the causes that are reported, the most harmful first."""
        by_harm = sorted(self._counts, key=lambda key: (-round(self._counts[key].harm, 2), key))
        return by_harm[:MOST_CAUSES]

    def causes(self) -> list[Cause]:
        """With the most leaks first, and as yet no examples."""
        causes = (_cause(self._counts[key]) for key in self.gravest())
        return sorted(causes, key=lambda cause: -cause.leaks)

    def drawn(self, key: str) -> list[Draw[Document]]:
        """A seeded sample of the documents that have the cause."""
        return self._counts[key].sample.items()


def _cause(count: _Count[Document]) -> Cause:
    reason = count.reason
    categories = sorted(count.categories, key=lambda name: (-count.categories[name], name))
    names = [in_sentence(attribute_name(tag)) for tag in categories]
    attributes = listed(names if len(names) <= 3 else [*names[:2], "more"])
    title = reason.title.replace("{attributes}", attributes[:1].upper() + attributes[1:])
    families = _families(count.shapes)
    advice = reason.advice
    if families:
        advice += f" The commonest shapes are: {', '.join(each[0] for each in families)}."
        if 2 * sum(count.shapes[shape] for shape in families[0]) > count.documents:
            title += f", such as {families[0][0]}"
    return Cause(
        key=reason.key,
        title=title,
        kind=count.kind,
        leaks=count.leaks,
        unit=reason.unit,
        documents=count.documents,
        harm=round(count.harm, 2),
        attributes=categories if count.kind in FACTS else [],
        identifiers=categories if count.kind in IDENTIFIERS else [],
        advice=advice,
        recognizers=_recognizers(reason, families),
    )


def _families(shapes: Counter[str]) -> list[list[str]]:
    """Shapes by outline, the commonest first. One that a single document has is no format."""
    by_outline: dict[str, list[str]] = defaultdict(list)
    for shape in sorted(shapes, key=lambda shape: (-shapes[shape], shape)):
        by_outline[outline(shape)].append(shape)
    sized = [(sum(shapes[shape] for shape in each), each) for each in by_outline.values()]
    return [each for size, each in sorted(sized, key=lambda pair: -pair[0])[:3] if size > 1]


def _recognizers(reason: Reason, families: list[list[str]]) -> list[Recognizer]:
    if form := reason.form:
        entity = form.entity
        return [Recognizer(name=form.key, entity=entity, regex=form.pattern)] if entity else []
    # Short numbers with nothing around them are years and amounts too.
    distinctive = [[shape for shape in each if len(shape) > 5] for each in families]
    return [
        Recognizer(name=f"shaped like {each[0]}", entity="CODE", regex=pattern_for(each))
        for each in distinctive
        if each
    ]
