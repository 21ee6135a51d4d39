"""A text with escapes decoded and characters made plain, and the way back to its offsets."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adversaries.text.letters import PLAIN_FORMS, translated

Offsets = NDArray[np.intp]

# What follows the first byte when UTF-8 is misread as Windows-1252.
_TRAILING_BYTES = bytes(range(0x80, 0xC0)).decode("cp1252", "ignore")
_HEX = "[0-9a-fA-F]"
_ESCAPE = re.compile(
    r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"
    r"|%(?:[0-7]H|[c-dC-D]H%HH|[eE]H%HH%HH|[fF]H%HH%HH%HH)".replace("H", _HEX)
    + r"|\\(?:u[dD][89abAB]HH\\u[dD][c-fC-F]HH|U000HHHHH|[uU]HHHH|[xX]HH)".replace("H", _HEX)
    + f"|[ÂÃÄÅ][{_TRAILING_BYTES}]|â€[{_TRAILING_BYTES}]"
)
_ACCENTED = re.compile("[À-ɏ]")
# Single values would push the documents out of the cache.
REMEMBERED_LENGTHS = range(60, 100_000)


class Edit(NamedTuple):
    """`text` takes the place of a stretch."""

    start: int
    end: int
    text: str
    # Which part of the stretch each new character stands for.
    order: Literal["along", "backwards", "whole"] = "along"

    def sources(self) -> tuple[Offsets, Offsets]:
        size, width = len(self.text), self.end - self.start
        if self.order == "whole":
            return np.full(size, self.start), np.full(size, self.end)
        steps = np.arange(size + 1) * width / max(size, 1)
        starts = self.start + np.ceil(steps[:-1]).astype(np.intp).clip(max=width - 1)
        ends = np.maximum(self.start + steps[1:].astype(np.intp), starts + 1)
        return (starts, ends) if self.order == "along" else (starts[::-1], ends[::-1])


@dataclass(frozen=True, slots=True)
class PlainText:
    """Letter case and spacing are kept."""

    text: str
    # Where each character, and the end, came from. None if nothing has moved.
    _origins: Offsets | None
    source: str
    # The disguises that `recover` took off, and where each character then ends in the source.
    undone: tuple[str, ...] = ()
    _ends: Offsets | None = None

    @classmethod
    def of(cls, source: str) -> "PlainText":
        return _remembered(source) if len(source) in REMEMBERED_LENGTHS else _made_plain(source)

    def in_source(self, offsets: ArrayLike) -> Offsets:
        places = np.asarray(offsets, dtype=np.intp)
        return places if self._origins is None else self._origins[places]

    def from_source(self, offsets: ArrayLike) -> Offsets:
        places = np.asarray(offsets, dtype=np.intp)
        return places if self._origins is None else np.searchsorted(self._origins, places)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the source that a stretch of the text came from."""
        if self._origins is None or start >= end:
            return int(self.in_source(start)), int(self.in_source(end))
        first = int(self._origins[start:end].min())
        last = self._origins[end] if self._ends is None else self._ends[start:end].max()
        return first, max(int(last), first + 1)

    def quote(self, words: str) -> str:
        """What the source has for a quotation of the text."""
        at = self.text.find(words)
        return self.source[slice(*self.span(at, at + len(words)))] if at >= 0 else words

    def with_accents(self) -> str:
        """The text with its Latin letters accented again, at the same offsets."""
        if self.source.isascii() or not _ACCENTED.search(self.source):
            return self.text
        written = (self.source[at] for at in self._sources()[0].tolist())
        return "".join(
            was if "À" <= was <= "ɏ" and PLAIN_FORMS[ord(was)] == now else now
            for was, now in zip(written, self.text, strict=True)
        )

    def edited(self, edits: Iterable[Edit], disguise: str) -> "PlainText":
        """With the edits made, which are in order, and what they put in made plain in its turn."""
        parts: list[str] = []
        sources: list[tuple[Offsets, Offsets]] = []
        done = 0
        for edit in edits:
            if edit.start >= done and edit.text != self.text[edit.start : edit.end]:
                kept = np.arange(done, edit.start)
                parts += self.text[done : edit.start], edit.text
                sources += (kept, kept + 1), edit.sources()
                done = edit.end
        if not parts:
            return self
        kept = np.arange(done, len(self.text))
        starts, ends = map(np.concatenate, zip(*sources, (kept, kept + 1), strict=True))
        plain = PlainText.of("".join(parts) + self.text[done:])
        (outer_starts, outer_ends), (inner_starts, inner_ends) = self._sources(), plain._sources()
        return PlainText(
            plain.text,
            np.append(outer_starts[starts[inner_starts]], len(self.source)),
            self.source,
            tuple(dict.fromkeys([*self.undone, disguise])),
            outer_ends[ends[inner_ends - 1] - 1],
        )

    def _sources(self) -> tuple[Offsets, Offsets]:
        origins = np.arange(len(self.text) + 1) if self._origins is None else self._origins
        starts = origins[:-1]
        return starts, np.maximum(origins[1:], starts + 1) if self._ends is None else self._ends

    def _unescaped(self) -> "PlainText":
        if not _ESCAPE.search(self.text):
            return self
        widths = np.ones(len(self.text), dtype=np.uint8)

        def decode(escape: re.Match[str]) -> str:
            decoded = _decoded(escape[0])
            widths[escape.start() + len(decoded) : escape.end()] = 0
            return decoded

        return self._rewritten(_ESCAPE.sub(decode, self.text), widths)

    def _with_plain_characters(self) -> "PlainText":
        text = translated(self.text, PLAIN_FORMS)
        if text == self.text:
            return self
        width_of = {ord(each): len(PLAIN_FORMS[ord(each)]) for each in set(self.text)}
        if set(width_of.values()) == {1}:
            return PlainText(text, self._origins, self.source)
        widths = self.text.translate(width_of).encode("ascii")
        return self._rewritten(text, np.frombuffer(widths, dtype=np.uint8))

    def _rewritten(self, text: str, widths: NDArray[np.uint8]) -> "PlainText":
        """`widths` says how many characters of `text` each present character has become."""
        origins = np.arange(len(self.text) + 1) if self._origins is None else self._origins
        return PlainText(text, np.repeat(origins, np.append(widths, np.uint8(1))), self.source)


def _made_plain(source: str) -> PlainText:
    plain = PlainText(source, None, source)
    # Text that passed through two systems is often escaped twice.
    once = plain._unescaped()
    return (once if once is plain else once._unescaped())._with_plain_characters()


# Each evaluator asks for the same two texts in turn.
_remembered = lru_cache(maxsize=16)(_made_plain)


def _decoded(escape: str) -> str:
    try:
        if escape[0] == "&":
            decoded = html.unescape(escape)
            decoded = html.unescape(escape.lower()) if decoded == escape else decoded
            # Python also decodes the start of an unknown name, such as the `&not` of `&notes;`.
            return decoded if len(decoded) <= 2 else escape
        if escape[0] == "%":
            return bytes.fromhex(escape.replace("%", "")).decode()
        if escape[0] == "\\":
            halves = "".join(chr(int(part[1:], 16)) for part in escape.split("\\")[1:])
            # Half a surrogate pair is no character, and no tokenizer can take one.
            return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return escape.encode("cp1252").decode()
    except UnicodeError:
        return escape
