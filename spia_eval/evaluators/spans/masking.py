"""What one annotator's mentions ask of an anonymizer, and how `strict` judges them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from adversaries.identifiers.verdict import Verdicts
from spia_eval.documents import Mention, Output, Span

# Each annotator's mentions.
Annotations = Sequence[Sequence[Mention]]


class MentionScore(NamedTuple):
    masked_tokens: int
    tokens: int
    masked: bool
    # Where the output shows what is left, if the protocol can tell.
    left: Sequence[Span] | None = None


def to_mask(mentions: Iterable[Mention]) -> list[Mention]:
    return [mention for mention in mentions if mention.identifier_type != "NO_MASK"]


def entities(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """The mentions to mask, by entity. An entity's first one gives its class and its type."""
    grouped = defaultdict(list)
    for mention in to_mask(mentions):
        grouped[mention.entity_id].append(mention)
    return list(grouped.values())


def direct_mentions(mentions: Iterable[Mention]) -> list[Mention]:
    """Those marked DIRECT, and every other mention of a direct entity."""
    return [
        mention
        for entity in entities(mentions)
        for mention in entity
        if "DIRECT" in (mention.identifier_type, entity[0].identifier_type)
    ]


class StrictMasking:
    def __init__(self, text: str, annotations: Annotations, output: Output) -> None:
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
        """The verdict decides on a direct identifier. To others it adds spellings and hashes.

        None for a mention that had nothing to read in the first place.
        """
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
        """(those inside a mention that needs masking, all) of the anonymizer's tokens."""
        return self._exposure.count_removed(_spans(to_mask(mentions)))


def _spans(mentions: Sequence[Mention]) -> list[Span]:
    return [(mention.start, mention.end) for mention in mentions]
