"""Finds a row's fields and its id, however their names and numbers were respelt."""

import ast
import json
import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any
from uuid import UUID

from adversaries.support.errors import first_few
from adversaries.text.letters import replace_surrogates
from spia_eval.files.base import T
from spia_eval.files.limits import MAX_ROW_VALUES

# The most telling first: beside any of the others, a plain `id` is usually a row counter.
ID_FIELDS = ("metadata.data_id", "data_id", "sample_id", "doc_id", "id")

_SEPARATORS = re.compile(r"[\s_.\-\u200b\ufeff]+")
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_GROUPED_NUMBER = re.compile(r"\d{1,3}([,.' ])\d{3}(\1\d{3})*")
# What databases, R, pandas and spreadsheets write in a cell that has no value.
_NULL_MARKER = re.compile(
    r"null|none|nan|n/?a|<NA>|\\N|undefined|Err:\d+|#(?:N/A|NAME\?|(?:VALUE|REF|ERROR|NUM|DIV/0)!)",
    re.IGNORECASE,
)
_FORMULA = re.compile(r"=(?:[\w.]+\(|\$?[A-Z]{1,3}\$?\d|'?[\w ]+'?!)")
# A value, a mark or the space between two, in a list as Python or NumPy prints it.
_PRINTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[\w.+-]+|\s+|.""", re.DOTALL)
LONGEST_EXCEL_CELL = 32_767

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60


class Cells(dict[str, str]):
    """A row of a table. Unlike JSON, it cannot tell a number or a null from a text."""


class ShortCells(Cells):
    """A row that ends before its last columns, and so lacks them."""


def quoted(value: object) -> str:
    """A value for a message: short, with its control characters escaped."""
    return _brief.repr(value)


def list_quoted(values: Iterable[object], shown: int = 5) -> str:
    return first_few(map(quoted, values), shown)


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """'Anonymized Text', 'anonymised_text' and 'anonymizedText' are one name."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return _SEPARATORS.sub("", folded).replace("anonymised", "anonymized")


def find_field(row: Mapping[str, Any], *names: str) -> str | None:
    """The row's own spelling of the first of these names that it has."""
    if names[0] in row and f"{names[0]}_" not in row:
        return names[0]
    return _spelling(tuple(row), names)


# The rows of a file mostly have the same keys.
@lru_cache(maxsize=256)
def _spelling(keys: tuple[str, ...], names: tuple[str, ...]) -> str | None:
    for name in names:
        if name in keys and f"{name}_" not in keys:
            return name
        plain = plain_name(name)
        spellings = [key for key in keys if plain_name(key) == plain]
        if len(spellings) > 1:
            raise ValueError(f"{list_quoted(spellings)} could each be `{name}`. Rename all but one")
        if spellings:
            return spellings[0]
    return None


def field(row: Mapping[str, Any], *names: str) -> Any:
    """The value under the first of these names that the row has, or None."""
    key = find_field(row, *names)
    return None if key is None else row[key]


def list_field(row: Mapping[str, Any], *names: str) -> list[Any] | None:
    """A field that holds a list, or None. In a table it is JSON, or a list as pandas writes it."""
    value = field(row, *names)
    if isinstance(value, str) and (isinstance(row, Cells) or value.startswith("[")):
        value = parsed_cell(value) if value.strip() else None
    if value is None or isinstance(value, list | tuple):
        return None if value is None else list(value)
    raise ValueError(f"`{names[0]}` is {quoted(value)}. Give a JSON list")


def object_field(row: Mapping[str, Any], *names: str) -> dict[str, Any] | None:
    """A field that holds an object, or None. In a table it is JSON, or as pandas writes it."""
    value = field(row, *names)
    if isinstance(value, str):
        value = parsed_cell(value) if value.strip() else None
    if value is None or isinstance(value, dict):
        return value
    raise ValueError(f"`{names[0]}` is {quoted(value)}. Give a JSON object")


def read_each(items: Iterable[Any], kind: str, read: Callable[..., T], *more: Any) -> list[T]:
    """A ValueError says which item is at fault, as in "span 3"."""
    values: list[T] = []
    try:
        for item in items:
            values.append(read(item, *more))
    except ValueError as error:
        raise ValueError(f"{kind} {len(values) + 1}: {error}") from None
    return values


