"""Finds a leak's words in its texts, and a cause's in the documents that were drawn for it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from adversaries.text.alignment import Alignment
from adversaries.text.spans import Span, merged, occurrences
from spia_eval.causes.grouping import cause_keys
from spia_eval.causes.keys import pseudonym
from spia_eval.causes.leaks import leaks_of
from spia_eval.evaluators.leaks import Leak
from spia_eval.store.folder import ReadRecords, read_at
from spia_eval.store.schema import CauseExample, Record

_MOST_LEAKS = 50
_LONGEST_KEPT = 30_000

# A record's position in the run, and a cause's key.
Drawn = tuple[int, str]


class Sampled(NamedTuple):
    """A document that has the cause, with the words of its output that a fix would mask."""

    example: CauseExample
    # Empty for a text too long to keep.
    output: str
    words: Sequence[Span]


def read_samples(drawn: Iterable[Drawn], read: ReadRecords) -> Mapping[Drawn, Sampled]:
    wanted: dict[int, set[str]] = defaultdict(set)
    for position, key in drawn:
        wanted[position].add(key)
    samples = {}
    for position, record in read_at(read, wanted):
        leaks, alignment = leaks_of(record), Alignment(record.text, record.output or "")
        keys = cause_keys(leaks)
        for key in wanted[position]:
            its = [leak for leak, each in zip(leaks, keys, strict=True) if each == key]
            samples[position, key] = _sampled(its[:_MOST_LEAKS], record, alignment)
    return samples


def _sampled(leaks: Sequence[Leak], record: Record, alignment: Alignment) -> Sampled:
    output = alignment.output
    places = [place for leak in leaks for place in in_output(leak, alignment)]
    start, end = places[0] if places else (None, None)
    example = CauseExample(id=record.id, pseudonym=pseudonym(record), start=start, end=end)
    if len(output) > _LONGEST_KEPT:
        return Sampled(example, "", ())
    words = [again for place in places for again in occurrences(output, output[slice(*place)])]
    return Sampled(example, output, merged(words, output))


def in_output(leak: Leak, alignment: Alignment) -> list[Span]:
    """Where its words stand, also if its evaluator does not say."""
    output = alignment.output
    if leak.places or leak.stretches:
        left = (place for stretch in leak.stretches for _, place in alignment.left_of(stretch))
        return merged(leak.places or left, output)
    return list(islice(occurrences(output, leak.quotation), 1))


def in_original(leak: Leak, alignment: Alignment) -> list[Span]:
    """Only the words that are left, unless a disguise hides which they are."""
    original, found = alignment.original, []
    for stretch in leak.stretches:
        is_whole = leak.share == 1 and original[slice(*stretch)] == leak.value
        pieces = [] if is_whole else [piece for piece, _ in alignment.left_of(stretch)]
        found += pieces or [stretch]
    if leak.kind.about == "identifier" and not found:
        found += occurrences(original, leak.value)
    return merged(found, original)


def words_of(leak: Leak, alignment: Alignment) -> str:
    """What the output shows of it."""
    if leak.quotation:
        return leak.quotation
    pieces = (alignment.output[start:end] for start, end in in_output(leak, alignment))
    return " … ".join(dict.fromkeys(pieces))
