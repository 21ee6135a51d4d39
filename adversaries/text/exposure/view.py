"""One way to read an output, as it is written or with its disguises off, against the original."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from adversaries.text.english import COMMON_WORDS
from adversaries.text.exposure.comparison import WordComparison
from adversaries.text.exposure.words import HOLE, WORD, Original, Words, as_offsets
from adversaries.text.numerals import in_digits
from adversaries.text.placeholders import BRACKETED
from adversaries.text.plain import PlainText
from adversaries.text.spans import Span

# Among more output words than this, a disguised word's own cannot be picked out.
_WIDEST = 200
# The words on each side that may belong with one, as the groups of a number do.
_NEAR = 3
_LONGEST_PASSAGE = 1_000
# Among more new numbers than this, any group of digits turns up by chance.
_FEW_NUMBERS = 30

# Neither English nor a list of substitutes goes on for so long without a known word.
_GIBBERISH_WORDS, _GIBBERISH_CHARACTERS = 12, 60
# Two to seven blocks of a cipher, in Base64: a value as Presidio encrypts it.
_ENCRYPTED = re.compile(
    r"(?<!C)(?:C{43}=|C{64}|C{86}==|C{107}=|C{128}|C{150}==)(?![\w+/=])".replace("C", r"[\w+/-]")
)
# A hash, or a made-up name, e-mail address or number.
_STAND_IN = re.compile(
    r"\W*(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})\W*"
    r"|\W*[A-Z][a-z]+(?:[-'][A-Za-z]+)*\W*|\S{1,40}@\S{1,40}|(?=.*\d{3}).{5,40}"
)


class Passage(NamedTuple):
    """A part of one reading of an output, with the way back to the output's offsets."""

    # With holes for its placeholders; and as it is written, at the same offsets.
    text: str
    written: str
    in_output: Callable[[int, int], Span]

    def places(self, start: int, end: int) -> list[Span]:
        return [self.in_output(start, end)]

    def part(self, start: int, end: int) -> "Passage":
        text, written = self.text[start:end], self.written[start:end]
        return Passage(text, written, lambda low, high: self.in_output(start + low, start + high))

    def in_digits(self) -> "Passage":
        plain = in_digits(self.text.replace(HOLE, "*"))
        if not plain.undone:
            return self
        return Passage(plain.text, plain.text, lambda *span: self.in_output(*plain.span(*span)))


class View(WordComparison):
    def __init__(self, original: Original, plain: PlainText, labels: Collection[str]) -> None:
        text = plain.text
        for placeholder in (PlainText.of(f"<{label}>").text for label in labels):
            if placeholder not in original.text:
                text = text.replace(placeholder, HOLE * len(placeholder))
        super().__init__(original, text)
        self.plain, self.passage = plain, Passage(self.words.text, plain.text, plain.span)

    @cached_property
    def has_additions(self) -> bool:
        """Whether it has words or signs that could hide something: plain masking adds neither."""
        return not self.accounted.all() or _signs(self.words) > _signs(self._original)

    @cached_property
    def novel_share(self) -> float:
        """Of its words, placeholders aside, those that the original lacks."""
        if self.accounted.all():
            return 0.0
        text, keys, known = self.words.text, self.words.keys, self._original.vocabulary
        # Labels that we do not know, such as `<SHOE_SIZE>`, are no sign of a rewrite either.
        labels = [match.span() for match in BRACKETED.finditer(text) if match[0].isupper()]
        labels += [match.span() for match in _ENCRYPTED.finditer(text)]
        outside = np.flatnonzero(~self.words.within(as_offsets(labels))).tolist()
        novel = [keys[at] not in known and not self.accounted[at] for at in outside if keys[at]]
        return sum(novel) / max(1, len(novel))

    @cached_property
    def gibberish(self) -> int:
        """The characters of long stretches with no word of English or of the original."""
        if not self.has_additions:
            return 0
        own, known = set(self._original.text.split()), self._original.vocabulary | COMMON_WORDS

        def is_known(token: str) -> bool:
            words = WORD.findall(token.casefold())
            return 2 * sum(len(w) for w in words if len(w) > 2 and w in known) > len(token)

        total, tokens = 0, _ENCRYPTED.sub(" ", self.words.text).replace(HOLE, " ").split()
        for run in (run for is_read, run in groupby(tokens, is_known) if not is_read):
            stretch = [token for token in run if not (token in own or _STAND_IN.fullmatch(token))]
            text, least = "".join(stretch), _GIBBERISH_CHARACTERS * max(1, len(stretch) / 4)
            if (len(stretch) >= _GIBBERISH_WORDS or len(text) >= least) and len(set(text)) > 1:
                total += len(text)
        return total

    @cached_property
    def _has_few_numbers(self) -> bool:
        new = compress(self.words.keys, (~self.accounted).tolist())
        return sum(map(str.isdigit, new)) <= _FEW_NUMBERS

    def passages(self, span: slice) -> Iterator[Passage]:
        """For these words of the original. Output words that belong to others are struck out."""
        words, size = self.words, len(self.words.keys)
        if span.start == span.stop:
            return
        first, stop = int(self.place[span.start, 0]), int(self.place[span.stop - 1, 1])
        if stop - first > _WIDEST + span.stop - span.start:
            # Nothing near it is aligned, so it is taken to be as far along as it was.
            low, high = self.place[:, 0].searchsorted([first, first + 1]).tolist()
            middle = first + (stop - first) * (span.start - low) // max(1, high - low)
            first, stop = max(first, middle - _WIDEST // 8), min(stop, middle + _WIDEST // 8)
        moved = [at for at, _ in self.shown[span].tolist() if not first <= at <= stop]
        moved = moved[:_NEAR] if self._has_few_numbers else []
        for low, high in [(first, stop), *((at, at + 1) for at in moved)]:
            for _ in range(_NEAR):
                low -= low > 0 and not self.accounted[low - 1]
                high += high < size and not self.accounted[high]
            start, end = words.stretch(slice(low, high))
            end = min(end, start + _LONGEST_PASSAGE)
            text = list(words.text[start:end])
            for at, partner in enumerate(self.partners[low:high].tolist(), low):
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
    return len(words.text) - blanks - sum(map(len, words.keys))
