"""Splits clean text into words, keeping addresses, numbers and placeholders whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, cast

from adversaries.offline.knowledge.tables import word_list
from adversaries.offline.prose.cleaning import Piece
from adversaries.text.placeholders import find_placeholders, placeholder_kind

Shape = Literal[
    "url", "email", "mask", "handle", "hashtag", "date", "code", "initial", "word", "number", "mark"
]

# Markup that would only come between a name and the words around it.
_IGNORED = frozenset("[]{}<>*")
_NO_APOSTROPHE = r"\bi(?=(?:m|ve)\b)|\bs?he(?=s\b)"
_CLITIC = r"(?:n't|'(?:s|m|re|ve|ll|d))\b"
_SHAPES = {
    "url": r"(?:https?://|www\.)\S*[\w/]",
    "email": r"\w[\w.+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "handle": r"(?:@|\bu/)\w(?:[\w.-]{0,38}\w)?",
    "hashtag": r"#(?![a-z]{1,3}-?\d{3})[^\W\d]\w{0,59}",
    "date": (
        r"(?:\d{4}-\d\d-\d\d|\d\d?(?P<by>[./-])\d\d?(?P=by)(?:\d{4}|\d\d)"
        r"|(?:19|20)\d\d[-/](?:19|20)\d\d|\d\d?:\d\d(?::\d\d)?)(?![\d-])"
    ),
    "code": (
        r"(?:\+|\((?=\+?\d{1,5}\) ?\d)\+?)?\d"
        r"(?:\d|[ .-](?=\d\d|\d[ -]\d|\(\d{1,4}\))|\(\d{1,4}\) ?|\)[ -]?(?=\d)){6,28}"
        r"(?: ?(?:x|ext\.?) ?\d{1,6}){0,3}(?![\w/])"
        r"|(?=(?:[a-z_-]{0,12}\d){5})[a-z\d]+(?:[_-][a-z\d]+){0,6}(?![\w/])"
    ),
    "initial": r"(?<!/)(?:[^\W\d_]\.-?){1,4}(?!\w\w)",
    "number": r"\d+(?:[,./]\d+)*(?![\w-])",
}


@dataclass(slots=True)
class Word:
    # Without accents or look-alike letters; the key is also in lower case.
    text: str
    key: str
    shape: Shape
    # Offsets in the original text.
    start: int
    end: int
    # The white space before it: "", " " or a line break.
    gap: str
    # From the parse. `head` is an index in the sentence.
    pos: str = ""
    tag: str = ""
    dep: str = ""
    head: int = 0

    @property
    def stands_for(self) -> str:
        """What a placeholder's label says it replaced, or "" if it does not say."""
        return placeholder_kind(self.text)

    @property
    def capitalised(self) -> bool:
        return self.shape in {"word", "initial"} and self.text[0].isupper()


@cache
def _pattern() -> re.Pattern[str]:
    abbreviation = rf"(?:{'|'.join(word_list('abbreviation'))}|ph\.d)\."
    whole = rf"\w+?(?=n't\b)|\w+(?:(?!{_CLITIC})['&-]\w+)*"
    word = rf"{abbreviation}|{_CLITIC}|y/o\b|{_NO_APOSTROPHE}|{whole}"
    shapes = _SHAPES | {"word": word, "mark": r"\S"}
    choices = "|".join(f"(?P<{shape}>{pattern})" for shape, pattern in shapes.items())
    return re.compile(rf"(?=\S)(?:{choices})", re.IGNORECASE)


def split_words(piece: Piece) -> list[Word]:
    words: list[Word] = []
    last = 0
    for shape, start, end in _spans(piece.text):
        text = piece.text[start:end]
        if text not in _IGNORED:
            between = piece.text[last:start]
            gap = "\n" if "\n" in between else " " if between else ""
            if not gap and words and words[-1].key in {"i", "he", "she"} and text.isalpha():
                text = f"'{text}"  # "im", "shes"
            origin = piece.starts[start], piece.ends[end - 1]
            words.append(Word(text, text.lower(), shape, *origin, gap))
            last = end
    return words


def _spans(text: str) -> Iterator[tuple[Shape, int, int]]:
    at = 0
    for start, end in [*find_placeholders(text), (len(text), len(text))]:
        for match in _pattern().finditer(text, at, start):
            yield cast("Shape", match.lastgroup), *match.span()
        if start < end:
            yield "mask", start, end
        at = end
