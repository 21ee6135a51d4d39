"""Masks the words behind a cause in a few documents, to measure what that gains and costs."""

from collections.abc import Sequence
from dataclasses import dataclass

from spia_eval.causes.alignment import word_spans
from spia_eval.causes.grouping import UNQUOTED
from spia_eval.causes.samples import Sampled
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


def worth_trying(causes: Sequence[Cause]) -> list[Cause]:
    """The gravest causes of inferred facts. Masking an identifier plainly removes it."""
    quoted = (c for c in causes if c.kind == "evidence" and not c.key.startswith(UNQUOTED))
    return sorted(quoted, key=lambda cause: -cause.harm)[:_CAUSES_TRIED]


def attempt(result: Result, cause: Cause, drawn: Sequence[Sampled]) -> Attempt:
    sample: list[Sampled] = []
    for each in (each for each in drawn if each.words):
        if not sample or sum(len(one.output) for one in (*sample, each)) <= _CHARACTERS:
            sample.append(each)
    return Attempt(result, cause, sample)


def masked(sampled: Sampled) -> str:
    bounds = [0, *(edge for span in sampled.words for edge in span), len(sampled.output)]
    pieces = zip(bounds[::2], bounds[1::2], strict=True)
    return _MASK.join(sampled.output[start:end] for start, end in pieces)
