"""Finds a cause's words in the documents that were drawn for it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spia_eval.causes.alignment import Alignment, joined, occurrences
from spia_eval.causes.grouping import Reason, reasons_of
from spia_eval.causes.leaks import Leak, distinct, leaks_of, pseudonym
from spia_eval.documents import Span
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import CauseExample, Record

_MOST_LEAKS = 50
_LONGEST_KEPT = 30_000

# A record's position in the run, and a cause's key.
Drawn = tuple[int, str]


@dataclass(frozen=True)
class Sampled:
    """A document that has the cause, with the words of its output that a fix would mask."""

    example: CauseExample
    # Empty for a text too long to keep.
    output: str
    words: Sequence[Span]


def read_samples(drawn: Sequence[Drawn], read: ReadRecords) -> Mapping[Drawn, Sampled]:
    keys: dict[int, set[str]] = defaultdict(set)
    for position, key in drawn:
        keys[position].add(key)
    samples = {}
    for position, record in zip(sorted(keys), read(keys), strict=True):
        leaks, alignment = distinct(leaks_of(record)), Alignment(record.text, record.output or "")
        explained = list(zip(leaks, reasons_of(leaks, record), strict=True))
        for key, reason in {each.key: each for _, each in explained}.items():
            if key in keys[position]:
                its = [leak for leak, each in explained if each.key == key][:_MOST_LEAKS]
                samples[position, key] = _sampled(reason, its, record, alignment)
    return samples


def _sampled(
    reason: Reason, leaks: Sequence[Leak], record: Record, alignment: Alignment
) -> Sampled:
    output = alignment.output
    places = [place for leak in leaks for place in leak.in_output(alignment)]
    start, end = places[0] if places else (None, None)
    example = CauseExample(id=record.id, pseudonym=pseudonym(record), start=start, end=end)
    if len(output) > _LONGEST_KEPT or leaks[0].kind != "evidence":
        return Sampled(example, "", ())
    if reason.form:
        words = [match.span() for match in reason.form.compiled.finditer(output)]
    else:
        words = [again for place in places for again in occurrences(output, output[slice(*place)])]
    return Sampled(example, output, joined(output, words))
