"""Finds words that are still there in full, though spaced, glued or respelt."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import regex

from adversaries.text.exposure.streams import Stream
from adversaries.text.letters import shape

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
        self._found: set[str] = set()

    def read(self, stream: Stream) -> set[str]:
        """The wanted words that no earlier stream had."""
        found: set[str] = set()
        shapes, seams = stream.shapes, _seams(stream)
        # One word of the original also ends where another begins.
        opens, closes = seams, seams.copy()
        for form, start in self._occurrences(shapes, {_SHORT}):
            if any(map(str.isalpha, self._spellings[form])):
                closes[start] = opens[start + len(form)] = True
        unfound = {}
        for form, start in self._occurrences(shapes, self._widths):
            if form not in unfound:
                unfound[form] = self._spellings[form] - self._found
            if unfound[form] and self._stands_apart(form, start, shapes, opens, closes):
                spelt = {word for word in unfound[form] if _spells(stream, start, word)}
                unfound[form] -= spelt
                found |= spelt
        for word in stream.words:
            if len(word) > _SHORT and word.isalpha() and (form := shape(word)) != form[::-1]:
                found.update(self._spellings.get(form[::-1], ()))
        found -= self._found
        self._found |= found
        return found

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
