"""Tells a rewrite from a masking by the text alone, for methods that do not say which they are."""

import re
from collections import Counter
from collections.abc import Sequence

from adversaries.text import fold
from adversaries.text.placeholders import LABEL_WORDS
from qlb.messages import Span
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.inference.rewording import REWORDED_SHARE

# Shorter ones are mostly what a mask left of a word, as in `<DATE>th`.
_WORD = re.compile(r"[^\W_]{3,}")
_MASK = re.compile(r"[\[<{]+[A-Z][A-Z_]*\d*[\]>}]+|[xX]{3,}")
_SAY_NOTHING = LABEL_WORDS | {"something", "someone", "somebody", "somewhere", "thing", "personal"}
_NEW_WORDS_PER_LOST_WORD = 0.25


def is_rewrite(original: str, output: str, exposure: Exposure, lost_cues: Sequence[Span]) -> bool:
    """Whether the output has enough new words to reword the message, or just its lost cues.

    Rewording the cues alone changes a few words in a hundred, and hides nothing.
    """
    known = {*_WORD.findall(fold(original)), *_SAY_NOTHING}
    uses = Counter(_WORD.findall(fold(_MASK.sub(" ", output))))
    # Words that stand in for every lost cue alike are a mask, whatever they are.
    new = sum(word not in known and n < max(2, len(lost_cues)) for word, n in uses.items())
    lost = sum(words - exposed for exposed, words in (exposure.count(*cue) for cue in lost_cues))
    return new > 0 and (
        exposure.novel_share >= REWORDED_SHARE or 0 < lost * _NEW_WORDS_PER_LOST_WORD <= new
    )
