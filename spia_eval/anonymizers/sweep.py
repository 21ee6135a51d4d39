"""`--sweep NAME=V1,V2`: a Python method once for each value of one keyword argument."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.anonymizers.function import Function
from spia_eval.anonymizers.registry import Method
from spia_eval.settings import Settings
from spia_eval.user_code import shown

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def swept(methods: Sequence[Method], settings: Settings) -> list[Method]:
    if not settings.sweep:
        return list(methods)
    name, values = _parse(settings.sweep)
    if not any(isinstance(method.anonymizer, Function) for method in methods):
        raise InputError("--sweep sets an argument of a py: method, and this run has none.")
    found = []
    for method in methods:
        if not isinstance(method.anonymizer, Function):
            found.append(method)
            continue
        for value in values:
            code = replace(method.anonymizer.code, keywords={name: value})
            label = f"{method.label} {name}={shown(name, value)}"
            found.append(Method(label, Function(code, settings.protocol), sweep=method.label))
    return found


def _parse(sweep: str | Sequence[str] | Mapping[str, Iterable[Any]]) -> tuple[str, list[Any]]:
    given = [sweep] if isinstance(sweep, str) else list(sweep)
    if len(given) > 1:
        raise InputError("--sweep takes one argument's values. Make a run for each argument.")
    name, _, listed = (part.strip() for part in given[0].partition("="))
    if isinstance(sweep, Mapping):
        values = list(sweep[given[0]])
    else:
        values = [_value(text.strip()) for text in listed.split(",") if text.strip()]
    if not name.isidentifier() or not values:
        raise InputError(f"--sweep {given[0]} cannot be read. Write NAME=V1,V2, as in k=1,2,5.")
    if len({shown(name, value) for value in values}) < len(values):
        raise InputError(f"--sweep gives {name} the same value twice.")
    return name, values


def _value(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return _WORDS.get(text.lower(), text)
