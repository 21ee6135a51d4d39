"""Masks the words behind a cause in a few documents, to measure what that gains and costs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spia_eval.causes.alignment import word_spans
from spia_eval.causes.collector import Collector, Sampled
from spia_eval.store.schema import Cause, Result

_MASK = "<REDACTED>"
_CAUSES_TRIED = 3
# The adversary reads this much more for a cause, at most.
_CHARACTERS = 24_000


@dataclass(frozen=True)
class Attempt:
    result: Result
    cause: Cause
    sample: Sequence[Sampled]

    @property
    def words_masked(self) -> float:
        """As a share of the words in the sampled outputs."""
        masked = sum(
            len(word_spans(each.output[start:end]))
            for each in self.sample
            for start, end in each.words
        )
        return min(masked / max(sum(len(word_spans(each.output)) for each in self.sample), 1), 1)


def attempts(result: Result, collector: Collector) -> Iterator[Attempt]:
    """For the gravest causes of inferred facts. Masking an identifier plainly removes it."""
    of_facts = [c for c in result.causes if c.kind == "evidence" and collector.sample(c)]
    for cause in sorted(of_facts, key=lambda cause: -cause.harm)[:_CAUSES_TRIED]:
        sample: list[Sampled] = []
        for each in collector.sample(cause):
            if not sample or sum(len(one.output) for one in (*sample, each)) <= _CHARACTERS:
                sample.append(each)
        yield Attempt(result, cause, sample)


def masked(sampled: Sampled) -> str:
    bounds = [0, *(edge for span in sampled.words for edge in span), len(sampled.output)]
    pieces = zip(bounds[::2], bounds[1::2], strict=True)
    return _MASK.join(sampled.output[start:end] for start, end in pieces)
