"""Reads the original and the output into words that can be compared."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from adversaries.text.placeholders import BRACKETED, find_unbracketed, is_label
from adversaries.text.plain import Offsets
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


class Words:
    """The words of a plain text that has holes for its placeholders. A hole's key is empty."""

    def __init__(self, text: str, cuts: Offsets | None = None) -> None:
        """A word that spans a cut is read as two."""
        starts, ends, words = _split(text)
        if cuts is not None:
            inner = cuts[np.searchsorted(starts, cuts) > np.searchsorted(ends, cuts, "right")]
            if len(inner):
                starts, ends = np.union1d(starts, inner), np.union1d(ends, inner)
                words = [text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        keys = " ".join(words).casefold().replace(HOLE, "").split(" ") if words else []
        self.text, self.starts, self.ends = text, starts, ends
        self.keys = keys if len(keys) < _MANY else list(map(sys.intern, keys))

    def within(self, spans: Offsets) -> Flags:
        """Which words start inside one of the spans."""
        depth = np.zeros(len(self.keys) + 1, dtype=np.intp)
        np.add.at(depth, np.searchsorted(self.starts, spans[:, 0]), 1)
        np.add.at(depth, np.searchsorted(self.starts, spans[:, 1]), -1)
        return np.cumsum(depth)[:-1] > 0

    def spelling(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def stretch(self, indices: slice) -> Span:
        """From the word before these to the word after them, both left out."""
        start = self.ends[indices.start - 1] if indices.start else 0
        end = self.starts[indices.stop] if indices.stop < len(self.keys) else len(self.text)
        return int(start), int(end)


class Original(Words):
    """With the words that the anonymizer `claimed` to mask, and those of `direct` identifiers."""

    def __init__(self, plain: str, claimed: Offsets, direct: Offsets, others: Offsets) -> None:
        # Only bracketed placeholders are removed: a bare `USER_12` may be somebody's handle.
        holes = (match.span() for match in BRACKETED.finditer(plain) if is_label(match["label"]))
        super().__init__(blanked(plain, holes), np.concatenate([claimed, direct, others]).ravel())
        self.claimed, self.direct = self.within(claimed), self.within(direct)
        self.vocabulary = {"", *self.keys}


# Each evaluator asks for the same two texts in turn.
@lru_cache(maxsize=2)
def _split(text: str) -> tuple[Offsets, Offsets, list[str]]:
    # Most texts have no letters but ASCII, for which `re` is quicker.
    has_others = not text.isascii() and WORD.search("".join(_NOT_ASCII.findall(text)))
    pieces = _WORD_OR_HOLE.split(text) if has_others else _ASCII_WORD_OR_HOLE.split(text)
    edges = np.cumsum(np.fromiter(map(len, pieces), dtype=np.intp, count=len(pieces)))
    return edges[:-1:2], edges[1::2], pieces[1::2]


def as_offsets(spans: Iterable[Span]) -> Offsets:
    return np.array(list(spans), dtype=np.intp).reshape(-1, 2)


def indices_of(words: slice) -> range:
    return range(words.start, words.stop)


def read_output(text: str, original: Original) -> Words:
    bracketed = [(match.span(), match["label"]) for match in BRACKETED.finditer(text)]
    if _brackets_are_decoration([label for _, label in bracketed], original):
        return Words(text)
    text = blanked(text, (span for span, label in bracketed if is_label(label)))
    bare = [span for span in find_unbracketed(text) if WORD.search(text, *span)]
    # An upper-cased `user_12` or `Maxxx` of the original is no placeholder.
    spelt = " ".join(WORD.findall(original.text.casefold())) if bare else ""
    is_own = cache(lambda written: " ".join(WORD.findall(written.casefold())) in spelt)
    return Words(blanked(text, (span for span in bare if not is_own(text[slice(*span)]))))


def _brackets_are_decoration(contents: Sequence[str], original: Original) -> bool:
    """Whether most brackets hold the original's own words, as in `[CA]-[ID]-[7995726]`."""
    others = [content.casefold() for content in contents if not is_label(content)]
    already = set(map(str.casefold, BRACKETED.findall(original.text) if others else ()))
    new = (WORD.findall(_INDEX.sub("", content)) for content in others if content not in already)
    wrapped = sum(original.vocabulary.issuperset(words) for words in new if words)
    return wrapped > len(contents) - len(others)
