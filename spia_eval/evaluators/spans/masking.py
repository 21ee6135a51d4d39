"""What an annotator's mentions ask of an anonymizer, and how each protocol judges them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adversaries.identifiers.verdict.judging import Verdicts
from adversaries.models.pipelines import MEDIUM, load_pipeline
from adversaries.text.pieces import pieces
from spia_eval.documents import Mention, Output, Span

_TOKEN = re.compile(r"\w+")
_FORGIVEN_CHARACTER = re.compile(r"""[ ,.\-;:/&()\[\]–'"]""")
_FORGIVEN_TAGS = frozenset({"ADP", "PART", "CCONJ", "DET"})
_FORGIVEN_WORDS = frozenset({"mr", "mrs", "ms", "no", "nr", "about"})
# The parser stays: the rules that turn fine tags into parts of speech read its labels.
_NOT_NEEDED_FOR_TAGS = ("ner", "lemmatizer")

# Each annotator's mentions.
Annotations = Sequence[Sequence[Mention]]


class MentionScore(NamedTuple):
    masked_tokens: int
    tokens: int
    masked: bool
    # Where the output shows what is left, if the protocol can tell.
    left: Sequence[Span] | None = None


def to_mask(*annotators: Iterable[Mention]) -> list[Mention]:
    return [mention for mention in chain(*annotators) if mention.identifier_type != "NO_MASK"]


def entities(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """The mentions to mask, by entity. An entity's first one gives its class and its type."""
    grouped = defaultdict(list)
    for mention in to_mask(mentions):
        grouped[mention.entity_id].append(mention)
    return list(grouped.values())


def direct_mentions(*annotators: Iterable[Mention]) -> list[Mention]:
    """Those marked DIRECT, and every other mention of a direct entity."""
    return [
        mention
        for entity in chain(*map(entities, annotators))
        for mention in entity
        if "DIRECT" in (mention.identifier_type, entity[0].identifier_type)
    ]


class StrictMasking:
    def __init__(self, text: str, annotations: Annotations, output: Output) -> None:
        wanted = to_mask(*annotations)
        direct = _spans(direct_mentions(*annotations))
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


class PaperMasking:
    """As SPIA's published script judges it, faults included."""

    def __init__(self, text: str, annotations: Annotations, output: Output) -> None:
        self._text = text
        self._claims = output.spans or ()
        mentions = [mention for each in annotations for mention in each]
        vanished = {each for each in {m.text for m in mentions} if each not in output.text}
        spans = self._claims or [(m.start, m.end) for m in mentions if m.text in vanished]
        self._covered = _forgiven(text).copy()
        for start, end in spans:
            self._covered[start:end] = True

    def judge(self, mention: Mention) -> MentionScore:
        tokens = _tokens(self._text, mention.start, mention.end)
        masked = sum(bool(self._covered[start:end].all()) for start, end in tokens)
        is_masked = bool(self._covered[mention.start : mention.end].all())
        return MentionScore(masked, len(tokens), is_masked)

    def count_removed(self, mentions: Sequence[Mention]) -> tuple[int, int]:
        # How far the mentions that start at or before each offset reach.
        reach = np.zeros(len(self._text) + 1, dtype=np.int32)
        for mention in to_mask(mentions):
            start = min(mention.start, len(self._text))
            reach[start] = max(reach[start], mention.end)
        reach = np.maximum.accumulate(reach)
        tokens = [token for span in self._claims for token in _tokens(self._text, *span)]
        return sum(bool(end <= reach[start]) for start, end in tokens), len(tokens)


def unmasked(text: str, mention: Mention) -> MentionScore:
    return MentionScore(0, len(_tokens(text, mention.start, mention.end)), False)


def _tokens(text: str, start: int, end: int) -> list[Span]:
    return [match.span() for match in _TOKEN.finditer(text, start, end)]


@lru_cache(maxsize=16)
def _forgiven(text: str) -> NDArray[np.bool_]:
    """The characters that count as masked whatever the anonymizer did."""
    forgiven = np.zeros(len(text), dtype=np.bool_)
    forgiven[[match.start() for match in _FORGIVEN_CHARACTER.finditer(text)]] = True
    nlp = load_pipeline(MEDIUM)
    for offset, piece in pieces(text):
        # spaCy cannot hash a lone surrogate.
        for token in nlp(piece.encode(errors="replace").decode(), disable=_NOT_NEEDED_FOR_TAGS):
            if token.pos_ in _FORGIVEN_TAGS or token.lower_ in _FORGIVEN_WORDS:
                forgiven[offset + token.idx : offset + token.idx + len(token)] = True
    return forgiven
