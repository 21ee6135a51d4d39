"""Splits clean text into words, keeping placeholders and what the finder finds whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

from adversaries.identifiers.finder import Identifier, find_identifiers
from adversaries.lexicon.places import find_country, places_named
from adversaries.offline.knowledge.names import is_given_name, is_listed
from adversaries.offline.knowledge.roles import TITLES
from adversaries.offline.knowledge.words import UNKNOWN, is_ordinary, rank, word_list, word_set
from adversaries.offline.prose.cleaning import Piece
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
    "word": (
        rf"(?:{'|'.join(word_list('abbreviation'))}|ph\.d)\.|{_CLITIC}|y/o\b|{_NO_APOSTROPHE}"
        rf"|\w+?(?=n't\b)|\w+(?:(?!{_CLITIC})['&-]\w+)*"
    ),
    "mark": r"\S",
}
_ANY_SHAPE = "|".join(f"(?P<{shape}>{pattern})" for shape, pattern in _SHAPES.items())
_WORD = re.compile(rf"(?=\S)(?:{_ANY_SHAPE})", re.IGNORECASE)

# Handles, hashtags, e-mail addresses, placeholders and codes are passed over.
_CANDIDATE = re.compile(
    r"\S*[@#]\S+|<[A-Z_\d]+>|[A-Z-]+\d[\w-]*|(?P<run>(?:[A-Z][\w-]*(?:'\w+)?\.? ?){1,5})"
    r"|(?P<number>[a-z]+ (?:no\.|number) (?:is )?)(?=\d+\b(?!/))|(?P<word>[a-z]\w+)"
)
_PART = re.compile(r"(?<!')\b\w+")
# Mostly a translation or an abbreviation of what stands before it.
_ASIDE = re.compile(r"\([^()]*\)")
# In lower case, a word of this rank by frequency is no name unless it is listed.
_KNOWN = 150_000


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


def split_words(piece: Piece) -> list[Word]:
    identifiers = _identifiers_of(piece.text)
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
            for match in _WORD.finditer(text, at, start):
                yield *match.span(), cast("Shape", match.lastgroup)
            if start < end:
                yield start, end, shape
            at = end


def _identifiers_of(text: str) -> list[Identifier]:
    """The tagger costs more than all the rest, so it reads only where the lists leave doubt."""
    asides = {at for aside in _ASIDE.finditer(text) for at in range(*aside.span())}
    seen: set[str] = set()
    places = []
    for match in _CANDIDATE.finditer(text):
        if not match.lastgroup or match[0] in seen:
            continue
        if seen.issuperset(words := _PART.findall(match[0])):
            continue
        seen.update(words)
        is_thing = text.endswith(("the ", "The "), 0, match.start())
        is_gloss = match.start() in asides and all(map(str.isalpha, words))
        is_open = not (is_thing or is_gloss) and _is_doubtful(list(map(str.lower, words)), match[0])
        may_be_key = text.startswith(":", match.end()) and is_given_name(match[0].lower())
        if is_open or may_be_key or match.lastgroup == "number":
            places.append(match.start())
    return find_identifiers(text, tag_at=tuple(places))


def _is_doubtful(keys: list[str], written: str) -> bool:
    if written.islower():
        return rank(keys[0]) == UNKNOWN or (is_given_name(keys[0]) and not is_ordinary(keys[0]))
    if not TITLES.keys().isdisjoint(keys) or not word_set("organisation").isdisjoint(keys):
        return False
    if is_given_name(keys[0]) and not is_ordinary(keys[0]):
        return bool(places_named(keys[0]))
    if all(len(key) == 1 for key in keys):
        return len(keys) > 1
    return any(_may_be_name(key) for key in keys if len(key) > 3 or not written.isupper())


def _may_be_name(key: str) -> bool:
    if key in word_set("function", "calendar") or (find_country(key) and not is_given_name(key)):
        return False
    if is_listed(key):
        return is_given_name(key) or not is_ordinary(key)
    return rank(key) > _KNOWN and not places_named(key)
