"""`cmd:COMMAND`: a program that reads and writes JSON Lines."""

import json
import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import suppress
from typing import Any

from adversaries.models.redaction import Secrets, without_secrets
from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import Anonymizer, Traits
from spia_eval.anonymizers.replies import output_from_reply, request_for
from spia_eval.documents import Document, Output
from spia_eval.execution.children import describe_exit, kill_tree, too_slow
from spia_eval.settings import Settings

Answers = tuple[str, Output | DocumentError]

# A program that has all its input and stays quiet this long may be waiting for the input's end.
_QUIET_SECONDS = 1.0
# A program that fails this many documents, each given alone, and has answered none, is broken.
_HOPELESS_AFTER = 8


class _Process:
    """One start of the program."""

    def __init__(self, arguments: list[str]) -> None:
        self._child = subprocess.Popen(
            arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", **os.environ},
            start_new_session=True,
        )
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._writer = threading.Thread()
        self.takes_input = True
        threading.Thread(target=self._read, daemon=True).start()

    def replies(self, documents: Sequence[Document], timeout: float) -> Iterator[dict[str, Any]]:
        """One reply a document, in any order. Raises DocumentError if some never come."""
        waiting = {document.id for document in documents}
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
                line = self._lines.get(timeout=0.05)
            except queue.Empty:
                continue
            if not line:
                self.stop(patience=1)
                raise DocumentError(
                    f"the program {describe_exit(self._child.wait())} and wrote no JSON line "
                    "with this document's id"
                )
            if reply := _reply_to(waiting, line):
                waiting.remove(reply["id"])
                yield reply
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
        with self._child.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")


def _reply_to(ids: Collection[str], line: bytes) -> dict[str, Any] | None:
    """None for any other line, such as a library's greeting."""
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if isinstance(reply, dict) and "id" in reply and str(reply["id"]) in ids:
        return {**reply, "id": str(reply["id"])}
    return None


class Command(Anonymizer):
    """Started once. It is started again only to get past a document that it failed on."""

    def __init__(self, command: str, settings: Settings) -> None:
        self._shown = without_secrets(f"cmd:{command}")
        try:
            self._arguments = shlex.split(command, posix=os.name != "nt")
        except ValueError as error:
            raise InputError(f"{self._shown} cannot be split into words: {error}.") from error
        if not self._arguments or not shutil.which(self._arguments[0]):
            raise InputError(
                f"{self._shown}: no such program, or it is not executable. "
                "It is started without a shell: write cmd:python tool.py, or cmd:./tool."
            )
        self._protocol = settings.protocol
        self._timeout = settings.timeout
        self._secrets = Secrets(f"cmd:{command}")
        self._process: _Process | None = None
        self._has_answered = False
        self._lone_failures: list[DocumentError] = []
        signature = {"method": self._shown, "method_command": digest(command)[:8]}
        self.traits = Traits(signature, "inline", "resume")

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output | DocumentError]:
        arriving = self._answers(list(documents))
        early: dict[str, Output | DocumentError] = {}
        for document in documents:
            while document.id not in early:
                early.update([next(arriving)])
            yield early.pop(document.id)

    def close(self) -> None:
        if self._process:
            self._process.stop(patience=2)

    def _answers(self, documents: list[Document]) -> Iterator[Answers]:
        # Which document a program died on is not known, since it may hold answers back. So the
        # first one unanswered is tried alone, and a group that got no answer at all is halved.
        groups = [documents]
        while groups:
            group = groups.pop()
            if not self._has_answered and len(self._lone_failures) >= _HOPELESS_AFTER:
                yield from ((document.id, self._lone_failures[-1]) for document in group)
                continue
            left, error = yield from self._attempt(group)
            if error and len(group) == 1:
                self._lone_failures.append(error)
                yield group[0].id, error
            elif error:
                middle = 1 if len(left) < len(group) else (len(left) + 1) // 2
                groups += filter(None, (left[middle:], left[1:middle], left[:1]))

    def _attempt(
        self, group: list[Document]
    ) -> Generator[Answers, None, tuple[list[Document], DocumentError | None]]:
        if self._process is None or not self._process.takes_input:
            self.close()
            try:
                self._process = _Process(self._arguments)
            except OSError as error:
                raise InputError(f"{self._shown} does not start: {error.strerror}.") from error
        left = {document.id: document for document in group}
        try:
            for reply in self._process.replies(group, self._timeout):
                self._has_answered = True
                document = left.pop(reply["id"])
                yield document.id, output_from_reply(reply, document, self._protocol, self._secrets)
        except DocumentError as error:
            self._process.stop()
            self._process = None
            return list(left.values()), error
        return [], None
