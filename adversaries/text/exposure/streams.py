"""Words run together and reduced to their shapes, so that spacing and spelling tricks drop out."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import regex

from adversaries.text.exposure.words import WORD
from adversaries.text.letters import shape

_LEET_SIGN = re.compile(r"[@$!|+€]")
_WORD_OR_SIGN = regex.compile(rf"{WORD.pattern}|{_LEET_SIGN.pattern}")


@dataclass(frozen=True, slots=True)
class Stream:
    words: list[str]
    shapes: str
    # Where each word starts in `shapes`, and where the last one ends.
    edges: list[int]

    @classmethod
    def of(cls, words: list[str]) -> "Stream":
        shapes = shape(" ".join(words)).split()
        return cls(words, "".join(shapes), [0, *accumulate(map(len, shapes))])

    def word_at(self, position: int) -> int:
        return bisect_right(self.edges, position) - 1

    def part(self, first: int, stop: int) -> str:
        return self.shapes[self.edges[first] : self.edges[stop]]


def readings(text: str) -> list[Stream]:
    """The words of a stretch of output; and again with its signs as letters, for `M@ri@`."""
    patterns = (WORD, _WORD_OR_SIGN) if _LEET_SIGN.search(text) else (WORD,)
    return [Stream.of(pattern.findall(text)) for pattern in patterns]
