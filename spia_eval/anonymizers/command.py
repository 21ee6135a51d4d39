"""`cmd:COMMAND`: a program that reads and writes JSON Lines."""

import json
import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from adversaries.models.redaction import Secrets, without_secrets
from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import Anonymizer, Answer, Traits
from spia_eval.anonymizers.replies import longest_reply, output_from_reply, request_for, too_long
from spia_eval.documents import Document
from spia_eval.execution.children import describe_exit, kill_tree, too_slow
from spia_eval.settings import Settings

# A program that fails this many documents, each given alone, and has answered none, is broken.
_HOPELESS_AFTER = 8
# A program that has all its input and stays quiet this long may be waiting for the input's end.
_QUIET_SECONDS = 1.0
_CHUNK_BYTES = 1 << 16


def split_command(command: str, *, windows: bool) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if windows:
        # There a backslash or an apostrophe is part of a path.
        lexer.escape, lexer.quotes = "", '"'
    return list(lexer)


class Command(Anonymizer):
    """Started once. It is started again only to get past a document that it failed on."""

    def __init__(self, command: str, settings: Settings) -> None:
        self._shown = without_secrets(f"cmd:{command}")
        try:
            self._arguments = split_command(command, windows=os.name == "nt")
        except ValueError as error:
            raise InputError(f"{self._shown} cannot be split into words: {error}.") from error
        if not self._arguments or not shutil.which(self._arguments[0]):
            raise InputError(
                f"{self._shown}: no such program, or it is not executable. "
                "It is started without a shell: write cmd:python tool.py, or cmd:./tool."
            )
        self._protocol, self._timeout = settings.protocol, settings.timeout
        self._secrets = Secrets(f"cmd:{command}")
        self._process: _Process | None = None
        self._has_answered = False
        self._lone_failures: list[DocumentError] = []
        signature = {"method": self._shown, "method_command": digest(command)[:8]}
        self.traits = Traits(signature, "inline", "resume", samples=True)

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Answer]:
        arriving = self._answers(list(documents))
        early: dict[str, Answer] = {}
        for document in documents:
            while document.id not in early:
                early.update([next(arriving)])
            yield early.pop(document.id)

    def close(self) -> None:
        if self._process:
            self._process.stop(patience=2)

    def _answers(self, documents: list[Document]) -> Iterator[tuple[str, Answer]]:
        groups = [documents]
        while groups:
            group = groups.pop()
            if not self._has_answered and len(self._lone_failures) >= _HOPELESS_AFTER:
                yield from ((document.id, self._lone_failures[-1]) for document in group)
                continue
            process, waiting = self._running(), {document.id: document for document in group}
            try:
                for id, reply in process.replies(group, self._timeout):
                    self._has_answered = True
                    document = waiting.pop(id)
                    yield id, output_from_reply(reply, document, self._protocol, self._secrets)
            except DocumentError as error:
                process.stop()
                self._process, left = None, list(waiting.values())
                if len(group) == 1:
                    self._lone_failures.append(error)
                    yield group[0].id, error
                    continue
                # Which document it died on is not known, since it may hold answers back. So the
                # first one unanswered is tried alone, and a group with no answer at all is halved.
                middle = 1 if len(left) < len(group) else (len(left) + 1) // 2
                groups += filter(None, (left[middle:], left[1:middle], left[:1]))

    def _running(self) -> "_Process":
        if self._process is None or not self._process.takes_input:
            self.close()
            try:
                self._process = _Process(self._arguments)
            except OSError as error:
                raise InputError(f"{self._shown} does not start: {error.strerror}.") from error
        return self._process


class _Process:
    """One start of the program: it writes the requests, and reads the replies within limits."""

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
        self._longest_line = 0
        # Ids with their replies. An error, or None at the output's end, is the last.
        self._events: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._writer = threading.Thread()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self.takes_input = True

    def replies(self, documents: list[Document], timeout: float) -> Iterator[tuple[str, object]]:
        """One reply a document, in any order. Raises DocumentError if some never come."""
        self._limits = {document.id: longest_reply(document.text) for document in documents}
        waiting, self._longest_line = len(self._limits), max(self._limits.values())
        if self._reader.ident is None:
            self._reader.start()
        self._writer = threading.Thread(target=self._write, args=(documents,), daemon=True)
        self._writer.start()
        for _ in range(waiting):
            event = self._next_event(timeout)
            if event is None:
                self.stop(patience=1)
                raise DocumentError(
                    f"the program {describe_exit(self._child.wait())} and wrote no JSON line "
                    "with this document's id"
                )
            if isinstance(event, DocumentError):
                raise event
            yield event

    def stop(self, patience: float = 0) -> None:
        self._end_input()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(patience)
        kill_tree(self._child)
        self._end_input()

    def _next_event(self, timeout: float) -> Any:
        since = time.monotonic()
        while (quiet := time.monotonic() - since) <= timeout:
            if quiet > min(_QUIET_SECONDS, timeout / 4):
                self._end_input()
            with suppress(queue.Empty):
                return self._events.get(timeout=0.05)
        return too_slow(timeout)

    def _end_input(self) -> None:
        if self._child.stdin and not self._writer.is_alive():
            self.takes_input = False
            with suppress(OSError):
                self._child.stdin.close()

    def _write(self, documents: list[Document]) -> None:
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