def parsed_cell(cell: str) -> object:
    """The cell itself unless it is JSON, or a value as Python prints it."""
    for parse in (_json_value, _printed_value):
        try:
            return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell


def _json_value(cell: str) -> object:
    if len(cell) > MAX_ROW_VALUES and sum(map(cell.count, "[{,")) > MAX_ROW_VALUES:
        raise ValueError("too many values")
    return json.loads(cell)


def without_surrogates(value: Any) -> Any:
    """Half an emoji, as left by cutting a text, becomes U+FFFD: no tokenizer can take it."""
    if isinstance(value, str):
        return replace_surrogates(value)
    if isinstance(value, list):
        return [without_surrogates(item) for item in value]
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(item) for key, item in value.items()}
    return value


def _printed_value(cell: str) -> object:
    """NumPy prints no commas, and Python would read ['Ana' 'Ruiz'] as one word."""
    pieces: list[str] = []
    for found in _PRINTED.finditer(cell):
        piece = found[0]
        # Python's own parser takes hundreds of bytes for each piece.
        if len(pieces) > MAX_ROW_VALUES // 5 or piece in ("'", '"', "..."):
            raise ValueError("too many values, or not all of them")
        if piece.isspace():
            continue
        if pieces and pieces[-1] not in "[{(,:" and piece not in "]}),:":
            pieces.append(",")
        pieces.append(piece)
    return ast.literal_eval("".join(pieces))


def is_null_marker(cell: str, original: str) -> bool:
    """Whether a cell that should hold a form of `original` only says that it is missing."""
    if _FORMULA.match(cell) and not original.lstrip().startswith("="):
        # One that no spreadsheet has worked out yet.
        return True
    return bool(_NULL_MARKER.fullmatch(cell.strip())) and cell.strip() != original.strip()


def is_cut_by_excel(cell: str, original: str) -> bool:
    return len(cell) == LONGEST_EXCEL_CELL < len(original)


def whole_number(value: object, name: str) -> int:
    """7, 7.0 and "7" are all 7."""
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and (digits := re.fullmatch(r"\s*(-?\d{1,18})(\.0*)?\s*", value)):
        return int(digits[1])
    found = "is missing" if value is None else f"is {quoted(value)}"
    raise ValueError(f"`{name}` {found}. Give a whole number")


def as_id(value: object, *, from_table: bool = False) -> str | None:
    """An id as text, or None if it is blank."""
    if isinstance(value, str):
        text = value.strip()
        whole = _WHOLE_NUMBER.fullmatch(text) if from_table and text.endswith("0") else None
        return whole[1] if whole else text or None
    if value is None or value != value:
        return None
    if isinstance(value, bytes):
        # Parquet's unmarked strings, and a database's binary keys.
        return as_id(value.decode() if value.isascii() else value.hex())
    if isinstance(value, Decimal | UUID | date):
        return str(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"the id is {quoted(value)}. Give a text or a number")
    return str(value).removesuffix(".0")


def id_path(row: Mapping[str, Any]) -> tuple[str, ...]:
    """The keys that lead to what `row_id` gives."""
    metadata = field(row, "metadata")
    if isinstance(metadata, dict) and field(metadata, "data_id") is not None:
        return "metadata", "data_id"
    return (key,) if (key := find_field(row, *ID_FIELDS)) else ()


def row_id(row: Mapping[str, Any]) -> str | None:
    """The id under one of the usual names."""
    metadata = field(row, "metadata")
    if isinstance(metadata, dict) and (found := as_id(field(metadata, "data_id"))):
        return found
    return as_id(field(row, *ID_FIELDS), from_table=isinstance(row, Cells))


def loose_id(id: str) -> str:
    """What is left of an id after a spreadsheet or a file system: 007 is 7, and 1,234 is 1234."""
    id = unicodedata.normalize("NFKC", id)
    if _GROUPED_NUMBER.fullmatch(id):
        id = re.sub(r"\D", "", id)
    elif whole := _WHOLE_NUMBER.fullmatch(id):
        id = whole[1]
    return id.lstrip("0") or "0" if id.isdecimal() else id
