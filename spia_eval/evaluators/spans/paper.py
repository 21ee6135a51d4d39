"""Masking as SPIA's published script judges it, faults included."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from adversaries.models.pipelines import MEDIUM, load_pipeline
from adversaries.text.pieces import pieces
from spia_eval.documents import Mention, Output, Span
from spia_eval.evaluators.spans.masking import Annotations, MentionScore, to_mask

_TOKEN = re.compile(r"\w+")
_FORGIVEN_CHARACTER = re.compile(r"""[ ,.\-;:/&()\[\]–'"]""")
_FORGIVEN_TAGS = frozenset({"ADP", "PART", "CCONJ", "DET"})
_FORGIVEN_WORDS = frozenset({"mr", "mrs", "ms", "no", "nr", "about"})
# The parser stays: the rules that turn fine tags into parts of speech read its labels.
_NOT_NEEDED_FOR_TAGS = ("ner", "lemmatizer")


class PaperMasking:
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
