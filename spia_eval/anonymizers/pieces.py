"""Cuts long texts into pieces that a model can take, keeping true offsets."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from spia_eval.anonymizers.base import LabelledSpan

Found = TypeVar("Found")

# spaCy needs about 1 GB for each 100,000 characters that it parses at once.
PIECE_LENGTH = 30_000
# Best first. Greedy, so each finds the last place of its kind.
_BREAKS = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (r".*\n\s*\n", r".*[a-z]{4}[.!?]\s", r".*\n", r".*[^\d\s]\s", r".*\W")
)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while len(text) - start > PIECE_LENGTH:
        limit = start + PIECE_LENGTH
        breaks = (pattern.match(text, limit - PIECE_LENGTH // 4, limit) for pattern in _BREAKS)
        end = next((match.end() for match in breaks if match), limit)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def in_pieces(
    texts: Sequence[str], process: Callable[[list[str]], Iterable[Found]]
) -> list[list[tuple[int, Found]]]:
    """For each text, what `process` made of each of its pieces, with the piece's offset."""
    cut = [list(_pieces(text)) for text in texts]
    if all(len(pieces) == 1 for pieces in cut):
        return [[(0, found)] for found in process(list(texts))]
    return [
        [(offset, found) for offset, piece in pieces for found in process([piece])]
        for pieces in cut
    ]


def true_offsets(pieces: Iterable[tuple[int, Iterable[LabelledSpan]]]) -> list[LabelledSpan]:
    return [
        (offset + start, offset + end, label)
        for offset, spans in pieces
        for start, end, label in spans
    ]
