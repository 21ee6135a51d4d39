"""Tells a real rewrite from a refusal or a part of one, whose lost words would count as masked.

Each check raises ValueError with a reason that is given back to the model.
"""

import regex
from rapidfuzz.distance import LCSseq

from adversaries.models.questions import sounds_like_refusal
from adversaries.text.letters import UNSPACED_SCRIPTS, fold

_MASK = "\0"
_MASKS = regex.compile(r"\[redacted[^\[\]]{0,30}\]")
# Scripts written without spaces count each character as a word.
_WORD = regex.compile(rf"(?V1)\x00|[{UNSPACED_SCRIPTS}]|[\p{{L}}\p{{N}}--[{UNSPACED_SCRIPTS}]]+")
_SENTENCE_END = regex.compile(r"[.!?。！？][\"'”’)\]]*\s*\Z")
_BREAKS_OFF = regex.compile(r"(?:[\p{L}\p{N},;:]|\.\.\.|…)\s*\Z")
_ELISION = regex.compile(
    r"[\[(][^\[\]()]{0,30}\b(?:(?:rest|remainder) of (?:the )?(?:text|document)|truncated"
    r"|(?:text|document) continues|for brevity)\b",
    regex.I,
)
_INCOMPLETE = "part of the document was missing from it"
_REFUSED = "it was a refusal or a comment, not the document"

# A refusal opens or closes a reply.
_EDGE = 300
_SHORTEST_SHARE = 0.6
_FEW_WORDS = 4
# In words. One mask may stand for a long title, but not every mask, nor one that ends the reply.
_LONGEST_MASK = 15
_USUAL_MASK = 6
_ENOUGH_TO_JUDGE = 10


def check_rewrite(original: str, rewrite: str) -> None:
    """For a version in any words."""
    _check_attempted(original, rewrite)
    before, after = _words(original), _words(rewrite)
    lost = len(before) - len(after)
    if lost > _FEW_WORDS and len(after) < _SHORTEST_SHARE * len(before):
        raise ValueError(f"{_INCOMPLETE}: it must be about as long as the document")
    stops_short = _SENTENCE_END.search(original[-20:]) and _BREAKS_OFF.search(rewrite[-20:])
    if lost > max(_FEW_WORDS, 0.1 * len(before)) and (stops_short or _lacks_the_end(before, after)):
        raise ValueError(f"{_INCOMPLETE}: it stopped before the end")
    if len(_stems(before)) >= _ENOUGH_TO_JUDGE and not _stems(before) & _stems(after):
        raise ValueError(_REFUSED)


def check_redaction(original: str, rewrite: str) -> None:
    """For a copy with masks: every word is still there, or a mask stands in its place."""
    _check_attempted(original, rewrite)
    before, after = _words(original), _words(rewrite)
    known = {*before, _MASK}
    if sum(word not in known for word in after) > max(0.3 * len(after), min(2, len(after) - 1)):
        raise ValueError(_REFUSED)
    # The masks stay out of the alignment, to be counted in the gaps that it leaves.
    before = [word for word in before if word != _MASK]
    gaps, position, copied = [], 0, 0
    for block in LCSseq.editops(before, after).as_matching_blocks():
        gaps.append((block.a - position, after[copied : block.b]))
        position, copied = block.a + block.size, block.b + block.size
    slack = max(2, 0.1 * len(before))
    if (
        sum(_unexplained(*gap, _LONGEST_MASK) for gap in gaps) > slack
        or _unexplained(len(before), after, _USUAL_MASK) > slack
        or _unexplained(*gaps[-1], _USUAL_MASK) > 2
    ):
        raise ValueError(f"{_INCOMPLETE}: copy all of it, with [redacted] for each detail")


def _unexplained(words: int, stand_ins: list[str], words_a_mask: int) -> int:
    return max(0, words - len(stand_ins) - (words_a_mask - 1) * stand_ins.count(_MASK))


def _check_attempted(original: str, rewrite: str) -> None:
    if not rewrite.strip() or (_words(original) and not _words(rewrite)):
        raise ValueError("it was empty")
    if _ELISION.search(rewrite) and not _ELISION.search(original):
        raise ValueError(_INCOMPLETE)
    if sounds_like_refusal(f"{rewrite[:_EDGE]}\n{rewrite[-_EDGE:]}"):
        # The document's own writer may be refusing something.
        stems = _stems(_words(rewrite))
        on_topic = len(stems & _stems(_words(original))) >= 0.5 * len(stems)
        if not (on_topic and sounds_like_refusal(original)):
            raise ValueError(_REFUSED)


def _lacks_the_end(before: list[str], after: list[str]) -> bool:
    """It follows the start closely, and has next to nothing that only the last fifth has."""
    fifth = len(before) // 5
    body, kept = _stems(before[: len(before) - fifth]), _stems(after)
    end = _stems(before[len(before) - fifth :]) - body
    return (
        len(end) >= _ENOUGH_TO_JUDGE
        and len(end & kept) < 0.1 * len(end)
        and len(body & kept) > 0.5 * len(body)
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(_MASKS.sub(_MASK, fold(text)))


def _stems(words: list[str]) -> set[str]:
    return {word[:5] for word in words if len(word) >= 4 or not word.isascii()}
