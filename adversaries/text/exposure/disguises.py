"""Finds what is still there of a word that was spaced, glued, respelt or partly starred."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate

import regex
from rapidfuzz.distance import LCSseq, Levenshtein

from adversaries.text.letters import shape
from adversaries.text.placeholders import LABEL_WORDS
from adversaries.text.sequences import shared_runs

# Where glued words show their seam: `AnaRuiz`, `aged45`.
_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_HEXADECIMAL = re.compile(r"[0-9a-f]{4,}|[0-9A-F]{4,}")
_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")

# Words shorter than this turn up by chance.
_SHORT = 3
# So many characters in a row do not.
_DISTINCTIVE = 7
# A "word" this long is a text that has lost its spaces, or else a ciphertext.
_RUN_ON = 20
# Longer words are left to the comparison in place, which keeps this search linear.
_LONGEST = 64

# In a place of at most this many output words, any run of them may be what is left of a word.
_NARROW = 8
_SHORTEST_CONTAINED = 3
# A name with other letters put in must be this alike, or it is another name: Madison, Watson.
_RESPELT = 0.7
# An edit distance takes quadratic time, so no more of a word is compared.
_MOST_COMPARED = 10_000


class Stream:
    """Words run together and reduced to their shapes, so that spacing and spelling drop out."""

    def __init__(self, words: list[str]) -> None:
        shapes = shape(" ".join(words)).split()
        self.words, self.shapes = words, "".join(shapes)
        # Where each word starts in `shapes`, and where the last one ends.
        self.edges = [0, *accumulate(map(len, shapes))]

    def word_at(self, position: int) -> int:
        return bisect_right(self.edges, position) - 1

    def part(self, first: int, stop: int) -> str:
        return self.shapes[self.edges[first] : self.edges[stop]]


def jumbled(hidden: set[str], new: list[str]) -> dict[str, str]:
    """Hidden words, each with a new word that has its letters in another order: `Mdarid`."""

    def letters(word: str) -> str:
        return (word[0] if len(word) < _DISTINCTIVE else "") + "".join(sorted(word))

    by_letters = {letters(word): word for word in new if len(word) > _SHORT and word.isalpha()}
    if not by_letters:
        return {}
    return {word: match for word in hidden if (match := by_letters.get(letters(word)))}


class Search:
    """Looks for words of the original in stretches of output."""

    def __init__(self, wanted: Iterable[tuple[str, str, str]]) -> None:
        """Each wanted word comes between its two neighbours in the original."""
        self._spellings: dict[str, set[str]] = defaultdict(set)
        self._before: dict[str, set[str]] = defaultdict(set)
        self._after: dict[str, set[str]] = defaultdict(set)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for before, word, after in wanted:
            if len(word) <= _LONGEST:
                form = shape(word)
                self._spellings[form].add(word)
                self._before[form].add(shape(before[-_SHORT:]))
                self._after[form].add(shape(after[:_SHORT]))
                self._lengths[form[:_SHORT]].add(len(form))
        self._widths = {len(prefix) for prefix in self._lengths}
        self._unfound = {form: words.copy() for form, words in self._spellings.items()}

    def read(self, stream: Stream) -> Iterator[str]:
        """The wanted words that no earlier stream had."""
        shapes, opens = stream.shapes, _seams(stream)
        # One word of the original also ends where another begins.
        closes = opens.copy()
        for form, start in self._occurrences(shapes, {_SHORT}):
            if any(map(str.isalpha, self._spellings[form])):
                closes[start] = opens[start + len(form)] = True
        for form, start in self._occurrences(shapes, self._widths):
            if self._unfound.get(form) and self._stands_apart(form, start, shapes, opens, closes):
                spelt = {word for word in self._unfound[form] if _spells(stream, start, word)}
                self._unfound[form] -= spelt
                yield from spelt
        for word in stream.words:
            if len(word) > _SHORT and word.isalpha() and (form := shape(word)) != form[::-1]:
                yield from self._unfound.pop(form[::-1], ())

    def _occurrences(self, shapes: str, widths: set[int]) -> Iterator[tuple[str, int]]:
        for width in widths:
            for start in range(len(shapes) - width + 1):
                for length in self._lengths.get(shapes[start : start + width], ()):
                    form = shapes[start : start + length]
                    if len(form) == length and form in self._spellings:
                        yield form, start

    def _stands_apart(
        self, form: str, start: int, shapes: str, opens: bytearray, closes: bytearray
    ) -> bool:
        """`male` is not in `female`: each end must be at a seam, or meet its old neighbour."""
        end = start + len(form)
        widths = range(1, _SHORT + 1)
        before = (shapes[max(0, start - width) : start] for width in widths)
        after = (shapes[end : end + width] for width in widths)
        return len(form) >= _DISTINCTIVE or bool(
            (opens[start] or not self._before[form].isdisjoint(before))
            and (closes[end] or not self._after[form].isdisjoint(after))
        )


def _seams(stream: Stream) -> bytearray:
    """The positions at which a word may begin or end."""
    seams = bytearray(len(stream.shapes) + 1)
    seams[-1] = True
    for word, start in zip(stream.words, stream.edges, strict=False):
        seams[start] = True
        if len(word) == 1 or _HEXADECIMAL.fullmatch(word):
            continue
        inner = [seam.start() for seam in _SEAM.finditer(word)]
        if len(word) >= _RUN_ON and len(inner) * 4 > len(word):
            continue
        if len(word) >= _RUN_ON or _UNSPACED_SCRIPT.search(word):
            seams[start : start + len(word)] = b"\1" * len(word)
        for offset in inner:
            seams[start + offset] = True
    return seams


def _spells(stream: Stream, start: int, word: str) -> bool:
    """Whether a stretch with the word's shape is that word in disguise."""
    first = stream.word_at(start)
    # A word that stands whole and as it was is no disguise: alignment and counts judge it.
    if len(stream.words[first]) == len(word) and stream.words[first].casefold() == word.casefold():
        return False
    if len(word) > _SHORT:
        return True
    skipped = start - stream.edges[first]
    head, *rest = stream.words[first : first + _SHORT]
    written = "".join([head[skipped : skipped + _SHORT], *rest])[: len(word)]
    # `15` is not `is`, nor the reverse.
    return not ((word.isdigit() and written.isalpha()) or (word.isalpha() and written.isdigit()))


