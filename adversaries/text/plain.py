"""A text with escapes decoded and characters made plain, and the way back to its offsets."""

import html
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adversaries.text.letters import PLAIN_FORMS

Offsets = NDArray[np.intp]

# What follows the first byte when UTF-8 is misread as Windows-1252.
_TRAILING_BYTES = bytes(range(0x80, 0xC0)).decode("cp1252", "ignore")
_ESCAPE = re.compile(
    r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"
    r"|%(?:[0-7]H|[c-dC-D]H%HH|[eE]H%HH%HH|[fF]H%HH%HH%HH)".replace("H", "[0-9a-fA-F]")
    + r"|\\(?:[uU][0-9a-fA-F]{4}|[xX][0-9a-fA-F]{2})"
    + f"|[ÂÃÄÅ][{_TRAILING_BYTES}]|â€[{_TRAILING_BYTES}]"
)
# Text that passed through two systems is often escaped twice.
_ESCAPE_DEPTH = 2


@dataclass(frozen=True, slots=True)
class PlainText:
    """Letter case and spacing are kept."""

    text: str
    # Where each character, and the end, came from. None if nothing has moved.
    _origins: Offsets | None

    @classmethod
    def of(cls, source: str) -> "PlainText":
        plain = cls(source, None)
        for _ in range(_ESCAPE_DEPTH):
            plain = plain._unescaped()
        return plain._with_plain_characters()

    def in_source(self, offsets: ArrayLike) -> Offsets:
        places = np.asarray(offsets, dtype=np.intp)
        return places if self._origins is None else self._origins[places]

    def from_source(self, offsets: ArrayLike) -> Offsets:
        places = np.asarray(offsets, dtype=np.intp)
        return places if self._origins is None else np.searchsorted(self._origins, places)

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
        text = self.text.translate(PLAIN_FORMS)
        if text == self.text:
            return self
        width_of = {ord(each): len(PLAIN_FORMS[ord(each)]) for each in set(self.text)}
        if set(width_of.values()) == {1}:
            return PlainText(text, self._origins)
        widths = self.text.translate(width_of).encode("ascii")
        return self._rewritten(text, np.frombuffer(widths, dtype=np.uint8))

    def _rewritten(self, text: str, widths: NDArray[np.uint8]) -> "PlainText":
        """`widths` says how many characters of `text` each present character has become."""
        origins = np.arange(len(self.text) + 1) if self._origins is None else self._origins
        return PlainText(text, np.repeat(origins, np.append(widths, np.uint8(1))))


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
            return chr(int(escape[2:], 16))
        return escape.encode("cp1252").decode()
    except UnicodeError:
        return escape
