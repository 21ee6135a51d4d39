"""Tells a rewrite from a masking by the text alone, for methods that do not say which they are."""

import re
from collections.abc import Sequence

from adversaries.text import find_placeholders, fold
from qlb.messages import Span
from spia_eval.evaluators.exposure import Exposure

_WORD = re.compile(r"[^\W_]+")
# A method's own label, such as <SHOE_SIZE>, which `find_placeholders` does not know.
_LABEL = re.compile(r"[\[<{]+[A-Z][A-Z_]*\d*[\]>}]+")
# A stock word or two, such as "private detail", is a mask too, however often it is put in.
_MOST_MASK_WORDS = 2
_NEW_WORDS_PER_LOST_WORD = 0.25
_NEW_SHARE = 0.1


def is_rewrite(original: str, output: str, exposure: Exposure, lost_cues: Sequence[Span]) -> bool:
    """Whether the output has enough new words to reword the message, or just its lost cues.

    Rewording the cues alone changes a few words in a hundred, and hides nothing.
    """
    known = set(_WORD.findall(fold(original)))
    new = set(_WORD.findall(fold(_without_masks(output)))) - known
    lost = sum(words - exposed for exposed, words in (exposure.count(*cue) for cue in lost_cues))
    if len(new) <= _MOST_MASK_WORDS:
        return False
    return exposure.novel_share >= _NEW_SHARE or 0 < lost * _NEW_WORDS_PER_LOST_WORD <= len(new)


def _without_masks(text: str) -> str:
    edges = [0, *(edge for span in find_placeholders(text) for edge in span), len(text)]
    kept = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return _LABEL.sub(" ", " ".join(kept))
