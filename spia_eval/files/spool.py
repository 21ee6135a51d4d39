"""Keeps what was slow to read, or can be read only once, without holding it in memory."""

import pickle
import threading
import weakref
from array import array
from collections.abc import Iterator
from itertools import count
from tempfile import SpooledTemporaryFile
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.files.base import Row

_HELD_IN_MEMORY = 32 << 20


class Spool:
    """A list that only grows. When large it moves to a private, nameless temporary file."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115  (lives as this does)
        weakref.finalize(self, self._file.close)
        self._ends = array("q", [0])
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._ends) - 1

    def append(self, row: Row) -> None:
        data = pickle.dumps((row.line, row.value, row.file, row.unit), pickle.HIGHEST_PROTOCOL)
        try:
            with self._lock:
                if self._file.tell() != self._ends[-1]:
                    self._file.seek(self._ends[-1])
                self._ends.append(self._ends[-1] + self._file.write(data))
        except OSError as error:
            raise InputError(
                f"{row.file} cannot be kept in a temporary file ({error.strerror}). "
                "Make room, or set TMPDIR to another folder."
            ) from None

    def __getitem__(self, index: int) -> Row:
        with self._lock:
            self._file.seek(self._ends[index])
            data = self._file.read(self._ends[index + 1] - self._ends[index])
        fields: tuple[int, Any, str, str] = pickle.loads(data)
        return Row(*fields)


class Replay:
    """Rows that can be gone through again. The original is read only as far as is asked."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self._rows = rows
        self._spool = Spool()
        self._fault: Exception | None = None

    def __iter__(self) -> Iterator[Row]:
        for index in count():
            if index < len(self._spool):
                yield self._spool[index]
            elif (row := self._next()) is None:
                return
            else:
                yield row

    def _next(self) -> Row | None:
        # A generator that has raised looks finished, and a part would pass for the whole.
        if self._fault:
            raise self._fault
        try:
            row = next(self._rows, None)
            if row is not None:
                self._spool.append(row)
        except Exception as error:
            self._fault = error
            raise
        return row
