"""A text under the scan, in which each character belongs to one identifier at most."""

import re
from collections.abc import Iterator

from adversaries.text.letters import LOOK_ALIKES, translated

_PUNCTUATION = str.maketrans("‐‒–—―−\r’", "------ '")
_MISREAD_DIGITS = str.maketrans("OoIl", "0011")
_SCANNED_NUMBER = re.compile(r"(?<![\w./-])[\dOoIl]{1,4}(?:[./-][\dOoIl]{1,4}){2,4}(?![\w/-])")
_FREE = re.compile(b"\0+")


class Claims:
    def __init__(self, plain: str) -> None:
        # These three have the same offsets. Only a table's reader needs the tabs.
        self.with_tabs = translated(plain, _PUNCTUATION)
        self.text = self.with_tabs.replace("\t", " ")
        # With look-alikes from other scripts read as Latin letters, and those of OCR as digits.
        self.latin = _SCANNED_NUMBER.sub(_with_digits, translated(self.text, LOOK_ALIKES))
        self.taken = bytearray(len(plain))
        self.found: list[tuple[int, int, str]] = []

    def is_free(self, start: int, end: int) -> bool:
        return self.taken.find(1, start, end) < 0

    def claim(self, start: int, end: int, kind: str | None) -> bool:
        """With no kind, the stretch is only kept from later rules."""
        if not self.is_free(start, end):
            return False
        self.taken[start:end] = b"\1" * (end - start)
        if kind:
            self.found.append((start, end, kind))
        return True

    def free_parts(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        for match in _FREE.finditer(bytes(self.taken[start:end])):
            yield start + match.start(), start + match.end()


def _with_digits(number: re.Match[str]) -> str:
    is_number = 2 * sum(map(str.isdigit, number[0])) >= sum(map(str.isalnum, number[0]))
    return number[0].translate(_MISREAD_DIGITS) if is_number else number[0]
