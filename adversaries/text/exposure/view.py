"""One way to read an output, as it is written or with its disguises off, against the original."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import compress

import numpy as np

from adversaries.text.exposure.comparison import WordComparison
from adversaries.text.exposure.passage import Passage
from adversaries.text.exposure.words import HOLE, Flags, Words, plain_output, read_output
from adversaries.text.plain import PlainText
from adversaries.text.spans import Span

# Among more output words than this, a disguised word's own cannot be picked out.
_WIDEST = 200
# The words on each side that may belong with one, as the groups of a number do.
_NEAR = 3
_LONGEST_PASSAGE = 1_000
# Among more new numbers than this, any group of digits turns up by chance.
_FEW_NUMBERS = 30


class View:
    def __init__(
        self,
        original: Words,
        plain: PlainText,
        labels: Collection[str],
        claimed: Flags,
        direct: Flags,
    ) -> None:
        self.plain, self._original = plain, original
        shown = plain_output(plain.text, original, labels)
        self.words = read_output(shown, original)
        self.comparison = WordComparison(original, self.words, shown, claimed, direct)
        self.passage = Passage(self.words.text, plain.text, plain.span)

    @cached_property
    def has_additions(self) -> bool:
        """Whether it has words or signs that could hide something: plain masking adds neither."""
        return not self.comparison.accounted.all() or _signs(self.words) > _signs(self._original)

    @cached_property
    def has_few_numbers(self) -> bool:
        new = compress(self.words.keys, (~self.comparison.accounted).tolist())
        return sum(map(str.isdigit, new)) <= _FEW_NUMBERS

    def passages(self, span: slice) -> Iterator[Passage]:
        """For these words of the original. Output words that belong to others are struck out."""
        compared, words, size = self.comparison, self.words, len(self.words.keys)
        if span.start == span.stop:
            return
        first, stop = int(compared.place[span.start, 0]), int(compared.place[span.stop - 1, 1])
        if stop - first > _WIDEST + span.stop - span.start:
            # Nothing near it is aligned, so it is taken to be as far along as it was.
            low, high = compared.place[:, 0].searchsorted([first, first + 1]).tolist()
            middle = first + (stop - first) * (span.start - low) // max(1, high - low)
            first, stop = max(first, middle - _WIDEST // 8), min(stop, middle + _WIDEST // 8)
        moved = [at for at, _ in compared.shown[span].tolist() if not first <= at <= stop]
        moved = moved[:_NEAR] if self.has_few_numbers else []
        for low, high in [(first, stop), *((at, at + 1) for at in moved)]:
            for _ in range(_NEAR):
                low -= low > 0 and not compared.accounted[low - 1]
                high += high < size and not compared.accounted[high]
            start, end = words.stretch(range(low, high))
            end = min(end, start + _LONGEST_PASSAGE)
            text = list(words.text[start:end])
            for at, partner in enumerate(compared.partners[low:high].tolist(), low):
                if partner >= 0 and words.ends[at] <= end and not span.start <= partner < span.stop:
                    a, b = words.starts[at] - start, words.ends[at] - start
                    text[a:b] = "|" * (b - a)
            yield self.passage.part(start, end)._replace(text="".join(text))

    def spans(self, first: int, stop: int) -> Iterator[Span]:
        """Where these words are in the output as it was given."""
        words = self.words
        if stop - first > _WIDEST:
            yield self.plain.span(words.starts[first], words.ends[stop - 1])
            return
        # A word that only a label such as `[NURSE]` shows is in a hole.
        for at in [at for at in range(first, stop) if words.keys[at]] or range(first, stop):
            yield self.plain.span(words.starts[at], words.ends[at])


def _signs(words: Words) -> int:
    blanks = sum(map(words.text.count, f" \n{HOLE}"))
    return len(words.text) - blanks - int(np.sum(np.fromiter(map(len, words.keys), np.intp)))
