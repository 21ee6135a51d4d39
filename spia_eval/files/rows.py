"""Streams the values of JSON Lines or a JSON list, each with the line that it starts on."""

import json
import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from typing import Any, TextIO

from adversaries.support.errors import InputError
from spia_eval.files.base import Row as Row
from spia_eval.files.fields import unique_keys, without_surrogates
from spia_eval.files.limits import MAX_ROW_LENGTH, MAX_ROW_VALUES, ROW_TOO_LONG
from spia_eval.files.source import PathLike, Source, as_source

_CHUNK = 1 << 16
_LONGEST_QUICK_LINE = 1 << 20
# Files that were joined have a byte-order mark at each seam; old Windows tools end on Ctrl-Z.
_BLANK = re.compile(r"[\s\ufeff\x1a]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class ValueTooLarge(InputError):
    """A JSON value that would not fit in memory."""


def read_rows(path: PathLike | Source, *, quick: bool = False) -> Iterator[Row]:
    """Each value of JSON Lines or each item of a JSON list, in any encoding, gzipped or zipped.

    `quick` reads clean UTF-8 lines several times faster, but misses a key that a row repeats.
    """
    return (_quick_rows if quick else _scanned_rows)(as_source(path))


def _quick_rows(source: Source) -> Iterator[Row]:
    from pydantic_core import from_json

    count = 0
    with source.open_bytes() as stream:
        for number, line in enumerate(iter(partial(stream.readline, _LONGEST_QUICK_LINE), b""), 1):
            if len(line) == _LONGEST_QUICK_LINE:
                break
            if line.isspace():
                continue
            try:
                value = from_json(line)
            except ValueError:
                break
            if not isinstance(value, dict):
                break
            count += 1
            yield Row(number, value, source.name)
        else:
            return
    # The scanner takes over where the file stops being plain, and words any error.
    yield from islice(_scanned_rows(source), count, None)


def _scanned_rows(source: Source) -> Iterator[Row]:
    with source.open(newline=None) as stream:
        scanner = _Scanner(stream, source)
        is_list = scanner.peek() == "["
        while scanner.peek():
            if is_list and scanner.take("["):
                while scanner.has_more("]"):
                    yield scanner.value()
                    scanner.end_item("]")
            else:
                yield scanner.value()
                yield from scanner.plain_lines()
            scanner.take(",")


def read_wrapped(source: Source, keys: Collection[str]) -> Iterator[Row]:
    """The items of the first list that the file's object has under one of `keys`."""
    with source.open(newline=None) as stream:
        scanner = _Scanner(stream, source)
        scanner.expect("{")
        found = False
        while scanner.has_more("}"):
            key = scanner.value().value
            scanner.expect(":")
            if not found and key in keys and scanner.take("["):
                while scanner.has_more("]"):
                    found = True
                    yield scanner.value()
                    scanner.end_item("]")
            else:
                scanner.value()
            scanner.end_item("}")
        if not found or scanner.peek():
            raise source.error(f"{ROW_TOO_LONG}.", 1)


def read_members(path: PathLike | Source) -> Iterator[Row]:
    """The `(key, value)` pairs of a file that holds a JSON object, or one on each line."""
    source = as_source(path)
    with source.open(newline=None) as stream:
        scanner = _Scanner(stream, source)
        while scanner.peek():
            scanner.expect("{")
            while scanner.has_more("}"):
                key = scanner.value()
                scanner.expect(":")
                yield Row(key.line, (key.value, scanner.value().value), key.file)
                scanner.end_item("}")


class _Scanner:
    """Walks JSON text through a window that grows only as far as one value needs."""

    _decoder = json.JSONDecoder(object_pairs_hook=unique_keys)

    def __init__(self, stream: TextIO, source: Source) -> None:
        self._stream = stream
        self._source = source
        self._window = ""
        self._position = 0
        self._line = 1

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while True:
            blank = _BLANK.match(self._window, self._position)
            self._advance(blank.end() if blank else self._position)
            if self._position < len(self._window) or not self._read_on():
                return self._window[self._position : self._position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._position += found
        return found

    def expect(self, character: str) -> None:
        if not self.take(character):
            raise self._broken(f"expecting {character!r}")

    def has_more(self, closer: str) -> bool:
        if not self.peek():
            raise self._broken(f"the file ends before its closing {closer!r}")
        return not self.take(closer)

    def end_item(self, closer: str) -> None:
        if self.peek() not in (closer, ""):
            self.expect(",")

    def value(self) -> Row:
        self.peek()
        try:
            value, end = self._decode()
            if _ESCAPED_SURROGATE.search(self._window, self._position, end):
                value = without_surrogates(value)
        except json.JSONDecodeError as error:
            raise self._syntax_error(error) from None
        except RecursionError:
            raise self._broken("nested too deeply") from None
        except ValueError as error:
            raise self._broken(str(error).partition(";")[0]) from None
        row = Row(self._line, value, self._source.name)
        self._advance(end)
        return row

    def plain_lines(self) -> Iterator[Row]:
        """A shortcut through JSON Lines, for as long as the window has an object a line."""
        window, position, name = self._window, self._position, self._source.name
        decode = self._decoder.raw_decode
        while window.startswith("\n{", position):
            line_end = window.find("\n", position + 1)
            try:
                value, position = decode(window, position + 1) if line_end > 0 else (None, 0)
            except (ValueError, RecursionError):
                return
            if position != line_end:
                return
            if _ESCAPED_SURROGATE.search(window, self._position, position):
                value = without_surrogates(value)
            self._position = position
            self._line += 1
            yield Row(self._line, value, name)

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._window, self._position)
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault before a line end is not the window's doing.
                if self._window.find("\n", error.pos) >= 0 or not self._read_on():
                    raise
            else:
                # A number at the window's edge may go on beyond it.
                if end + 2 < len(self._window) or not self._read_on():
                    return value, end

    def _read_on(self) -> bool:
        held = len(self._window) - self._position
        if held >= MAX_ROW_LENGTH or (held > MAX_ROW_VALUES and self._marks() > MAX_ROW_VALUES):
            raise ValueTooLarge(str(self._source.error(f"{ROW_TOO_LONG}.", self._line)))
        # Growing by steps keeps the values that are parsed before a refusal near the limit.
        more = self._stream.read(max(_CHUNK, min(held, MAX_ROW_VALUES)))
        if more:
            self._window = self._window[self._position :] + more
            self._position = 0
        return bool(more)

    def _marks(self) -> int:
        """No fewer than the values that the window holds."""
        return sum(self._window.count(mark, self._position) for mark in "[{,")

    def _advance(self, position: int) -> None:
        self._line += self._window.count("\n", self._position, position)
        self._position = position

    def _syntax_error(self, error: json.JSONDecodeError) -> InputError:
        read = self._window[self._position : error.pos]
        if error.msg.startswith("Invalid control") and self._window[error.pos] != "\n":
            cause = "a tab or control character inside a string must be escaped"
        elif error.msg.startswith(("Invalid control", "Unterminated")):
            cause = "the line ends inside a string"
        else:
            cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        # A row that was cut short shows its fault only where the next one starts.
        return self._broken(cause, self._line + read.rstrip().count("\n"))

    def _broken(self, cause: str, line: int = 0) -> InputError:
        return self._source.error(
            f"not valid JSON ({cause}). Mend or remove the line.", line or self._line
        )
