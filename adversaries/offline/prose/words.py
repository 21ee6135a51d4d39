"""Splits clean text into words, keeping addresses, numbers and placeholders whole."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, cast

from adversaries.offline.knowledge.tables import key_of, word_list
from adversaries.offline.prose.cleaning import Piece

Shape = Literal[
    "url", "email", "mask", "handle", "hashtag", "date", "code", "initial", "word", "number", "mark"
]

_MASK_LABELS = (
    "redacted|removed|masked|hidden|anonymi[sz]ed|person|name|first|last|patient|loc|gpe|city|address"
    "|country|org|company|date|age|phone|email|url|nrp|norp|dem|code|id|misc|quantity|us_|uk_|in_"
)
_CLITIC = r"(?:n't|'(?:s|m|re|ve|ll|d))\b"
_SHAPES = {
    "url": r"(?:https?://|www\.)\S*[\w/]",
    "email": r"\w[\w.+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "mask": (
        rf"[<\[{{]{{1,2}}(?:(?:{_MASK_LABELS})\w{{0,24}}(?:[ -]\d{{1,4}})?|(?-i:[A-Z][A-Z_]+\d*))"
        r"[>\]}]{1,2}|\*{3,}|█+|x{3,}\b|_{3,}|redacted\b"
    ),
    "handle": r"(?:@|\bu/)\w(?:[\w.-]{0,38}\w)?",
    "hashtag": r"#[^\W\d]\w{0,59}",
    "date": (
        r"(?:\d{4}-\d\d-\d\d|\d\d?(?P<by>[./-])\d\d?(?P=by)(?:\d{4}|\d\d)"
        r"|(?:19|20)\d\d[-/](?:19|20)\d\d|\d\d?:\d\d(?::\d\d)?)(?![\d-])"
    ),
    "code": (
        r"(?:\+|\((?=\+?\d{1,5}\) ?\d)\+?)?\d"
        r"(?:\d|[ .-](?=\d\d|\d[ -]\d|\(\d{1,4}\))|\(\d{1,4}\) ?|\)[ -]?(?=\d)){6,28}"
        r"(?: ?(?:x|ext\.?) ?\d{1,6})?(?![\w/])"
        r"|(?=(?:[a-z_-]{0,12}\d){5})[a-z\d]+(?:[_-][a-z\d]+){0,6}(?![\w/])"
    ),
    "initial": r"(?:[^\W\d_]\.-?){1,4}(?!\w\w)",
    "number": r"\d+(?:[,./]\d+)*(?![\w-])",
}


@dataclass(slots=True)
class Word:
    text: str
    key: str
    shape: Shape
    # Offsets in the original text.
    start: int
    end: int
    # The white space before it: "", " " or line breaks.
    gap: str
    # From the parse. `head` is an index in the sentence.
    pos: str = ""
    tag: str = ""
    dep: str = ""
    head: int = 0

    @property
    def capitalised(self) -> bool:
        return self.shape in {"word", "initial"} and self.text[0].isupper()


@cache
def _pattern() -> re.Pattern[str]:
    abbreviation = rf"(?:{'|'.join(word_list('abbreviation'))}|ph\.d)\."
    word = rf"{abbreviation}|{_CLITIC}|y/o\b|\w+?(?=n't\b)|\w+(?:(?!{_CLITIC})['&-]\w+)*"
    shapes = _SHAPES | {"word": word, "mark": r"\S"}
    choices = "|".join(f"(?P<{shape}>{pattern})" for shape, pattern in shapes.items())
    return re.compile(rf"(?P<gap>\s?\n?)(?:{choices})", re.IGNORECASE)


def split_words(piece: Piece) -> list[Word]:
    words = []
    for match in _pattern().finditer(piece.text):
        shape = cast("Shape", match.lastgroup)
        text, (start, end) = match[shape], match.span(shape)
        origin = piece.origins[start], piece.origins[end - 1] + 1
        words.append(Word(text, key_of(text), shape, *origin, match["gap"]))
    return words
