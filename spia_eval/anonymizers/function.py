"""`py:module:function` or a function handed to the Python API, and a `--sweep` of its argument."""

import ast
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from adversaries.models.redaction import Secrets
from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.anonymizers.base import Anonymizer, Answer, Reuse, Traits
from spia_eval.anonymizers.registry import Method
from spia_eval.anonymizers.replies import output_from_reply
from spia_eval.documents import Document, ProtocolName
from spia_eval.settings import Settings
from spia_eval.user_code import UserCode, accepts, shown

_WORDS = {"true": True, "false": False, "none": None, "null": None}


class Function(Anonymizer):
    def __init__(self, code: UserCode, protocol: ProtocolName, seed: int | None = None) -> None:
        self.code, self._seed = code, seed
        self._protocol: ProtocolName = protocol
        # A module is not imported here, so whether its function takes the seed is not known.
        signature = code.signature("method") | ({"method_seed": str(seed)} if seed else {})
        reuse: Reuse = "resume" if code.execution == "isolated" else "never"
        self.traits = Traits(signature, code.execution, reuse, samples=True)

    def with_seed(self, seed: int) -> "Function":
        return Function(self.code, self._protocol, seed)

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Answer]:
        function = self.code.function("text to text")
        # A seed that the user has fixed, by `partial` or `--sweep`, stands.
        if self._seed is not None and accepts(function, "seed") and "seed" not in function.keywords:
            function = partial(function, seed=self._seed)
        takes_policy = accepts(function, "policy")
        for document in documents:
            more = {"policy": document.policy} if takes_policy else {}
            try:
                reply = _as_reply(function(document.text, **more))
                yield output_from_reply(reply, document, self._protocol)
            except Exception as error:
                yield DocumentError(Secrets().quote(describe(error), document.text))


def _as_reply(answer: object) -> object:
    if isinstance(answer, str):
        return {"anonymized_text": answer}
    if isinstance(answer, Mapping):
        return answer
    if isinstance(answer, tuple | list) and len(answer) == 2 and isinstance(answer[0], str):
        text, spans = answer
        if spans is None:
            return {"anonymized_text": text}
        if isinstance(spans, Iterable) and not isinstance(spans, str):
            return {"anonymized_text": text, "entities": [_as_entity(span) for span in spans]}
    raise DocumentError(f"it returned {type(answer).__name__}, not text or (text, spans)")


def _as_entity(span: Any) -> object:
    if isinstance(span, Mapping):
        return span
    start, end = (span.start, span.end) if hasattr(span, "end") else span[:2]
    return {"start_offset": operator.index(start), "end_offset": operator.index(end)}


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
