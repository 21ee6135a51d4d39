"""`py:module:function`, and a function handed to the Python API."""

import importlib
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.anonymizers.base import Anonymizer, Traits
from spia_eval.anonymizers.replies import output_from_reply
from spia_eval.documents import Document, Output, ProtocolName

TextFunction = Callable[..., Any]


class NamedFunction(Anonymizer):
    """Runs in worker processes, so that a crash or a hang costs one document."""

    def __init__(self, target: str, protocol: ProtocolName) -> None:
        self._module, _, self._name = target.rpartition(":")
        if not self._module or not self._name:
            raise InputError(f"py:{target} needs both parts: py:module:function.")
        self._protocol: ProtocolName = protocol
        self.traits = Traits({"method": f"py:{target}"}, "isolated", "resume")

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output | DocumentError]:
        return _apply(_load(self._module, self._name), documents, self._protocol)


class GivenFunction(Anonymizer):
    """Runs in the caller's process, with whatever state it closes over."""

    def __init__(self, function: TextFunction, name: str, protocol: ProtocolName) -> None:
        self._function = function
        self._protocol: ProtocolName = protocol
        self.traits = Traits({"method": f"py:{name}"}, "inline", "never")

    def anonymize(self, documents: Sequence[Document]) -> Iterator[Output | DocumentError]:
        return _apply(self._function, documents, self._protocol)


@cache
def _load(module_name: str, name: str) -> TextFunction:
    folder = Path.cwd()
    if module_name.endswith(".py"):
        file = Path(module_name).expanduser().resolve()
        folder, module_name = file.parent, file.stem
    sys.path.insert(0, str(folder))
    try:
        function = operator.attrgetter(name)(importlib.import_module(module_name))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"py:{module_name}:{name} does not load: {describe(error)}. "
            "The module is looked for in the current folder and on Python's path."
        ) from error
    if not callable(function):
        raise InputError(f"{name} in {module_name} is not a function from text to text.")
    return function  # type: ignore[no-any-return]


def _takes_policy(function: TextFunction) -> bool:
    try:
        return "policy" in signature(function).parameters
    except (TypeError, ValueError):
        return False


def _apply(
    function: TextFunction, documents: Sequence[Document], protocol: ProtocolName
) -> Iterator[Output | DocumentError]:
    takes_policy = _takes_policy(function)
    for document in documents:
        try:
            answer = function(
                document.text, **({"policy": document.policy} if takes_policy else {})
            )
            yield output_from_reply(_as_reply(answer), document, protocol)
        except Exception as error:
            yield DocumentError(describe(error))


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
