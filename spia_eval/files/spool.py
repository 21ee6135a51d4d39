"""Keeps what was slow to read, or can be read only once, without holding it in memory."""

import pickle
import threading
import weakref
from array import array
from collections.abc import Callable, Iterator
from itertools import count
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.files.base import Row, Wanted


class Spool:
    """A list that only grows. Past `held` bytes it moves to a private, nameless file."""

    def __init__(self, folder: str | None = None, held: int = 32 << 20) -> None:
        self._file = SpooledTemporaryFile(held, dir=folder)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self._folder = folder
        self._ends = array("q", [0])
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._ends) - 1

    def append(self, value: Any) -> int:
        """Gives its index."""
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        try:
            with self._lock:
                if self._file.tell() != self._ends[-1]:
                    self._file.seek(self._ends[-1])
                self._ends.append(self._ends[-1] + self._file.write(data))
        except OSError as error:
            raise InputError(
                f"The data cannot be kept in a temporary file ({error.strerror}). "
                f"Make room in {self._folder or gettempdir()}."
            ) from None
        return len(self) - 1

    def __getitem__(self, index: int) -> Any:
        with self._lock:
            self._file.seek(self._ends[index])
            data = self._file.read(self._ends[index + 1] - self._ends[index])
        return pickle.loads(data)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


def replayed(rows: Iterator[Row]) -> Callable[[Wanted], Iterator[Row]]:
    """Gives the same rows each time. The original is read once, and only as far as is asked."""
    spool, fault = Spool(), None

    def read(_: Wanted) -> Iterator[Row]:
        nonlocal fault
        for index in count():
            if index < len(spool):
                yield Row(*spool[index])
                continue
            # A generator that has raised looks finished, and a part would pass for the whole.
            if fault:
                raise fault
            try:
                if (row := next(rows, None)) is None:
                    return
                spool.append(row.packed())
            except Exception as error:
                fault = error
                raise
            yield row

    return read
