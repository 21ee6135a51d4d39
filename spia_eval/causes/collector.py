"""Counts one result's causes as its records stream past, in memory that does not grow with them."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from adversaries.support.cache import digest
from spia_eval.causes.alignment import Alignment, joined, occurrences
from spia_eval.causes.forms import outline, pattern_for, shape_of
from spia_eval.causes.grouping import Reason, reasons_of
from spia_eval.causes.leaks import (
    FACTS,
    IDENTIFIERS,
    Leak,
    distinct,
    leaks_of,
    pseudonym,
    why_unchecked,
)
from spia_eval.causes.names import attribute_name, in_sentence, listed
from spia_eval.documents import Span
from spia_eval.store.schema import Cause, CauseExample, Recognizer, Record

MOST_CAUSES = 30
SAMPLE = 12
_EXAMPLES = 3
# Labels can have any number of categories, and codes any number of shapes.
_MOST_COUNTED = 500
_LONGEST_SAMPLED = 30_000


@dataclass(frozen=True)
class Sampled:
    """A document that has the cause, with the words of its output that a fix would mask."""

    # Its place in a shuffle of the documents, which is the same for every cause and method.
    draw: str
    example: CauseExample
    # Empty for a text too long to keep.
    output: str
    words: Sequence[Span]


@dataclass
class _Count:
    reason: Reason
    kind: str
    leaks: int = 0
    documents: int = 0
    harm: float = 0
    categories: Counter[str] = field(default_factory=Counter)
    # The documents that have a code of each shape.
    shapes: Counter[str] = field(default_factory=Counter)
    sample: list[Sampled] = field(default_factory=list)


class Collector:
    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self._counts: dict[str, _Count] = {}
        # The documents with each kind of leak, and those that were not checked.
        self.documents_with: Counter[str] = Counter()

    def add(self, record: Record) -> None:
        leaks = distinct(leaks_of(record))
        self.documents_with.update({leak.kind for leak in leaks})
        if why_unchecked(record):
            self.documents_with["unchecked"] += 1
        by_reason: dict[Reason, list[Leak]] = defaultdict(list)
        for leak, reason in zip(leaks, reasons_of(leaks, record), strict=True):
            by_reason[reason].append(leak)
        draw = digest([self._seed, record.id]) if leaks else ""
        alignment = Alignment(record.text, record.output or "")
        for reason, its in by_reason.items():
            if reason.key not in self._counts and len(self._counts) >= _MOST_COUNTED:
                continue
            count = self._counts.setdefault(reason.key, _Count(reason, its[0].kind))
            _count(count, its)
            if len(count.sample) < SAMPLE or draw < count.sample[-1].draw:
                sampled = _sampled(draw, reason, its, record, alignment)
                insort(count.sample, sampled, key=lambda each: each.draw)
                del count.sample[SAMPLE:]

    def causes(self) -> list[Cause]:
        """The most harmful ones, with the most leaks first."""
        worst = sorted(self._counts.values(), key=lambda count: (-count.harm, count.reason.key))
        return sorted(map(_cause, worst[:MOST_CAUSES]), key=lambda cause: -cause.leaks)

    def sample(self, cause: Cause) -> list[Sampled]:
        return [each for each in self._counts[cause.key].sample if each.words]


def _count(count: _Count, leaks: Sequence[Leak]) -> None:
    count.leaks += len(leaks)
    count.documents += 1
    count.harm += sum(leak.harm for leak in leaks)
    count.categories.update(leak.category for leak in leaks)
    if count.kind in IDENTIFIERS and not count.reason.form:
        for shape in {shape_of(leak.value) for leak in leaks}:
            if shape and (shape in count.shapes or len(count.shapes) < _MOST_COUNTED):
                count.shapes[shape] += 1


def _sampled(
    draw: str, reason: Reason, leaks: Sequence[Leak], record: Record, alignment: Alignment
) -> Sampled:
    output = alignment.output
    places = [place for leak in leaks[:50] for place in leak.in_output(alignment)]
    start, end = places[0] if places else (None, None)
    example = CauseExample(id=record.id, pseudonym=pseudonym(record), start=start, end=end)
    if len(output) > _LONGEST_SAMPLED:
        return Sampled(draw, example, "", ())
    if reason.form:
        words = [match.span() for match in reason.form.compiled.finditer(output)]
    else:
        words = [again for place in places for again in occurrences(output, output[slice(*place)])]
    return Sampled(draw, example, output, joined(output, words))


def _cause(count: _Count) -> Cause:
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
        examples=[each.example for each in count.sample[:_EXAMPLES]],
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
