"""Reads the original and the output into words that can be compared."""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from adversaries.text.placeholders import BRACKETED, find_unbracketed, is_label
from adversaries.text.plain import Offsets, PlainText
from adversaries.text.spans import Span, blanked

Flags = NDArray[np.bool_]

# Takes a placeholder's place. A plain text has no control characters of its own.
HOLE = "\0"
WORD = regex.compile(r"[\p{L}\p{N}\p{Mc}]+")
_WORD_OR_HOLE = regex.compile(rf"({WORD.pattern}|\0+)")
_ASCII_WORD_OR_HOLE = re.compile(r"([A-Za-z0-9]+|\0+)")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_INDEX = re.compile(r"_[0-9]{1,3}$")
# From so many words on, sharing their strings saves more memory than it costs time.
_MANY = 10_000


@dataclass(frozen=True, slots=True)
class Words:
    """The words of a plain text. A placeholder is among them, with an empty key."""

    # With holes for its placeholders.
    text: str
    starts: Offsets
    ends: Offsets
    keys: list[str]

    @classmethod
    def of(cls, text: str, cuts: Offsets | None = None) -> "Words":
        """A word that spans a cut is read as two."""
        starts, ends, words = _split(text)
        if cuts is not None:
            inner = np.unique(
                cuts[np.searchsorted(starts, cuts) > np.searchsorted(ends, cuts, "right")]
            )
            if len(inner):
                starts, ends = np.union1d(starts, inner), np.union1d(ends, inner)
                words = [text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        keys = " ".join(words).casefold().replace(HOLE, "").split(" ") if words else []
        return cls(text, starts, ends, keys if len(keys) < _MANY else list(map(sys.intern, keys)))

    def within(self, spans: Offsets) -> Flags:
        """Which words start inside one of the spans."""
        depth = np.zeros(len(self.keys) + 1, dtype=np.intp)
        np.add.at(depth, np.searchsorted(self.starts, spans[:, 0]), 1)
        np.add.at(depth, np.searchsorted(self.starts, spans[:, 1]), -1)
        return np.cumsum(depth)[:-1] > 0

    def spelling(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def stretch(self, indices: range) -> Span:
        """From the word before these to the word after them, both left out."""
        start = self.ends[indices.start - 1] if indices.start else 0
        end = self.starts[indices.stop] if indices.stop < len(self.keys) else len(self.text)
        return int(start), int(end)


# Each evaluator asks for the same two texts in turn.
@lru_cache(maxsize=2)
def _split(text: str) -> tuple[Offsets, Offsets, list[str]]:
    pieces = _splitter(text).split(text)
    edges = np.cumsum(np.fromiter(map(len, pieces), dtype=np.intp, count=len(pieces)))
    return edges[:-1:2], edges[1::2], pieces[1::2]


def _splitter(text: str) -> "re.Pattern[str] | regex.Pattern[str]":
    """The quickest pattern that reads this text as `WORD` does."""
    if text.isascii():
        return _ASCII_WORD_OR_HOLE
    others = "".join(_NOT_ASCII.findall(text))
    return _WORD_OR_HOLE if WORD.search(others) else _ASCII_WORD_OR_HOLE


def as_offsets(spans: Iterable[Span]) -> Offsets:
    return np.array(list(spans), dtype=np.intp).reshape(-1, 2)


def read_original(plain: PlainText, cuts: Offsets) -> Words:
    """Only bracketed placeholders are removed: a bare `USER_12` may be somebody's handle."""
    found = [match.span() for match in BRACKETED.finditer(plain.text) if is_label(match["label"])]
    return Words.of(blanked(plain.text, found), cuts)


def plain_output(text: str, original: Words, labels: Collection[str]) -> str:
    """With holes for `labels` that stand in angle brackets."""
    for label in labels:
        placeholder = PlainText.of(f"<{label}>").text
        if placeholder not in original.text:
            text = text.replace(placeholder, HOLE * len(placeholder))
    return text


def read_output(text: str, original: Words) -> Words:
    bracketed = [(match.span(), match["label"]) for match in BRACKETED.finditer(text)]
    if _brackets_are_decoration([label for _, label in bracketed], original):
        return Words.of(text)
    text = blanked(text, (span for span, label in bracketed if is_label(label)))
    return Words.of(blanked(text, _bare_placeholders(text, original)))


def _bare_placeholders(text: str, original: Words) -> list[Span]:
    """Those that the original does not spell too, as an upper-cased `user_12` or `Maxxx` does."""
    found = [span for span in find_unbracketed(text) if WORD.search(text, *span)]
    if not found:
        return []
    spelt = " ".join(WORD.findall(original.text.casefold()))
    is_own = cache(lambda bare: " ".join(WORD.findall(bare.casefold())) in spelt)
    return [(start, end) for start, end in found if not is_own(text[start:end])]


def _brackets_are_decoration(contents: Sequence[str], original: Words) -> bool:
    """Whether most brackets hold the original's own words, as in `[CA]-[ID]-[7995726]`."""
    others = [content.casefold() for content in contents if not is_label(content)]
    if not others:
        return False
    vocabulary = set(original.keys)
    already = {match["label"].casefold() for match in BRACKETED.finditer(original.text)}
    wrapped = sum(
        bool(words := WORD.findall(_INDEX.sub("", content))) and vocabulary.issuperset(words)
        for content in others
        if content not in already
    )
    return wrapped > len(contents) - len(others)
