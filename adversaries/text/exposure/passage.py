"""A part of one reading of an output, with the way back to the output's offsets."""

from collections.abc import Callable
from typing import NamedTuple

from adversaries.text.exposure.words import HOLE
from adversaries.text.numerals import numerals
from adversaries.text.plain import PlainText
from adversaries.text.spans import Span


class Passage(NamedTuple):
    # With holes for its placeholders; and as it is written, at the same offsets.
    text: str
    written: str
    in_output: Callable[[int, int], Span]

    @classmethod
    def of(cls, text: str) -> "Passage":
        return cls(text, text, lambda start, end: (start, end))

    def places(self, start: int, end: int) -> list[Span]:
        return [self.in_output(start, end)]

    def part(self, start: int, end: int) -> "Passage":
        text, written = self.text[start:end], self.written[start:end]
        return Passage(text, written, lambda low, high: self.in_output(start + low, start + high))

    def in_digits(self) -> "Passage":
        text = self.text.replace(HOLE, "*")
        plain = PlainText(text, None, text).edited(numerals(text), "numbers in words")
        if not plain.undone:
            return self
        return Passage(plain.text, plain.text, lambda *span: self.in_output(*plain.span(*span)))
