"""One start of a `cmd:` program: writes its requests, and reads its replies within limits."""

import json
import os
import queue
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.replies import longest_reply, request_for, too_long
from spia_eval.documents import Document
from spia_eval.execution.children import describe_exit, kill_tree, too_slow

# A document's id, and its reply or why that was not kept.
Reply = tuple[str, dict[str, Any] | DocumentError]

# A program that has all its input and stays quiet this long may be waiting for the input's end.
_QUIET_SECONDS = 1.0
_CHUNK_BYTES = 1 << 16


class Process:
    def __init__(self, arguments: list[str]) -> None:
        self._child = subprocess.Popen(
            arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", **os.environ},
            start_new_session=True,
        )
        # The longest reply for each id that is waited for.
        self._limits: dict[str, int] = {}
        self._longest_line = longest_reply("")
        # An error, or None at the output's end, is the last.
        self._events: queue.SimpleQueue[Reply | DocumentError | None] = queue.SimpleQueue()
        self._writer = threading.Thread()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self.takes_input = True

    def replies(self, documents: Sequence[Document], timeout: float) -> Iterator[Reply]:
        """One reply a document, in any order. Raises DocumentError if some never come."""
        limits = {document.id: longest_reply(document.text) for document in documents}
        waiting = len(limits)
        self._longest_line = max(limits.values(), default=self._longest_line)
        self._limits = limits
        if self._reader.ident is None:
            self._reader.start()
        self._writer = threading.Thread(target=self._write, args=(documents,), daemon=True)
        self._writer.start()
        last_reply = time.monotonic()
        while waiting:
            quiet = time.monotonic() - last_reply
            if quiet > timeout:
                raise too_slow(timeout)
            if quiet > min(_QUIET_SECONDS, timeout / 4):
                self._end_input()
            try:
                event = self._events.get(timeout=0.05)
            except queue.Empty:
                continue
            if event is None:
                self.stop(patience=1)
                raise DocumentError(
                    f"the program {describe_exit(self._child.wait())} and wrote no JSON line "
                    "with this document's id"
                )
            if isinstance(event, DocumentError):
                raise event
            waiting -= 1
            yield event
            last_reply = time.monotonic()

    def stop(self, patience: float = 0) -> None:
        self._end_input()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(patience)
        kill_tree(self._child)
        self._end_input()

    def _end_input(self) -> None:
        if self._child.stdin and not self._writer.is_alive():
            self.takes_input = False
            with suppress(OSError):
                self._child.stdin.close()

    def _write(self, documents: Sequence[Document]) -> None:
        assert self._child.stdin
        with suppress(OSError):
            for document in documents:
                # In ASCII, so that it reads the same under any locale.
                self._child.stdin.write(json.dumps(request_for(document)).encode() + b"\n")
                self._child.stdin.flush()

    def _read(self) -> None:
        assert self._child.stdout
        line = bytearray()
        with self._child.stdout as output:
            while chunk := output.readline(_CHUNK_BYTES):
                line += chunk
                if len(line) > self._longest_line:
                    self._events.put(too_long(self._longest_line))
                    return
                if line.endswith(b"\n"):
                    self._take(line)
                    line.clear()
        self._take(line)
        self._events.put(None)

    def _take(self, line: bytearray) -> None:
        """Keeps a reply that is waited for, and no other line, such as a library's greeting."""
        with suppress(ValueError, RecursionError, TypeError, KeyError):
            reply = json.loads(line)
            id = str(reply["id"])
            limit = self._limits.pop(id)
            self._events.put((id, reply if len(line) <= limit else too_long(limit)))
