"""Streams the values of JSON Lines or a JSON list."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, TextIO

import jiter

from adversaries.support.errors import InputError
from spia_eval.files.base import Row as Row
from spia_eval.files.fields import without_surrogates
from spia_eval.files.limits import MAX_ROW_LENGTH, MAX_ROW_VALUES, ROW_TOO_LONG
from spia_eval.files.source import PathLike, Source, as_source

# Up to this size `json` reads a file whole: unlike ijson, it takes NaN and names a fault's line.
_READ_WHOLE = 1 << 20
# Files that were joined have a byte-order mark at each seam; old Windows tools end on Ctrl-Z.
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*")


class ValueTooLarge(InputError):
    """A JSON value that would not fit in memory."""


def read_rows(path: PathLike | Source) -> Iterator[Row]:
    """Each value of JSON Lines or each item of a JSON list, in any encoding, gzipped or zipped."""
    source = as_source(path)
    head = _head(source)
    first = head.lstrip()
    has_chats = source.suffix == ".jsonl" and re.match(r'\[\s*\{[^{}\n]*"role"', first)
    is_list = first.startswith("[") and not has_chats
    if not is_list and _is_a_value(first.partition("\n")[0]):
        return _lines(source)
    if len(head) == _READ_WHOLE:
        return _streamed(source, "item" if is_list else "")
    values = _values(head, source, 1)
    if not is_list:
        return values
    items = (i for row in values for i in (row.value if type(row.value) is list else [row.value]))
    return (Row(number, item, source.name, "item") for number, item in enumerate(items, 1))


def read_wrapped(source: Source, keys: Collection[str]) -> Iterator[Row]:
    """The items of the list that a large object has under one of `keys`."""
    row = None
    if found := re.search(rf'"({"|".join(keys)})"\s*:\s*\[\s*\{{', _head(source)):
        for row in _streamed(source, f"{found[1]}.item", several=False):
            yield row
    if row is None:
        raise source.error(f"{ROW_TOO_LONG}.", 1)


def read_members(source: Source) -> Iterator[Row]:
    """The `(key, value)` pairs of a file that holds a JSON object, or one on each line."""
    return _streamed(source, None)


def _head(source: Source) -> str:
    with source.open(newline=None) as stream:
        return stream.read(_READ_WHOLE)


def _is_a_value(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return json.loads(line) is not None
    return False


def _lines(source: Source) -> Iterator[Row]:
    with source.open(newline=None) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_LENGTH), ""), 1):
            if len(line) > MAX_ROW_VALUES:
                _check_size(len(line), _values_in(line), source, number)
            try:
                value = jiter.from_json(line.encode(), catch_duplicate_keys=True, cache_mode="keys")
            except ValueError:
                yield from _values(line, source, number)
            else:
                yield Row(number, value, source.name)


def _values(text: str, source: Source, line: int) -> Iterator[Row]:
    """Those that follow one another in a text that starts on `line`."""
    decoder = json.JSONDecoder(object_pairs_hook=_Object.of)
    start = end = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
            value = without_surrogates(value) if "\\u" in text[start:end] else value
        except json.JSONDecodeError as error:
            # A row that was cut short shows its fault only where the next one starts.
            line += text[start : error.pos].rstrip().count("\n")
            cause = error.msg if text[error.pos :].strip() else "it ends before its closing mark"
            raise _broken(source, cause.removesuffix(" at"), line) from None
        except RecursionError:
            raise _broken(source, "nested too deeply", line) from None
        except ValueError as error:
            raise _broken(source, str(error).partition(";")[0], line) from None
        yield Row(line, value, source.name)


def _streamed(source: Source, prefix: str | None, *, several: bool = True) -> Iterator[Row]:
    """The values at one of ijson's prefixes, or with None the members of the outer object."""
    import ijson

    read = ijson.kvitems if prefix is None else ijson.items
    with source.open() as stream:
        feed = _Feed(stream, source)
        values = read(feed, prefix or "", map_type=_Object, use_float=True, multiple_values=several)
        number = 0
        try:
            for number, value in enumerate(values, 1):
                feed.length = feed.values = 0
                yield Row(number, value, source.name, "item")
        except (ijson.JSONError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise _broken(source, f"after {number:,} items: {cause}") from None


class _Object(dict[str, Any]):
    """Both parsers would silently keep only the last value of a repeated key."""

    def __setitem__(self, key: str, value: Any) -> None:
        if self.setdefault(key, value) is not value and (self[key] != value or value in ({}, [])):
            raise ValueError(f"the key {key!r} is given twice")

    @classmethod
    def of(cls, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = cls()
        for key, value in pairs:
            members[key] = value
        return dict(members)


class _Feed:
    """Gives ijson its bytes, and counts how much of them one value has taken."""

    def __init__(self, stream: TextIO, source: Source) -> None:
        self._stream, self._source = stream, source
        self.length = self.values = 0

    def read(self, size: int) -> bytes:
        # ijson scans an unfinished string from its start each time, so the steps grow.
        text = self._stream.read(size and max(size, min(self.length, MAX_ROW_VALUES)))
        self.length += len(text)
        self.values += _values_in(text)
        _check_size(self.length, self.values, self._source)
        return text.encode()


def _values_in(text: str) -> int:
    """No fewer than it holds."""
    return sum(map(text.count, "[{,"))


def _check_size(length: int, values: int, source: Source, line: int = 0) -> None:
    if length >= MAX_ROW_LENGTH or values > MAX_ROW_VALUES:
        raise ValueTooLarge(str(source.error(f"{ROW_TOO_LONG}.", line)))


def _broken(source: Source, cause: str, line: int = 0) -> InputError:
    return source.error(
        f"not valid JSON ({cause[:1].lower()}{cause[1:]}). Mend or remove it.", line
    )
