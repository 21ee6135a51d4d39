"""A labelling tool's file as an anonymizer's answers: its spans are what was masked."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from spia_eval.datasets.formats.marks import LabelledText, ToolSpan
from spia_eval.datasets.offsets import place_marks
from spia_eval.files.fields import quoted

_NOT_SPACE = re.compile(r"\S")


@dataclass(frozen=True)
class PredictedSpans:
    # None where the format has spans alone.
    text: str | None
    marks: list[ToolSpan]
    masked: str | None
    # False if the row has only an annotator's work, which may well be the gold itself.
    is_a_models: bool

    def marks_in(self, original: str, notices: set[str]) -> list[ToolSpan]:
        """With offsets into `original`. Raises ValueError with the cause."""
        if self.text is None or self.text == original:
            return place_marks(original, self.marks, notices)
        if text_key(self.text) != text_key(original):
            raise ValueError(
                f"its text {quoted(self.text)} is not the document's, so its spans point at other "
                "words. If that is the anonymized text, put it under `anonymized_text`"
            )
        # Tokens that were joined again have other spaces, so only the rest is counted.
        own, theirs = (
            [found.start() for found in _NOT_SPACE.finditer(text)] for text in (self.text, original)
        )
        moved = []
        for mark in place_marks(self.text, self.marks, notices):
            first, last = bisect_left(own, mark.start), bisect_left(own, mark.end) - 1
            if first <= last:
                moved.append(mark._replace(start=theirs[first], end=theirs[last] + 1))
        return moved


def prediction_of(work: LabelledText) -> PredictedSpans | None:
    """None for a task that was skipped. Raises ValueError with the cause."""
    marks = next(iter(work.annotations), None) if work.predicted is None else work.predicted
    if marks is None:
        return None
    if work.text is not None and not isinstance(work.text, str):
        raise ValueError(f"the text is {quoted(work.text)}. Give the original text")
    return PredictedSpans(work.text, marks, work.masked, work.predicted is not None)


def text_key(text: str) -> int:
    """The same for texts that differ only in their spaces."""
    return hash("".join(text.split()))
