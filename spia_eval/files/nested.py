"""Reads a conversation or any nested value as one text, and puts changed strings back in it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jiter

from adversaries.text.spans import overlapping
from spia_eval.documents import MAX_TEXT_LENGTH, Document, Nested, Output
from spia_eval.files.fields import parsed_cell, without_surrogates

_ROLE = "user|assistant|system|developer|tool|function|human|gpt|ai|bot|model|agent|customer"
_TYPE = (
    rf"{_ROLE}|message|thinking|reasoning|refusal|file|document|base64|url|image_url|"
    r"(?:input_|output_)?(?:text|image|audio|file)|tool_(?:use|result|call)|function_call(?:_output)?"
    r"|text/(?:plain|html|csv|calendar)"
)
# A counter, or the random id that a model's API made up.
_CALL_ID = r"(?:call|tool|toolu|t|c)[_-]?\d{1,3}|(?:call|toolu|fc)_(?=.*[A-Z])[A-Za-z0-9]{16,}"
# Values that are structure. Any other value under these keys is content: a role can be a name.
_LABELS = {
    key: re.compile(values)
    for keys, values in (
        (("role", "from", "sender", "speaker", "author"), f"(?i:{_ROLE})"),
        (("type",), _TYPE),
        (("id", "tool_call_id", "tool_use_id", "call_id"), _CALL_ID),
        (("index",), r"\d{1,3}"),
        (("timing",), r"[\d:.,]{9,13} --> [\d:.,]{9,13}"),
    )
    for key in keys
}
# Any other key may be data, as in {"ana@example.org": ...} or {"Ana Ruiz": ...}.
_FIELD_NAME = re.compile(r"(?!.*\d{3})[_$@]*[a-z][a-zA-Z0-9_-]*|Role|Type|Id|Name|Text|Content")
_AS_PYTHON_PRINTS = re.compile(r"[\[{]{1,2}'")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
# A data URL, or a long run of base64, on one line or wrapped.
_EMBEDDED_FILE = re.compile(
    r"\bdata:[\w/+.-]*(?:;[\w=-]+)*;base64,|^[A-Za-z0-9+/]{400}"
    r"|(?m:^[A-Za-z0-9+/]{60,80}\r?\n){6}"
)

# Stands for an attachment in a format that is not read.
UNREAD_FILE = "data:;base64,"
HAS_ATTACHMENT = "with an attachment that was not read"


class Leaf(NamedTuple):
    """A string or a number inside a nested value."""

    text: str
    # The keys that lead to it.
    path: tuple[str, ...]
    # It is itself a key, which is read but not handed to an anonymizer.
    is_key: bool = False


def nested_in(value: object) -> Nested | None:
    """The list or object that a value or a cell holds, in JSON's own types. Raises ValueError."""
    if isinstance(value, str):
        value = parsed_cell(value) if _AS_PYTHON_PRINTS.match(value) else _json_in(value)
    if not isinstance(value, dict | list):
        return None
    try:
        nested: Nested = jiter.from_json(
            json.dumps(without_surrogates(value), default=_string).encode()
        )
    except (ValueError, TypeError, RecursionError):
        raise ValueError("the value is nested too deeply, or is not JSON. Flatten it") from None
    return nested


def _string(value: object) -> str:
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeError:
        return UNREAD_FILE


def leaves_of(value: Any) -> list[Leaf]:
    """All of its content in order, that of JSON inside a string included."""
    found: list[Leaf] = []

    def keep(leaf: Leaf) -> str:
        found.append(leaf)
        return leaf.text

    _rewritten(value, (), keep)
    return found


def text_of(value: Any) -> str:
    return "\n".join(leaf.text for leaf in leaves_of(value))


def placed_leaves(value: Any) -> Iterator[tuple[int, Leaf]]:
    """Each leaf after its offset in `text_of(value)`."""
    start = 0
    for leaf in leaves_of(value):
        yield start, leaf
        start += len(leaf.text) + 1


def with_texts(value: Nested, texts: Iterable[str]) -> Nested:
    """A copy in the same shape, with these in place of its leaves."""
    remaining = iter(texts)
    changed: Nested = _rewritten(value, (), lambda _: next(remaining))
    return changed


def with_replacements(value: Nested, replacements: Sequence[tuple[int, int, str]]) -> Nested:
    """Replaces spans of `text_of(value)`, given in order and apart, in each leaf they touch."""
    texts = []
    for offset, (text, _, _) in placed_leaves(value):
        changed, position = "", 0
        for start, end, replacement in overlapping(replacements, (offset, offset + len(text))):
            changed += text[position : max(start - offset, 0)] + replacement
            position = end - offset
        texts.append(changed + text[position:])
    return with_texts(value, texts)


def keyed_spans(document: Document, output: Output | None = None) -> list[tuple[int, int, str]]:
    """The dotted key that each stretch of the original, or of its output, stands under."""
    read = output or document
    if read.nested is None:
        return [(0, len(read.text), document.column)] if document.column else []
    return [
        (start, start + len(leaf.text), ".".join(filter(None, (document.column, *leaf.path))))
        for start, leaf in placed_leaves(read.nested)
        if not leaf.is_key
    ]


def keys_in(value: Any) -> frozenset[str]:
    """Those of its objects, at any depth."""
    if isinstance(value, str):
        value = _json_in(value)
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return frozenset(value if isinstance(value, dict) else ()).union(*map(keys_in, items))


def has_embedded_file(value: Any) -> bool:
    """Such as an image in base64, which no evaluator can read."""
    return any(_EMBEDDED_FILE.search(leaf.text) for leaf in leaves_of(value))


def _json_in(text: str) -> Nested | None:
    """The object or list that a string holds, such as a tool call's arguments."""
    if len(text) > MAX_TEXT_LENGTH or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        # With a repeated key it stays a string, and so is still read whole.
        value: Nested = jiter.from_json(text.encode(), catch_duplicate_keys=True)
    except ValueError:
        return None
    return value


def _rewritten(value: Any, path: tuple[str, ...], change: Callable[[Leaf], str]) -> Any:
    if isinstance(value, dict):
        return _rewritten_object(value, path, change)
    if isinstance(value, list | tuple):
        return [_rewritten(item, path, change) for item in value]
    if value is None or isinstance(value, bool) or value != value:
        return value
    text = str(value)
    label = _LABELS.get(path[-1].lower()) if path else None
    if not text.strip() or (label and label.fullmatch(text.strip())):
        return value
    if (inner := _json_in(text)) is not None:
        changed = _rewritten(inner, path, change)
        return value if changed == inner else json.dumps(changed, ensure_ascii=False)
    new = change(Leaf(text, path))
    if new == text:
        return value
    return json.loads(new) if isinstance(value, int | float) and _NUMBER.fullmatch(new) else new


def _rewritten_object(
    value: dict[str, Any], path: tuple[str, ...], change: Callable[[Leaf], str]
) -> dict[str, Any]:
    is_tool = value.get("role") in ("tool", "function") or not value.keys().isdisjoint(
        ("arguments", "args", "parameters", "input", "input_schema")
    )
    changed: dict[str, Any] = {}
    for key, item in value.items():
        name = key if _FIELD_NAME.fullmatch(key) else change(Leaf(key, path, is_key=True))
        # Two keys that are masked alike must stay two.
        while name in changed:
            name += "_"
        # A tool's name is not a person's.
        step = "tool" if is_tool and key == "name" else key
        changed[name] = _rewritten(item, (*path, step), change)
    return changed
