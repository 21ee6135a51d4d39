"""Reads a user's YAML file of attributes."""

import re
import reprlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from adversaries.attributes import BUILT_IN, Attribute, ValueExample
from adversaries.attributes.closed import Wordings, spelt, values_named
from adversaries.attributes.comparers import CHOICE, COMPARERS
from adversaries.support.errors import InputError, unknown_name

_FLAGS = ("direct", "several", "sensitive")
_KEYS = ("name", "description", "values", "compare", "examples", *_FLAGS)
_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}
_OTHER_NAMES = {"text": "words", "closed": CHOICE, "phone": "code", "organization": "organisation"}
_NO_VALUE = ("", "~", "null", "none", "nothing", "negative")
_SHAPE = "Give a list of attributes, each with `name` and `description`."


class RepeatedKey(yaml.MarkedYAMLError):
    """Its `note` is the key."""


class TextLoader(yaml.BaseLoader):
    """Every scalar stays text, so that the values `no` and `007` are not read as False and 7."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        for key, times in Counter(str(key.value) for key, _ in node.value).items():
            if times > 1:
                raise RepeatedKey(None, None, "a key stands twice", node.start_mark, key)
        return super().construct_mapping(node, deep)


def tag_of(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().upper())


def read_attributes(path: Path) -> Iterator[Attribute]:
    for number, entry in enumerate(_entries(path), 1):
        try:
            yield _attribute(entry)
        except InputError as error:
            name = entry.get("name") if isinstance(entry, dict) else None
            which = name if name and isinstance(name, str) else number
            raise InputError(f"{path}, attribute {which}: {error}") from None


def _entries(path: Path) -> list[Any]:
    try:
        content = yaml.load(path.read_bytes(), TextLoader)
    except OSError as error:
        raise InputError(f"Cannot read the attribute file {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line} is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} cannot be read as YAML. Save it as UTF-8 text.") from None
    if isinstance(content, dict):
        content = content["attributes"] if list(content) == ["attributes"] else [content]
    if not content or not isinstance(content, list):
        raise InputError(f"{path} holds no attributes. {_SHAPE}")
    return content


def _attribute(entry: object) -> Attribute:
    if not isinstance(entry, dict):
        raise InputError(f"it is {reprlib.repr(entry)}. {_SHAPE}")
    for key in entry.keys() - _KEYS:
        raise unknown_name("key", key, _KEYS)
    name = tag_of(_text(entry.get("name"), "`name`"))
    if not re.fullmatch(r"[^\W\d_]\w*", name):
        raise InputError("`name` must start with a letter, and hold only letters, digits and _.")
    description = _text(entry.get("description"), "`description`")
    wordings = _wordings(entry.get("values") or [])
    values = tuple(dict.fromkeys(value for _, value in wordings))
    usual = BUILT_IN.get(name, Attribute(name, ""))
    compare = _comparer(entry.get("compare") or (CHOICE if values else usual.compare))
    if compare == CHOICE and not values:
        raise InputError("`compare: choice` needs `values`.")
    if values:
        lead = "One of" if compare == CHOICE else "For example"
        description = f"{description.rstrip('.')}. {lead}: {', '.join(values)}."
    return Attribute(
        name,
        description,
        compare,
        values,
        direct=_flag(entry, "direct", usual.direct),
        several=_flag(entry, "several", usual.several and not values),
        sensitive=_flag(entry, "sensitive", False),
        aliases=usual.aliases,
        wordings=wordings,
        examples=tuple(_examples(entry.get("examples") or [], wordings, compare == CHOICE)),
    )


def _text(written: object, what: str) -> str:
    if not written or (isinstance(written, str) and not written.strip()):
        raise InputError(f"{what} is missing or empty.")
    if not isinstance(written, str):
        raise InputError(f"{what} is {reprlib.repr(written)}. Give a text, in quotes if need be.")
    return " ".join(written.split())


def _texts(written: object, what: str) -> list[str]:
    return [_text(item, what) for item in (written if isinstance(written, list) else [written])]


def _flag(entry: dict[str, Any], key: str, default: bool) -> bool:
    flag = _YES_OR_NO.get(_text(entry.get(key, str(default)), f"`{key}`").lower())
    if flag is None:
        raise InputError(f"`{key}` is {entry[key]!r}. Give true or false.")
    return flag


def _comparer(written: object) -> str:
    name = _text(written, "`compare`").lower()
    name = _OTHER_NAMES.get(name, name)
    if name in (CHOICE, *COMPARERS):
        return name
    if tag_of(name) in BUILT_IN:
        return BUILT_IN[tag_of(name)].compare
    raise unknown_name("`compare`", name, (CHOICE, *COMPARERS))


def _wordings(values: object) -> Wordings:
    if isinstance(values, str):
        raise InputError(f"`values` is {reprlib.repr(values)}. Give a list, such as [cat, dog].")
    meant: dict[str, tuple[str, str]] = {}
    for item in values if isinstance(values, list) else [values]:
        pairs = item.items() if isinstance(item, dict) else [(item, None)]
        for written, others in pairs:
            value = _text(written, "one of `values`")
            for wording in [value, *_texts(others or [], f"a wording of {value!r}")]:
                if (first := meant.setdefault(spelt(wording), (wording, value))[1]) != value:
                    raise InputError(f"{wording!r} stands for both {first!r} and {value!r}.")
    return tuple(meant.values())


def _examples(written: object, wordings: Wordings, closed: bool) -> Iterator[ValueExample]:
    listed = {spelt(wording): value for wording, value in wordings}
    values = set(listed.values())
    for item in written if isinstance(written, list) else [written]:
        for text, value in _labelled(item, listed):
            if value is None:
                named = values if len(values) < 2 else values_named(wordings, text)
                if values and len(named) != 1:
                    raise InputError(
                        f"the example {reprlib.repr(text)} has no value. Under `examples`, give "
                        "each value with its list of sentences."
                    )
                yield ValueExample(text, next(iter(named), "yes"))
            elif spelt(value) in listed or value.lower() in _NO_VALUE:
                yield ValueExample(text, listed.get(spelt(value), ""))
            elif closed:
                raise unknown_name("value in `examples`", value, sorted(values))
            else:
                yield ValueExample(text, value)


def _labelled(item: object, listed: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """(sentence, value) from a sentence, a pair, {text, value}, or values with their sentences."""
    if isinstance(item, list) and len(item) == 2:
        item = {"text": item[0], "value": item[1]}
    if not isinstance(item, dict):
        yield _text(item, "an example"), None
    elif "text" in item and "text" not in listed:
        for key in item.keys() - {"text", "value", "label"}:
            raise unknown_name("key of an example", key, ("text", "value"))
        value = item.get("value", item.get("label"))
        value = _text(value, "an example's `value`") if value else value
        yield from ((text, value) for text in _texts(item["text"], "an example's `text`"))
    else:
        for key, under in item.items():
            if isinstance(under, str) and spelt(under) in listed and spelt(key) not in listed:
                yield key, under
            else:
                yield from ((text, key) for text in _texts(under, f"an example of {key!r}"))
