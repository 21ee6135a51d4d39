"""`cmd:COMMAND`: a program that reads and writes JSON Lines."""

import os
import shlex
import shutil
from collections.abc import Generator, Iterator, Sequence

from adversaries.models.redaction import Secrets, without_secrets
from adversaries.support.cache import digest
from adversaries.support.errors import DocumentError, InputError
from spia_eval.anonymizers.base import Anonymizer, Traits
from spia_eval.anonymizers.command_process import Process
from spia_eval.anonymizers.replies import output_from_reply
from spia_eval.documents import Document, Output
from spia_eval.settings import Settings

Answers = tuple[str, Output | DocumentError]

# A program that fails this many documents, each given alone, and has answered none, is broken.
_HOPELESS_AFTER = 8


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
        self._protocol = settings.protocol
        self._timeout = settings.timeout
        self._secrets = Secrets(f"cmd:{command}")
        self._process: Process | None = None
        self._has_answered = False
        self._lone_failures: list[DocumentError] = []
        signature = {"method": self._shown, "method_command": digest(command)[:8]}
        self.traits = Traits(signature, "inline", "resume", samples=True)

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
                self._process = Process(self._arguments)
            except OSError as error:
                raise InputError(f"{self._shown} does not start: {error.strerror}.") from error
        left = {document.id: document for document in group}
        try:
            for id, reply in self._process.replies(group, self._timeout):
                self._has_answered = True
                document = left.pop(id)
                if isinstance(reply, DocumentError):
                    yield id, reply
                else:
                    yield id, output_from_reply(reply, document, self._protocol, self._secrets)
        except DocumentError as error:
            self._process.stop()
            self._process = None
            return list(left.values()), error
        return [], None
