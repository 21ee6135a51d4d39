"""Which words of an original stand in its output, and where."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from adversaries.text import find_placeholders
from spia_eval.documents import Span
from spia_eval.evaluators.exposure.alignment import align_words

# Scripts that are written without spaces go a character at a time.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_MOST_REPEATS = 30
# Words this close, with only signs between them, are marked as one stretch.
_GAP = 3


def word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def occurrences(text: str, quotation: str) -> Iterator[Span]:
    """Where the quotation stands, other than inside a longer word."""
    start = text.find(quotation) if quotation.strip() else -1
    for _ in range(_MOST_REPEATS):
        if start < 0:
            return
        end = start + len(quotation)
        if not _splits_word(text, start) and not _splits_word(text, end):
            yield start, end
        start = text.find(quotation, end)


def joined(text: str, spans: Iterable[Span]) -> list[Span]:
    """Sorted, with neighbours made one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        near = merged and start - merged[-1][1] <= _GAP
        if near and not _WORD.search(text[merged[-1][1] : start]):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


class Alignment:
    """For showing only: whether something leaked is the evaluators' to say."""

    def __init__(self, original: str, output: str) -> None:
        self.original, self.output = original, output

    @cached_property
    def words(self) -> list[Span]:
        return word_spans(self.original)

    @cached_property
    def kept(self) -> dict[int, Span]:
        """The number of a word in the original -> its place in the output."""
        if self.original == self.output:
            return dict(enumerate(self.words))
        numbers: dict[str, int] = {}
        left, right = (
            [numbers.setdefault(text[start:end].casefold(), len(numbers)) for start, end in spans]
            for text, spans in ((self.original, self.words), (self.output, self._output_words))
        )
        return {
            block.left + step: self._output_words[block.right + step]
            for block in align_words(left, right)
            for step in range(block.size)
        }

    def changed(self) -> list[Span]:
        """What the output has in place of the original's words."""
        if self.original == self.output:
            return []
        kept = set(self.kept.values())
        new = (span for span in self._output_words if span not in kept)
        return joined(self.output, [*new, *self._placeholders])

    def left_of(self, stretch: Span) -> list[tuple[Span, Span]]:
        """What is left of a stretch of the original: each piece there, and in the output."""
        start, end = stretch
        if self.original == self.output:
            return [(stretch, stretch)]
        first = bisect_right(self.words, start, key=lambda word: word[1])
        stop = bisect_left(self.words, end, key=lambda word: word[0])
        numbers = [number for number in range(first, stop) if number in self.kept]
        whole = self.original[start:end]
        if numbers:
            begins = self.kept[numbers[0]][0] - (self.words[numbers[0]][0] - start)
            if begins >= 0 and self.output.startswith(whole, begins):
                return [(stretch, (begins, begins + len(whole)))]
            return [(self.words[number], self.kept[number]) for number in numbers]
        # It was moved, or only its repetition elsewhere was left.
        for pieces in ([stretch], self.words[first:stop]):
            found = [
                (piece, place)
                for piece in pieces
                for place in islice(occurrences(self.output, self.original[slice(*piece)]), 1)
            ]
            if found:
                return found
        return []

    @cached_property
    def _placeholders(self) -> list[Span]:
        output = self.output
        found = {self.original[start:end] for start, end in find_placeholders(self.original)}
        return [span for span in find_placeholders(output) if output[slice(*span)] not in found]

    @cached_property
    def _output_words(self) -> list[Span]:
        """Those of a placeholder are none of the original's, even where they are spelt alike."""
        bounds = [0, *(edge for span in self._placeholders for edge in span), len(self.output)]
        return [
            match.span()
            for start, end in zip(bounds[::2], bounds[1::2], strict=True)
            for match in _WORD.finditer(self.output, start, end)
        ]


def _splits_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if offset else ""
    # Scripts written without spaces have no letter case either.
    return len(pair) == 2 and all(c.isdigit() or c.isupper() or c.islower() for c in pair)
