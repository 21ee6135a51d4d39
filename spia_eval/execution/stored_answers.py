"""The stored answers of one stage: an SQLite file, since a run may have millions."""

import errno
import json
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from adversaries.support.cache import Store, cache_folder, cache_root

Result = TypeVar("Result")

log = logging.getLogger(__name__)

_SECONDS_TO_WAIT_FOR_A_LOCK = 15.0
# SQLite's own wait is deaf to Ctrl-C, so it is short and is repeated.
_SECONDS_A_TRY = 0.25
_SECONDS_IN_SILENCE = 2.0
# The most work that kill -9 can cost.
_SECONDS_UNSTORED = 0.2
_TABLE = "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, checksum INTEGER, body BLOB)"
# SQLITE_ERROR is what a table of another shape gives.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class StoredAnswers:
    """JSON texts by the `digest` of a key. Whatever is damaged reads as absent, and is made again.

    With `reuse` off, nothing is read back, but fresh answers are still kept.
    """

    def __init__(self, name: str, *, reuse: bool = True) -> None:
        self._name, self._reuse = name, reuse
        self._path = cache_root() / name / "answers.sqlite"
        self._patience = _SECONDS_TO_WAIT_FOR_A_LOCK
        # Format 1 had a file for each entry, under the same keys.
        self._files = Store(name) if any(self._path.parent.glob("??/")) else None

    def get(self, keys: Sequence[str]) -> list[str | None]:
        if not self._reuse:
            return [None] * len(keys)
        found = self._using(partial(_select_each, keys)) if self._path.exists() else None
        return [each or self._from_file(key) for key, each in zip_longest(keys, found or ())]

    @contextmanager
    def keeping(self) -> Iterator[Callable[[str, str], None]]:
        """Gives a function that stores an answer within a moment, with any that follow it."""
        unstored, done = deque[tuple[str, str]](), threading.Event()

        def write_until_done() -> None:
            last = False
            while not last:
                last = done.wait(_SECONDS_UNSTORED)
                self._put([unstored.popleft() for _ in range(len(unstored))])

        def keep(key: str, answer: str) -> None:
            if writing.done():
                writing.result()
            unstored.append((key, answer))

        with ThreadPoolExecutor(1) as thread:
            writing = thread.submit(write_until_done)
            try:
                yield keep
            except BaseException:
                self._patience = 0
                raise
            finally:
                done.set()
        writing.result()

    def _put(self, entries: Sequence[tuple[str, str]]) -> None:
        bodies = [(bytes.fromhex(key), answer.encode()) for key, answer in entries]
        rows = [(key, zlib.crc32(key + body), body) for key, body in bodies]
        insert = "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)"
        if rows:
            self._using(lambda file: file.executemany(insert, rows))

    def count(self) -> int:
        query = "SELECT count(*) FROM answers"
        rows: int = self._using(lambda file: file.execute(query).fetchone()[0]) or 0
        return rows + sum(1 for _ in self._path.parent.glob("??/[!.]*"))

    def _from_file(self, key: str) -> str | None:
        value = self._files and self._files.named(key)
        return None if value is None else json.dumps(value)

    def _using(self, action: Callable[[sqlite3.Connection], Result]) -> Result | None:
        """None if the file stays locked. The cache only saves time, so the run goes on."""
        started, said = time.monotonic(), False
        while True:
            with suppress(BlockingIOError):
                return self._mending(action)
            waited = time.monotonic() - started
            if waited > self._patience:
                if self._patience:
                    log.warning("%s stays locked, so this run goes on without it.", self._path)
                self._patience = 0
                return None
            if waited > _SECONDS_IN_SILENCE and not said:
                said = True
                log.warning("Waiting for %s, which another program has locked.", self._path)

    def _mending(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        try:
            try:
                return self._transact(action)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF not in _DAMAGED:
                    raise
                self._path.unlink(missing_ok=True)
                return self._transact(action)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise BlockingIOError from error
            # A quota or a limit on a file's size shows only as a failed write.
            full = error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
            code = errno.ENOSPC if full else errno.EIO
            raise OSError(code, os.strerror(code) if full else error, str(self._path)) from error

    def _transact(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        if not self._path.exists():
            cache_folder(self._name)
            # SQLite gives its journal the mode of this file.
            os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
        with closing(sqlite3.connect(self._path, _SECONDS_A_TRY)) as file, file:
            # A killed process still loses nothing. What a power cut damages is made again.
            file.execute("PRAGMA synchronous = OFF")
            file.execute(_TABLE)
            return action(file)


def _select_each(keys: Sequence[str], file: sqlite3.Connection) -> list[str | None]:
    query, found = "SELECT checksum, CAST(body AS BLOB) FROM answers WHERE key = ?", []
    file.execute("BEGIN")  # Or each query would lock the file anew.
    for key in map(bytes.fromhex, keys):
        checksum, body = file.execute(query, [key]).fetchone() or (None, None)
        found.append(body.decode() if body and checksum == zlib.crc32(key + body) else None)
    return found
