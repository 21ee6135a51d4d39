"""What a protocol must say about a mention, and what `strict` says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from adversaries.text.exposure import Exposure
from spia_eval.documents import Mention, Output, Span
from spia_eval.evaluators.spans.gold import direct_mentions, to_mask


@dataclass(frozen=True, slots=True)
class Verdict:
    masked_tokens: int
    tokens: int
    masked: bool
    # Where the output shows what is left, if the protocol can tell.
    left: Sequence[Span] | None = None


class Masking(Protocol):
    """One protocol's view of one output."""

    def judge(self, mention: Mention) -> Verdict | None:
        """None for a mention that had nothing to read in the first place."""

    def count_removed(self, mentions: Sequence[Mention]) -> tuple[int, int]:
        """(those inside a mention that needs masking, all) of the anonymizer's tokens."""


class StrictMasking:
    def __init__(self, text: str, annotations: Sequence[Sequence[Mention]], output: Output) -> None:
        wanted = [mention for mentions in annotations for mention in to_mask(mentions)]
        self._exposure = Exposure.of(
            text,
            output.text,
            claimed=output.spans,
            stretches=_spans(wanted),
            direct=_spans([each for mentions in annotations for each in direct_mentions(mentions)]),
            labels={mention.entity_type for mention in wanted},
        )

    def judge(self, mention: Mention) -> Verdict | None:
        exposed, words = self._exposure.count(mention.start, mention.end)
        left = self._exposure.left(mention.start, mention.end) if exposed else []
        return Verdict(words - exposed, words, not exposed, left) if words else None

    def count_removed(self, mentions: Sequence[Mention]) -> tuple[int, int]:
        return self._exposure.count_removed(_spans(to_mask(mentions)))


def _spans(mentions: Sequence[Mention]) -> list[Span]:
    return [(mention.start, mention.end) for mention in mentions]
