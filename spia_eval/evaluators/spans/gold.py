"""What one annotator's mentions ask of an anonymizer."""

from collections import defaultdict
from collections.abc import Iterable

from spia_eval.documents import Mention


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
