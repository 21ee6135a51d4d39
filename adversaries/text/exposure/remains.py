"""How much of a word remains in its place, after some of it was changed or starred."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from adversaries.text.exposure.streams import Stream
from adversaries.text.placeholders import LABEL_WORDS
from adversaries.text.sequences import shared_runs

# In a place of at most this many output words, any of them may be what is left of a word.
_NARROW = 8
# How alike a place must be as a whole for its characters to be compared across word edges.
_ALIKE = 0.6
_SHORTEST_CONTAINED = 3
# A name with other letters put in must be this alike, or it is another name: Madison, Watson.
_RESPELT = 0.7
_NEAR = 2
# An edit distance takes quadratic time, so longer words are compared in windows.
_LONG = 10_000


class Remains:
    """One place: words of the original, and those that now stand for them."""

    def __init__(self, original: Stream, output: Stream) -> None:
        self._original, self._output = original, output
        self._partners = np.full(len(original.shapes), -1)
        for left, right, size in shared_runs(original.shapes, output.shapes, Levenshtein.editops):
            self._partners[left : left + size] = np.arange(right, right + size)
        longer = max(len(original.shapes), len(output.shapes))
        self._alike = (self._partners >= 0).sum() >= _ALIKE * longer
        self._narrow = len(output.words) <= _NARROW

    def likeness(self, index: int) -> float:
        """From 0 to 1, by edit distance to the likest thing in the word's place."""
        form = self._original.part(index, index + 1)
        is_name = self._original.words[index].isalpha()
        return max(
            (
                likeness
                for each in self._candidates(index)
                if (likeness := _similarity(form, each)) >= _RESPELT
                or not (is_name and _has_other_letters(form, each))
            ),
            default=0.0,
        )

    def contains(self, index: int) -> bool:
        """Whether the word is inside a longer one, as `Ana` is in `Anabel`."""
        form = self._original.part(index, index + 1)
        output = self._output
        if not self._narrow or len(output.shapes) >= _LONG or len(form) < _SHORTEST_CONTAINED:
            return False
        if len(form) > _SHORTEST_CONTAINED + 1:
            return form in output.shapes
        # So short a word is inside many others: Ian is in "Juliana".
        words = [output.part(at, at + 1) for at in range(len(output.words))]
        return any(word.startswith(form) or word.endswith(form) for word in words)

    def _candidates(self, index: int) -> Iterator[str]:
        output = self._output
        start, end = self._original.edges[index : index + 2]
        count = len(output.words) if self._narrow else 0
        runs = [(first, stop) for first in range(count) for stop in range(first + 1, count + 1)]
        if kept := [at for at in self._partners[start:end].tolist() if at >= 0]:
            runs.append((output.word_at(kept[0]), bisect_left(output.edges, kept[-1] + 1)))
            if self._alike and self._is_glued(start, end, *runs[-1]):
                yield output.shapes[kept[0] : kept[-1] + 1]
        for first, stop in runs:
            # The `PERSON` of an unknown placeholder is not what is left of Pearson.
            if output.edges[stop] - output.edges[first] < 2 * (end - start) and not (
                output.words[first].isupper() and output.words[first].casefold() in LABEL_WORDS
            ):
                yield output.part(first, stop)

    def _is_glued(self, start: int, end: int, first: int, stop: int) -> bool:
        """Whether these output words also hold characters of the word's neighbours."""
        near = [*self._partners[max(0, start - _NEAR) : start], *self._partners[end : end + _NEAR]]
        return any(self._output.edges[first] <= at < self._output.edges[stop] for at in near)


def _has_other_letters(form: str, candidate: str) -> bool:
    own = candidate.rstrip("x")
    return len(form) < _LONG and LCSseq.similarity(form, own) < len(own)


def _similarity(form: str, candidate: str) -> float:
    if len(form) < _LONG:
        return Levenshtein.normalized_similarity(form, candidate)
    shared = sum(block.size for block in shared_runs(form, candidate, Levenshtein.editops))
    return shared / max(len(form), len(candidate))