class Remains:
    """One place: words of the original, and those that now stand for them."""

    def __init__(self, original: Stream, output: Stream) -> None:
        self._original, self._output = original, output
        self._partners = {
            left + step: right + step
            for left, right, size in shared_runs(original.shapes, output.shapes)
            for step in range(size)
        }
        size = max(len(original.shapes), len(output.shapes))
        self._is_alike = len(self._partners) >= _RESPELT * size

    def likeness(self, index: int) -> float:
        """From 0 to 1, by edit distance to the likest thing in the word's place."""
        form, output = self._original.part(index, index + 1)[:_MOST_COMPARED], self._output
        count = len(output.words) if len(output.words) <= _NARROW else 0
        runs = [(first, stop) for first in range(count) for stop in range(first + 1, count + 1)]
        candidates = []
        places = range(*self._original.edges[index : index + 2])
        if kept := [self._partners[at] for at in places if at in self._partners]:
            runs.append((output.word_at(kept[0]), output.word_at(kept[-1]) + 1))
            # Words may have been run together.
            if self._is_alike and len(output.words) < len(self._original.words):
                candidates.append(output.shapes[kept[0] : kept[-1] + 1])
        for first, stop in runs:
            # The `PERSON` of an unknown placeholder is not what is left of Pearson.
            if not (output.words[first].isupper() and output.words[first].lower() in LABEL_WORDS):
                candidates.append(output.part(first, stop))
        is_name = self._original.words[index].isalpha()
        return max((_likeness(form, each, is_name) for each in candidates), default=0.0)

    def contains(self, index: int) -> bool:
        """Whether the word is inside a longer one, as `Ana` is in `Anabel`."""
        form, output = self._original.part(index, index + 1), self._output
        if len(output.words) > _NARROW or len(form) < _SHORTEST_CONTAINED:
            return False
        if len(form) > _SHORTEST_CONTAINED + 1:
            return form in output.shapes[:_MOST_COMPARED]
        # So short a word is inside many others: Ian is in "Juliana".
        words = [output.part(at, at + 1) for at in range(len(output.words))]
        return any(word.startswith(form) or word.endswith(form) for word in words)


def _likeness(form: str, candidate: str, is_name: bool) -> float:
    candidate = candidate[:_MOST_COMPARED]
    likeness, own = Levenshtein.normalized_similarity(form, candidate), candidate.rstrip("x")
    is_another = is_name and likeness < _RESPELT and LCSseq.similarity(form, own) < len(own)
    return 0.0 if is_another else likeness
