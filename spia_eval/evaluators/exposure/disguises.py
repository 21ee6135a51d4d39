"""Finds words that are still there, though spaced, glued, respelt or partly starred."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from adversaries.text.letters import LOOK_ALIKES
from adversaries.text.placeholders import LABEL_WORDS
from spia_eval.evaluators.exposure.alignment import shared_blocks
from spia_eval.evaluators.exposure.words import WORD

# No two digits share a letter, so different numbers keep different shapes.
_LEET = str.maketrans("012345789l@$!|+€", "oizeastbgiasiite")
_LEET_SIGN = re.compile(r"[@$!|+€]")
_WORD_OR_SIGN = regex.compile(rf"{WORD.pattern}|{_LEET_SIGN.pattern}")
# Where glued words show their seam: `AnaRuiz`, `aged45`.
_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")

# So many characters in a row do not match by chance.
_DISTINCTIVE = 7
# A "word" this long is a text that has lost its spaces.
_RUN_ON = 24
_PREFIX = 3
# In a place of at most this many output words, any of them may be what is left of a word.
_NARROW = 8
# How alike a place must be as a whole for its characters to be compared across word edges.
_ALIKE_PLACE = 0.6


def shape(word: str) -> str:
    """What a word looks like: the same for `Ruiz`, `RU1Z`, and `Ruіz` with a Cyrillic і."""
    return word.translate(LOOK_ALIKES).casefold().translate(_LEET)


@dataclass(frozen=True, slots=True)
class Stream:
    """Words run together."""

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


class Search:
    """Looks for words of the original, whatever the spacing, in time linear in the output."""

    def __init__(self, wanted: Iterable[tuple[str, str, str]]) -> None:
        """Each wanted word comes between its two neighbours in the original."""
        self._spellings: dict[str, set[str]] = defaultdict(set)
        self._before: dict[str, set[str]] = defaultdict(set)
        self._after: dict[str, set[str]] = defaultdict(set)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for before, word, after in wanted:
            form = shape(word)
            self._spellings[form].add(word)
            self._before[form].add(shape(before)[-_PREFIX:])
            self._after[form].add(shape(after)[:_PREFIX])
            self._lengths[form[:_PREFIX]].add(len(form))
        self.found: set[str] = set()

    def read(self, stream: Stream) -> None:
        seams = set(stream.edges)
        for word, start in zip(stream.words, stream.edges, strict=False):
            if len(word) >= _RUN_ON or (not word.isascii() and _UNSPACED_SCRIPT.search(word)):
                seams.update(range(start, start + len(word)))
            elif len(word) > 1:
                seams.update(start + seam.start() for seam in _SEAM.finditer(word))
        for form, start in self._occurrences(stream.shapes):
            if self._stands_apart(form, start, stream.shapes, seams):
                self._accept(form, start, stream)
        for word in stream.words:
            if len(word) > _PREFIX and word.isalpha():
                spellings = self._spellings.get(shape(word)[::-1], ())
                self.found.update(each for each in spellings if each.casefold() != word.casefold())

    def _occurrences(self, shapes: str) -> Iterator[tuple[str, int]]:
        for width in {len(prefix) for prefix in self._lengths}:
            for start in range(len(shapes) - width + 1):
                for length in self._lengths.get(shapes[start : start + width], ()):
                    form = shapes[start : start + length]
                    if len(form) == length and self._spellings.get(form):
                        yield form, start

    def _stands_apart(self, form: str, start: int, shapes: str, seams: set[int]) -> bool:
        """`male` is not in `female`: each end must be an edge, or meet its old neighbour."""
        end = start + len(form)
        widths = range(1, _PREFIX + 1)
        opens = start in seams or any(
            shapes[start - width : start] in self._before[form]
            for width in widths
            if width <= start
        )
        closes = end in seams or any(
            shapes[end : end + width] in self._after[form] for width in widths
        )
        return (opens and closes) or len(form) >= _DISTINCTIVE

    def _accept(self, form: str, start: int, stream: Stream) -> None:
        first, last = stream.word_at(start), stream.word_at(start + len(form) - 1)
        skipped = start - stream.edges[first]
        if first == last:
            written = stream.words[first][skipped : skipped + len(form)]
        else:
            written = "".join(stream.words[first : last + 1])[skipped : skipped + len(form)]
        for word in list(self._spellings[form]):
            # A word that stands whole and as it was is no disguise: alignment and counts judge it.
            if word.casefold() == stream.words[first].casefold():
                continue
            # `15` is not `is`, nor the reverse.
            crossed = (
                {word.isdigit(), written.isdigit()}
                == {word.isalpha(), written.isalpha()}
                == {True, False}
            )
            if not crossed or len(form) > _PREFIX:
                self.found.add(word)
                self._spellings[form].remove(word)


def likenesses(original: Stream, output: Stream, asked: Sequence[int]) -> Iterator[float]:
    """For each asked word, how like it is to what now stands in its place, from 0 to 1."""
    partners = np.full(len(original.shapes), -1)
    for left, right, size in shared_blocks(original.shapes, output.shapes, Levenshtein.editops):
        partners[left : left + size] = np.arange(right, right + size)
    alike = (partners >= 0).sum() >= _ALIKE_PLACE * max(len(original.shapes), len(output.shapes))
    count = len(output.words)
    anywhere = [
        (first, stop)
        for first in range(count if count <= _NARROW else 0)
        for stop in range(first + 1, count + 1)
    ]
    for index in asked:
        form = original.part(index, index + 1)
        kept = [
            at
            for at in partners[original.edges[index] : original.edges[index + 1]].tolist()
            if at >= 0
        ]
        ranges = list(anywhere)
        if kept:
            ranges.append((output.word_at(kept[0]), bisect_left(output.edges, kept[-1] + 1)))
        candidates = [
            output.part(first, stop)
            for first, stop in ranges
            if output.edges[stop] - output.edges[first] < 2 * len(form)
            and not (stop - first == 1 and output.words[first].casefold() in LABEL_WORDS)
        ]
        if kept and alike:
            candidates.append(output.shapes[kept[0] : kept[-1] + 1])
        if anywhere and len(form) >= _PREFIX and form in output.shapes:
            candidates.append(form)
        yield max((_similarity(form, each) for each in candidates), default=0.0)


def _similarity(form: str, candidate: str) -> float:
    if len(form) > 1000:
        shared = sum(block.size for block in shared_blocks(form, candidate, Levenshtein.editops))
        return shared / max(len(form), len(candidate))
    return Levenshtein.normalized_similarity(form, candidate)
