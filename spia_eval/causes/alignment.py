"""Which words of an original stand in its output, and where."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from adversaries.text import find_placeholders
from spia_eval.documents import Span
from spia_eval.evaluators.exposure.alignment import align_words

# Scripts that are written without spaces go a character at a time.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_FIRST_TO_LAST_WORD = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
# The commonest form of placeholder, with any label.
_TAG = re.compile(r"<[A-Z][A-Z0-9_]*>|\[[A-Z][A-Z0-9_]*\]")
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


class _Piece(NamedTuple):
    """A stretch of the original that the output has too."""

    start: int
    end: int
    in_output: int


class Alignment:
    """For showing only: whether something leaked is the evaluators' to say."""

    def __init__(self, original: str, output: str) -> None:
        self.original, self.output = original, output

    def changed(self) -> list[Span]:
        """What the output has in place of the original's words."""
        kept = [(at, at + end - start) for start, end, at in self._pieces]
        return joined(self.output, [*_worded_gaps(self.output, kept), *self.placeholders])

    def removed(self) -> list[Span]:
        """The words of the original that the output lacks."""
        return list(_worded_gaps(self.original, [piece[:2] for piece in self._pieces]))

    def in_place(self, stretch: Span) -> list[tuple[Span, Span]]:
        """The words of a stretch that were left where they stood: there, and in the output."""
        start, end = stretch
        first = bisect_right(self._pieces, start, key=lambda piece: piece.end)
        stop = bisect_left(self._pieces, end, key=lambda piece: piece.start)
        found, whole = [], self.original[start:end]
        for piece in self._pieces[first:stop]:
            shift = piece.in_output - piece.start
            if start + shift >= 0 and self.output.startswith(whole, start + shift):
                return [(stretch, (start + shift, end + shift))]
            inside = max(start, piece.start), min(end, piece.end)
            if words := _FIRST_TO_LAST_WORD.search(self.original, *inside):
                found.append((words.span(), (words.start() + shift, words.end() + shift)))
        return found

    def left_of(self, stretch: Span) -> list[tuple[Span, Span]]:
        """As `in_place`; or else where the stretch was moved, or only its repetition was left."""
        if found := self.in_place(stretch):
            return found
        words = [match.span() for match in _WORD.finditer(self.original, *stretch)]
        for pieces in ([stretch], words):
            for piece in pieces:
                places = occurrences(self.output, self.original[slice(*piece)])
                found += [(piece, place) for place in islice(places, 1)]
            if found:
                break
        return found

    @property
    def placeholders(self) -> list[Span]:
        return self._compared[0]

    @property
    def _pieces(self) -> list[_Piece]:
        return self._compared[1]

    @cached_property
    def _compared(self) -> tuple[list[Span], list[_Piece]]:
        tags = self._new([match.span() for match in _TAG.finditer(self.output)])
        if pieces := self._verbatim(_gaps(self.output, tags)):
            return tags, pieces
        found = joined(self.output, [*tags, *self._new(find_placeholders(self.output))])
        between = _gaps(self.output, found)
        return found, self._verbatim(between) or self._by_words(between)

    def _new(self, spans: Sequence[Span]) -> list[Span]:
        output = self.output
        new = {words for words in {output[a:b] for a, b in spans} if words not in self.original}
        return [span for span in spans if output[slice(*span)] in new]

    def _verbatim(self, between: Sequence[Span]) -> list[_Piece] | None:
        """Most outputs are the original with placeholders in it, which is quick to confirm."""
        pieces, least = [], 0
        for number, (start, end) in enumerate(between):
            words = self.output[start:end]
            is_last = number == len(between) - 1
            at = len(self.original) - len(words) if is_last else self.original.find(words, least)
            if at < least or (at and not number) or not self.original.startswith(words, at):
                return None
            pieces.append(_Piece(at, at + len(words), start))
            least = at + len(words) + 1
        return pieces

    def _by_words(self, between: Sequence[Span]) -> list[_Piece]:
        before = word_spans(self.original)
        after = [match.span() for span in between for match in _WORD.finditer(self.output, *span)]
        numbers: dict[str, int] = {}
        left, right = (
            [numbers.setdefault(text[start:end].lower(), len(numbers)) for start, end in spans]
            for text, spans in ((self.original, before), (self.output, after))
        )
        return [
            _Piece(*before[block.left + step], after[block.right + step][0])
            for block in align_words(left, right)
            for step in range(block.size)
        ]


def _gaps(text: str, spans: Sequence[Span]) -> list[Span]:
    bounds = [0, *(edge for span in spans for edge in span), len(text)]
    return list(zip(bounds[::2], bounds[1::2], strict=True))


def _worded_gaps(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    found = (_FIRST_TO_LAST_WORD.search(text, *gap) for gap in _gaps(text, spans))
    return (words.span() for words in found if words)


def _splits_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if offset else ""
    # Scripts written without spaces have no letter case either.
    return len(pair) == 2 and all(c.isdigit() or c.isupper() or c.islower() for c in pair)
