"""How much a file may make a reader hold or unpack."""

import io
from typing import IO, Any

MEGABYTE = 1_000_000
# Room for a text at the limit in JSON's escapes, with its output and its labels.
MAX_ROW_LENGTH = 40_000_000
# An empty list takes two characters in a file, and some seventy bytes once it is read.
MAX_ROW_VALUES = 4_000_000
# Twice a full worksheet.
MAX_EMPTY_ROWS = 2**21
_FREE_ROWS = 10_000_000

ROW_TOO_LONG = (
    f"the row is too large: the limit is {MAX_ROW_LENGTH:,} characters and {MAX_ROW_VALUES:,} "
    "values. Split it into several documents, or check that its quotes are closed"
)
TOO_MANY_EMPTY_ROWS = f"more than {MAX_EMPTY_ROWS:,} rows on end are empty. Remove them"
_UNPACKS = (
    "it is too large: {:,.1f} MB unpack to over {}, which is the limit for its size. "
    "If the data is real, save it as plain CSV or JSON Lines"
)


class TooLarge(Exception):
    """Gives the cause and the remedy. Whoever knows the file and the line adds them."""


def check_unpacked(size: int, packed: int, *, free: int = 500 * MEGABYTE, ratio: int = 200) -> None:
    """Real text packs to a tenth or so. Anything may unpack to `free` bytes."""
    if size > (most := max(free, ratio * packed)):
        raise TooLarge(_UNPACKS.format(packed / MEGABYTE, f"{most / MEGABYTE:,.0f} MB"))


def check_rows(rows: int, packed: int) -> None:
    """Rows that differ take a byte or more each. A billion short ones would take hours."""
    if rows > (most := max(_FREE_ROWS, 10 * packed)):
        raise TooLarge(_UNPACKS.format(packed / MEGABYTE, f"{most:,} rows"))


class Metered(io.RawIOBase):
    """An unpacked stream that stops once it has outgrown its `packed` size."""

    def __init__(self, stream: IO[bytes], packed: int) -> None:
        self._stream = stream
        self._packed = packed
        self._rows = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            while self.read(MEGABYTE):
                pass
        self._rows = 0
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        check_unpacked(self._stream.tell(), self._packed)
        # A JSON list may have all its rows on one line.
        self._rows += max(data.count(b"\n"), data.count(b"{"))
        check_rows(self._rows, self._packed)
        buffer[: len(data)] = data
        return len(data)
