"""One way to read an output, as it is written or with its disguises off, against the original."""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from adversaries.text.exposure.comparison import WordComparison
from adversaries.text.exposure.words import HOLE, Flags, Words, plain_output, read_output
from adversaries.text.plain import PlainText
from adversaries.text.spans import Span

# Among more output words than this, a disguised word's own cannot be picked out.
_WIDEST = 200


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

    @cached_property
    def has_additions(self) -> bool:
        """Whether it has words or signs that could hide something: plain masking adds neither."""
        return not self.comparison.accounted.all() or _signs(self.words) > _signs(self._original)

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
