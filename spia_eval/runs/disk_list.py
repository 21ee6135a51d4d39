"""Where a run's documents wait for the steps that need all of them."""

import marshal
import tempfile
from collections.abc import Iterator
from typing import Any

from adversaries.support.cache import cache_folder

_SIZE_BYTES = 8


class DiskList:
    """Plain values in a nameless file, which goes with the process however that ends.

    All are appended before any is read. Several readers may then be part way through at once.
    """

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(dir=cache_folder("spool"))  # noqa: SIM115
        self._end = 0

    def append(self, value: Any) -> int:
        """Gives its offset."""
        packed, offset = marshal.dumps(value), self._end
        self._end += self._file.write(len(packed).to_bytes(_SIZE_BYTES) + packed)
        return offset

    def at(self, offset: int) -> Any:
        self._file.seek(offset)
        return marshal.loads(self._file.read(int.from_bytes(self._file.read(_SIZE_BYTES))))

    def __iter__(self) -> Iterator[Any]:
        offset = 0
        while offset < self._end:
            value = self.at(offset)
            offset = self._file.tell()
            yield value

    def close(self) -> None:
        self._file.close()
