"""Cuts long texts into pieces that a model can take, keeping true offsets."""

import re
from collections.abc import Iterator

# Best first. Greedy, so each finds the last place of its kind.
_BREAKS = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (r".*\n\s*\n", r".*[a-z]{4}[.!?]\s", r".*\n", r".*[^\d\s]\s", r".*\W")
)
# spaCy needs about 1 GB for each 100,000 characters that it parses at once.
PIECE_LENGTH = 30_000


def pieces(text: str, length: int = PIECE_LENGTH) -> Iterator[tuple[int, str]]:
    """Each piece with its offset."""
    start = 0
    while len(text) - start > length:
        limit = start + length
        breaks = (pattern.match(text, limit - length // 4, limit) for pattern in _BREAKS)
        end = next((match.end() for match in breaks if match), limit)
        yield start, text[start:end]
        start = end
    yield start, text[start:]
