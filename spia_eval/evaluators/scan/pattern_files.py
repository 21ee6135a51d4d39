"""Reads the files that `--patterns` names, and refuses a bad pattern before any work starts."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import regex
import yaml

from adversaries.attributes.user_file import RepeatedKey, TextLoader
from adversaries.identifiers.kinds import KINDS
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns, compiled, matches
from adversaries.identifiers.words import WORD, is_ordinary_word
from adversaries.lexicon.names import name_use
from adversaries.support.errors import InputError, unknown_name
from adversaries.text.letters import fold
from spia_eval.files.base import Table
from spia_eval.files.fields import find_field
from spia_eval.files.source import Source, read_text
from spia_eval.files.tables import open_table

log = logging.getLogger(__name__)

_SHAPE = r"patterns: {member_id: 'HX-\d{6}'} or values: {name: {file: people.csv, column: name}}"
_KEYS = ("patterns", "values", "ignore")
_TABLES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".parquet", ".gz"}
_NAME_PARTS = ("first|given|fore", "middle", "last|family|sur")
_COLUMN_KINDS = {
    "username": r"user_?name|login|handle",
    "name": rf"(?:(?:{'|'.join(_NAME_PARTS)}|full|customer|patient|member)_?)?names?",
    "email": r"e_?mail(?:_address)?",
    "phone": r"(?:tele)?phone(?:_number)?|mobile",
    "street_address": r"address|street",
    "postcode": r"zip(?:_?code)?|post(?:al)?_?code",
    "place": r"city|town|county",
    "date": r"dob|date_of_birth|birth_?date",
}
_LOOKS_LIKE_A_PATTERN = re.compile(r"\\[dwsb]|\[.+\]|\{\d|[+*]\)|\.[*+]|^\^")
_SURELY_A_PATTERN = re.compile(r"(?:\\[dw]|\])(?:\{\d+(?:,\d*)?\}|\+)")
_GROUP_REPEAT = re.compile(r"\)\{(\d{1,12})")
_REPEAT = re.compile(r"(?<!\))\{(\d{1,12})")
# Repeats are written out when a pattern is compiled, so nested ones can fill the memory.
_MOST_REPEATS = 100_000
_PROBE_LENGTH = 60
_SHORTEST_NUMBER = 5


def read_patterns(
    given: str | Path | Sequence[str | Path] | None, encoding: str | None = None
) -> Patterns:
    """`encoding` is for a file that is not Unicode."""
    paths = [given] if isinstance(given, str | os.PathLike) else list(given or ())
    if not paths:
        return NO_PATTERNS
    reader = _Reader(encoding)
    for path in map(Path, paths):
        reader.read(path)
    return Patterns.of(reader.formats, reader.values, reader.ignored)


class _Reader:
    def __init__(self, encoding: str | None) -> None:
        self._open = partial(Source, legacy=encoding)
        self.formats: list[tuple[str, str]] = []
        self.values: dict[str, set[str]] = defaultdict(set)
        self.ignored: list[str] = []
        self._entries = 0

    def read(self, path: Path) -> None:
        before, suffix = self._entries, path.suffix.lower()
        is_yaml = suffix in (".yaml", ".yml")
        content = (
            _parsed(path, read_text(self._open(path))) if is_yaml or suffix == ".json" else None
        )
        if is_yaml or isinstance(content, dict):
            self._read_definitions(path, content)
        elif suffix in _TABLES or path.is_dir():
            self._read_table(path, None, [])
        else:
            self._read_lines(path)
        if self._entries == before:
            raise InputError(f"{path} holds no pattern and no value to look for.")

    def _read_definitions(self, path: Path, content: Any) -> None:
        if not isinstance(content, dict):
            raise InputError(f"{path} must look like {_SHAPE}.")
        for key in sorted(content.keys() - set(_KEYS)):
            raise InputError(f"{path}: {unknown_name('key', key, _KEYS)} Write {_SHAPE}.")
        # Patterns need no kinds.
        if isinstance(content.get("patterns"), list):
            content["patterns"] = {"own_format": content["patterns"]}
        if not all(isinstance(content.get(key, {}), dict) for key in ("patterns", "values")):
            raise InputError(f"{path} must look like {_SHAPE}.")
        if ignored := content.get("ignore"):
            self.ignored += _texts(path, "ignore", ignored)
            self._entries += 1
        for kind, listed in content.get("patterns", {}).items():
            for expression in _texts(path, kind, listed):
                self._add_format(path, _kind(kind), expression)
        for kind, listed in content.get("values", {}).items():
            if isinstance(listed, dict):
                self._read_source(path, _kind(kind), listed)
            else:
                for value in _texts(path, kind, listed):
                    self._add_value(_kind(kind), value)

    def _read_source(self, path: Path, kind: str, source: dict[str, Any]) -> None:
        if not isinstance(source.get("file"), str) or source.keys() - {"file", "column", "columns"}:
            raise InputError(f"{path}: the values of {kind} are a list, or a file and its column.")
        file, before = path.parent / Path(source["file"]).expanduser(), self._entries
        columns = source.get("columns") or source.get("column")
        if not (columns or file.suffix.lower() in _TABLES or file.is_dir()):
            for line in read_text(self._open(file)).splitlines():
                self._add_value(kind, line)
        else:
            self._read_table(file, kind, _texts(path, kind, columns) if columns else [])
        if self._entries == before:
            raise InputError(f"{file} holds no value for {kind}.")

    def _read_lines(self, path: Path) -> None:
        for line in map(str.strip, read_text(self._open(path)).splitlines()):
            if line.startswith("# "):
                continue
            if _LOOKS_LIKE_A_PATTERN.search(line):
                self._add_format(path, "own_format", line)
            else:
                self._add_value(_kind_of_value(line), line)

    def _read_table(self, path: Path, kind: str | None, columns: list[str]) -> None:
        table = open_table(self._open(path), ("name", "member_id"), columns)
        kinds: dict[str, str] = {}
        name_parts: list[str] = []
        for row in table:
            if not kinds or not (columns or row.value.keys() <= kinds.keys()):
                named = [_column(table, row.value, each) for each in columns] or list(row.value)
                # A list with no header has lost its first row to one.
                lost = not columns and any(_is_value(each, alone=len(named) == 1) for each in named)
                for column in (each for each in named if each not in kinds):
                    kinds[column] = kind or (_kind_of_value if lost else _kind)(column)
                    if lost and _is_distinctive(column):
                        self._add_value(kinds[column], column)
                name_parts = _name_parts(kinds)
            self._add_value("name", " ".join(_cell(row.value.get(each)) for each in name_parts))
            for column, its_kind in kinds.items():
                value = "" if column in name_parts else _cell(row.value.get(column))
                if kind or its_kind in KINDS or _is_distinctive(value):
                    self._add_value(its_kind, value)
        for note in table.notes:
            log.warning("%s: %s", table.name, note)

    def _add_value(self, kind: str, value: str) -> None:
        if _SURELY_A_PATTERN.search(value):
            raise InputError(
                f"A value to look for, {value}, is written like a pattern. Give patterns in a YAML "
                "file under patterns:, or one a line in a .txt file."
            )
        if any(map(str.isalnum, value)):
            self.values[kind].add(value.strip())
            self._entries += 1

    def _add_format(self, path: Path, kind: str, expression: str) -> None:
        where = f"{path}: the pattern for {kind}, {expression},"
        if re.search(r"[\0-\x08]", expression):
            raise InputError(f"{where} has a control character. Put it in single quotes.")
        repeats = prod(max(1, int(each)) for each in _GROUP_REPEAT.findall(expression))
        if repeats * max([1, *map(int, _REPEAT.findall(expression))]) > _MOST_REPEATS:
            raise InputError(f"{where} repeats over {_MOST_REPEATS:,} times. Lower its counts.")
        try:
            pattern = compiled(expression)
        except (regex.error, RecursionError, OverflowError) as error:
            raise InputError(f"{where} is not a valid regular expression ({error}).") from None
        if pattern.fullmatch(""):
            raise InputError(f"{where} matches the empty text. Use + in place of *.")
        own = sorted(set(filter(str.isalnum, expression)))
        for run in ("a", "A", "1", " ", "a ", "1-", *own):
            matches(kind, pattern, run * _PROBE_LENGTH + "\N{SNOWMAN}")
        self.formats.append((kind, expression))
        self._entries += 1


def _parsed(path: Path, text: str) -> Any:
    try:
        return yaml.load(text.replace("\t", " ") if path.suffix == ".json" else text, TextLoader)
    except RepeatedKey as error:
        raise InputError(f"{path} has {error.note} twice. Give it once, with a list.") from None
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else str(error)
        raise InputError(
            f"{path} cannot be read ({cause}). Put each pattern in single quotes."
        ) from None


def _texts(path: Path, kind: str, listed: object) -> list[str]:
    entries = listed if isinstance(listed, list) else [listed]
    texts = [entry for entry in entries if isinstance(entry, str) and entry]
    if len(texts) < len(entries):
        raise InputError(f"{path}: {kind} must have a text or a list of texts, as in {_SHAPE}.")
    return texts


def _kind(name: object) -> str:
    plain = "_".join(re.findall(r"[^\W_]+", str(name).lower())) or "known_value"
    return next((k for k, names in _COLUMN_KINDS.items() if re.fullmatch(names, plain)), plain)


def _kind_of_value(value: str) -> str:
    is_name = value.istitle() and not re.search(r"[\d@]", value)
    return "name" if is_name else "known_value"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else ""
    return "" if value is None or isinstance(value, bool) else str(value)


def _column(table: Table, row: Mapping[str, Any], name: str) -> str:
    if (found := find_field(row, name)) is None:
        raise table.error(str(unknown_name("column", name, list(row))))
    return found


def _name_parts(kinds: Mapping[str, str]) -> list[str]:
    """The columns that make one name together, in the order in which it is spoken."""
    names = [column for column, kind in kinds.items() if kind == "name"]
    parts = [
        [each for each in names if re.match(part, each.lower().strip())] for part in _NAME_PARTS
    ]
    return [each for columns in parts for each in columns] if parts[0] and parts[-1] else []


def _is_value(header: str, *, alone: bool) -> bool:
    if _kind(header) in KINDS or "_" in header:
        return False
    named = any(name_use(word).countries and not is_ordinary_word(word) for word in header.split())
    return named or bool(re.search(r"\d{3}|@", header)) or (alone and _is_distinctive(header))


def _is_distinctive(value: str) -> bool:
    """Not a status such as "Active", nor a row's number."""
    words = WORD.findall(fold(value))
    if sum(map(str.isdigit, value)):
        return sum(map(len, words)) >= _SHORTEST_NUMBER
    is_name = len(words) > 1 and all(name_use(word).countries for word in words)
    return is_name or any(len(word) > 2 and not is_ordinary_word(word) for word in words)
