"""Splits clean text into words, keeping addresses, numbers and placeholders whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, cast

from adversaries.identifiers import Identifier
from adversaries.offline.knowledge.tables import word_list
from adversaries.offline.prose.cleaning import Piece
from adversaries.offline.prose.identifiers import identifiers_of
from adversaries.text.placeholders import find_placeholders, placeholder_kind

Shape = Literal[
    "url", "email", "mask", "handle", "hashtag", "date", "code", "initial", "word", "number", "mark"
]

# Markup that would only come between a name and the words around it.
_IGNORED = frozenset("[]{}<>*")
_IN_A_HASHTAG = re.compile(r"#\w*$")
_NO_APOSTROPHE = r"\bi(?=(?:m|ve)\b)|\bs?he(?=s\b)"
_CLITIC = r"(?:n't|'(?:s|m|re|ve|ll|d))\b"
_SHAPES = {
    "url": r"(?:https?://|www\.)\S*[\w/]",
    "hashtag": r"#(?![a-z]{1,3}-?\d{3})[^\W\d]\w{0,59}",
    "date": (
        r"(?:\d{4}-\d\d-\d\d|\d\d?(?P<by>[./-])\d\d?(?P=by)(?:\d{4}|\d\d)"
        r"|(?:19|20)\d\d[-/](?:19|20)\d\d|\d\d?:\d\d(?::\d\d)?)(?![\d-])"
    ),
    "code": r"(?=(?:[a-z_-]{0,12}\d){5})[a-z\d]+(?:[_-][a-z\d]+){0,6}(?![\w/])",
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
    # The identifier that it is, or is a part of.
    found: Identifier | None = None
    # From the parse. `head` is an index in the sentence.
    pos: str = ""
    tag: str = ""
    dep: str = ""
    head: int = 0

    @property
    def found_as(self) -> str:
        return self.found.kind if self.found else ""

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
    identifiers = identifiers_of(piece.text)
    found_at = {at: each for each in identifiers for at in range(*each.span)}
    words: list[Word] = []
    last = 0
    for start, end, shape in _spans(piece.text, identifiers):
        text = piece.text[start:end]
        if text not in _IGNORED:
            between = piece.text[last:start]
            gap = "\n" if "\n" in between else " " if between else ""
            if not gap and words and words[-1].key in {"i", "he", "she"} and text.isalpha():
                text = f"'{text}"  # "im", "shes"
            origin = piece.starts[start], piece.ends[end - 1]
            found = found_at.get(start) or found_at.get(end - 1)
            words.append(Word(text, text.lower(), shape, *origin, gap, found))
            last = end
    return words


def _spans(text: str, identifiers: list[Identifier]) -> Iterator[tuple[int, int, Shape]]:
    whole: list[tuple[int, int, Shape]] = [(*span, "mask") for span in find_placeholders(text)]
    for each in identifiers:
        start, end = each.span
        if each.kind == "username" and not _IN_A_HASHTAG.search(text, max(0, start - 60), start):
            whole.append((start - (text[start - 1 : start] == "@"), end, "handle"))
        elif each.coded and "\n" not in text[start:end]:
            whole.append((start, end, "email" if each.kind == "email" else "code"))
    at = 0
    for start, end, shape in [*sorted(whole), (len(text), len(text), "mark")]:
        if start >= at:
            for match in _pattern().finditer(text, at, start):
                yield *match.span(), cast("Shape", match.lastgroup)
            if start < end:
                yield start, end, shape
            at = end
