"""What a protocol must say about a mention, and what `strict` says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from adversaries.identifiers.verdict import Verdicts
from spia_eval.documents import Mention, Output, Span
from spia_eval.evaluators.spans.gold import direct_mentions, to_mask


@dataclass(frozen=True, slots=True)
class MentionScore:
    masked_tokens: int
    tokens: int
    masked: bool
    # Where the output shows what is left, if the protocol can tell.
    left: Sequence[Span] | None = None


class Masking(Protocol):
    """One protocol's view of one output."""

    def judge(self, mention: Mention) -> MentionScore | None:
        """None for a mention that had nothing to read in the first place."""

    def count_removed(self, mentions: Sequence[Mention]) -> tuple[int, int]:
        """(those inside a mention that needs masking, all) of the anonymizer's tokens."""


class StrictMasking:
    def __init__(self, text: str, annotations: Sequence[Sequence[Mention]], output: Output) -> None:
        wanted = [mention for mentions in annotations for mention in to_mask(mentions)]
        direct = _spans([each for mentions in annotations for each in direct_mentions(mentions)])
        self.verdicts = Verdicts(
            text,
            output.text,
            dict.fromkeys(_spans(wanted), ""),
            direct=direct,
            claimed=output.spans,
            labels={mention.entity_type for mention in wanted},
            by_mention=True,
        )
        self._exposure, self._direct = self.verdicts.exposure, set(direct)

    def judge(self, mention: Mention) -> MentionScore | None:
        """The verdict decides on a direct identifier. To others it adds spellings and hashes."""
        span = mention.start, mention.end
        exposed, words = self._exposure.count(*span)
        left: Sequence[Span] = self._exposure.left(*span) if exposed else []
        if span in self._direct or self._exposure.has_additions:
            verdict = self.verdicts[span]
            if verdict.is_whole:
                exposed, left = words, verdict.places
            elif span in self._direct:
                exposed, left = max(1, exposed) * verdict.stands, left or verdict.places
        return MentionScore(words - exposed, words, not exposed, left) if words else None

    def count_removed(self, mentions: Sequence[Mention]) -> tuple[int, int]:
        return self._exposure.count_removed(_spans(to_mask(mentions)))


def _spans(mentions: Sequence[Mention]) -> list[Span]:
    return [(mention.start, mention.end) for mention in mentions]
