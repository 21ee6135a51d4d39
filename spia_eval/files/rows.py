"""Streams the rows of JSON Lines, of a JSON list, or of an object that wraps them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

import jiter

from adversaries.support.errors import InputError
from spia_eval.files.base import Row
from spia_eval.files.fields import quoted, without_surrogates
from spia_eval.files.limits import MAX_ROW_LENGTH, MAX_ROW_VALUES, ROW_TOO_LONG
from spia_eval.files.source import PathLike, Source

# Up to this size `json` reads a file whole: unlike ijson, it takes NaN and names a fault's line.
_READ_WHOLE = 1 << 20
# Files that were joined have a byte-order mark at each seam; old Windows tools end on Ctrl-Z.
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*")
# A table's title or a plain text can start with a bracket too: "[Draft] tickets".
_JSON_START = re.compile(r"""[\s\ufeff]*(?:\{\s*(?:["'}]|$)|\[\s*(?:[\[{\]]|$))""")
_JSON_LINE = re.compile(r'^\s*\{\s*"[^"]', re.MULTILINE)
_WRAPPERS = ("data", "rows", "records", "documents", "items", "results", "outputs", "tasks")


class _ValueTooLarge(InputError):
    """A JSON value that would not fit in memory."""


def is_json(source: Source) -> bool:
    head = source.start()
    if not head.strip():
        raise source.error("the file is empty. Check that it was written in full")
    if _JSON_START.match(head):
        return True
    # JSON Lines with a broken first line: the JSON reader will say so.
    return source.suffix not in (".csv", ".tsv", ".txt") and bool(_JSON_LINE.search(head))


def read_objects(source: Source) -> Iterator[Row]:
    """The rows of a table, each as a dict."""
    for row in _unwrapped(source):
        yield row if isinstance(row.value, dict) else row.converted(_object)


def fields_of_list(value: object) -> dict[str, Any] | None:
    """The row that a bare conversation stands for, or spaCy's `(text, {"entities": ...})`."""
    match value:
        case [str(text), dict(fields)]:
            return {**fields, "text": text}
        case [dict(), *_]:
            return {"text": value}
    return None


def _object(value: object) -> dict[str, Any]:
    if (fields := fields_of_list(value)) is None:
        raise ValueError(f"expected a JSON object, not {quoted(value)}. Give one for each row")
    return fields


def _unwrapped(source: Source) -> Iterator[Row]:
    """Takes the rows out of a lone object that holds them all."""
    rows = read_rows(source)
    try:
        first = list(islice(rows, 1))
    except _ValueTooLarge:
        if not source.start().lstrip().startswith("{"):
            raise
        return _streamed_from_wrapper(source)
    first += islice(rows, 1)
    if len(first) == 1 and isinstance(first[0].value, dict) and (items := _items(first[0].value)):
        return (Row(number, item, source.name, "item") for number, item in enumerate(items, 1))
    if first and all(isinstance(row.value, str) for row in first):
        return (row.converted(_text_fields) for row in chain(first, rows))
    return chain(first, rows)


def _text_fields(text: object) -> dict[str, Any]:
    if text is not None and not isinstance(text, str):
        raise ValueError(f"expected a text, as in the first row, not {quoted(text)}")
    return {"text": text}


def _items(whole: dict[str, Any]) -> list[Any] | None:
    match whole:
        # pandas, with `orient="split"`.
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [
                dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row
                for row in rows
            ]
        # The NER Annotator for spaCy.
        case {"classes": list(), "annotations": list(pairs)}:
            return [pair for pair in pairs if pair]
    columns = list(whole.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        # pandas, by default: {"text": {"0": ..., "1": ...}}.
        index = list(columns[0]) if columns else []
        if index and all(key.isdecimal() for key in index):
            return [{name: column[key] for name, column in whole.items()} for key in index]
        # With `orient="index"`.
        if index and all(key.isdecimal() for key in whole):
            return columns
    for key in () if "text" in whole else _WRAPPERS:
        items = whole.get(key)
        if items and isinstance(items, list) and isinstance(items[0], dict):
            return items
    return None


def _streamed_from_wrapper(source: Source) -> Iterator[Row]:
    row = None
    if found := re.search(rf'"({"|".join(_WRAPPERS)})"\s*:\s*\[\s*\{{', source.start(_READ_WHOLE)):
        for row in stream_values(source, f"{found[1]}.item", several=False):
            yield row
    if row is None:
        raise source.error(ROW_TOO_LONG, 1)


def read_rows(path: PathLike | Source) -> Iterator[Row]:
    """Each value of JSON Lines or each item of a JSON list, in any encoding, gzipped or zipped."""
    source = path if isinstance(path, Source) else Source(path)
    head = source.start(_READ_WHOLE)
    first = head.lstrip()
    has_chats = source.suffix == ".jsonl" and re.match(r'\[\s*\{[^{}\n]*"role"', first)
    is_list = first.startswith("[") and not has_chats
    if not is_list and _is_a_value(first.partition("\n")[0]):
        return _lines(source)
    if len(head) == _READ_WHOLE:
        return stream_values(source, "item" if is_list else "")
    values = _values(head, source, 1)
    if not is_list:
        return values
    items = (i for row in values for i in (row.value if type(row.value) is list else [row.value]))
    return (Row(number, item, source.name, "item") for number, item in enumerate(items, 1))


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


def stream_values(source: Source, prefix: str | None, *, several: bool = True) -> Iterator[Row]:
    """The values at one of ijson's prefixes, or with None each outer `(key, value)` pair."""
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
        raise _ValueTooLarge(source.error(ROW_TOO_LONG, line))


def _broken(source: Source, cause: str, line: int = 0) -> InputError:
    return source.error(f"not valid JSON ({cause[:1].lower()}{cause[1:]}). Mend or remove it", line)
