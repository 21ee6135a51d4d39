"""How much two spans overlap, in tokens.

A message is never tokenised whole: only spans that lie close enough to share a token are.
"""

import re

from qlb.messages import Span

WORDS = re.compile(r"\w+(?:['’]\w+)*")
CHUNKS = re.compile(r"\S+")
_JOINED = re.compile(r"\w['’]\w")


def reach(text: str, span: Span) -> Span:
    """The span, widened to the nearest spaces. Whatever shares a token with it overlaps this."""
    right = text.find(" ", span[1])
    return text.rfind(" ", 0, span[0]) + 1, len(text) if right < 0 else right


def token_iou(text: str, first: Span, second: Span, tokens: re.Pattern[str]) -> float:
    """Intersection over union of the tokens that each span overlaps; 0 if there are none."""
    if first == second and tokens.search(text, *first):
        return 1.0
    ones, others = _token_ends(text, first, tokens), _token_ends(text, second, tokens)
    shared = len(ones & others)
    return shared / (len(ones) + len(others) - shared) if shared else 0.0


def _token_ends(text: str, span: Span, tokens: re.Pattern[str]) -> set[int]:
    # A token is known by its end, which a search that starts inside it still finds.
    start, end = span
    if end - start == 1 and start and _JOINED.match(text, start - 1):
        start -= 1
    ends = set()
    for token in tokens.finditer(text, start):
        if token.start() >= end:
            break
        ends.add(token.end())
    return ends
