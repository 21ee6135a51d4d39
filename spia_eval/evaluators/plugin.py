"""A user's evaluator: a class that meets the protocol, or a function that scores one output."""

import inspect
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from adversaries.support.errors import DocumentError, InputError, describe
from spia_eval.documents import Document
from spia_eval.evaluators.base import (
    Case,
    Caveat,
    Counts,
    Evaluation,
    Evaluator,
    Metric,
    Stray,
    ratio,
)
from spia_eval.user_code import UserCode

_NAME = re.compile(r"[A-Za-z_]\w*")
_DECLARED = ("about", "question", "modes", "labels", "reads", "combines")
# Each process builds the user's class once.
_built: dict[str, Any] = {}


class UserEvaluator(Evaluator):
    """Holds what the user's code gives to the protocol, so that a fault is never a score."""

    def __init__(self, code: UserCode, name: str | None = None) -> None:
        self._code, self._name = code, name
        self._inner: Any = _build(code, name)
        self.execution = code.execution
        self.name, self.metrics = self._inner.name, list(self._inner.metrics)
        for declared in _DECLARED:
            setattr(self, declared, getattr(self._inner, declared, getattr(Evaluator, declared)))
        if not self.metrics or not all(isinstance(each, Metric) for each in self.metrics):
            raise InputError(f"The `metrics` of py:{code.name} must be a list of spia_eval.Metric.")
        for each in (self.name, *(metric.name for metric in self.metrics)):
            if not isinstance(each, str) or not _NAME.fullmatch(each):
                raise InputError(
                    f"{each!r}, in py:{code.name}, cannot name an evaluator or a metric. "
                    "Use letters, digits and underscores; a lambda has no name."
                )

    def __getstate__(self) -> dict[str, Any]:
        """The user's object and metrics may not pickle, so a worker builds its own."""
        return self.__dict__ | {"_inner": None, "metrics": []}

    def signature(self) -> Mapping[str, str]:
        own = self._call("signature") or {}
        signed = self._code.signature(self.name)
        declared = getattr(self._inner, "version", Evaluator.version)
        if declared != Evaluator.version or "version" in vars(type(self._inner)):
            del signed[f"{self.name}_module"]
            signed[f"{self.name}_version"] = str(declared)
        return signed | {f"{self.name}_{key}": str(value) for key, value in own.items()}

    def load(self) -> None:
        if self._inner is None:
            key = repr((self._code, self._name))
            if key not in _built:
                _built[key] = _build(self._code, self._name)
            self._inner = _built[key]

    def evaluate(self, case: Case) -> Evaluation:
        return _checked(self._inner.evaluate(case))

    def combine(self, evaluations: Callable[[], Iterator[Evaluation]]) -> Iterator[Evaluation]:
        with self._blaming("combine"):
            yield from map(_checked, self._inner.combine(evaluations))

    def forfeit(self, document: Document) -> Counts:
        with self._blaming("forfeit"):
            return _checked(Evaluation(self._inner.forfeit(document))).counts

    def count_strays(self, counts: Counts, strays: Sequence[Stray]) -> Counts | None:
        counted: Counts | None = self._call("count_strays", counts, strays)
        return counted

    def unjudged(self, metric: str, totals: Mapping[str, float]) -> Mapping[str, float]:
        return dict(self._call("unjudged", metric, totals) or {})

    def caveats(self, totals: Mapping[str, float]) -> list[Caveat]:
        return list(self._call("caveats", totals) or ())

    def _call(self, method: str, *arguments: object) -> Any:
        with self._blaming(method):
            return getattr(self._inner, method, lambda *_: None)(*arguments)

    @contextmanager
    def _blaming(self, method: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = describe(error)
            raise InputError(f"`{method}` of py:{self._code.name} failed: {cause}.") from error


class _Mean:
    """The mean of a function from (original, output) to a figure from 0 to 1."""

    def __init__(self, function: Callable[[str, str], object], name: str) -> None:
        self._function, self.name = function, name
        described = inspect.getdoc(getattr(function, "func", function)) or ""
        meaning = described.partition("\n")[0] or f"The mean of {name} over the documents."
        self.metrics = [Metric(name, name, meaning, ratio("sum", "texts"), "texts", watched=True)]

    def evaluate(self, case: Case) -> Evaluation:
        value = self._function(case.document.text, case.output.text)
        if not isinstance(value, Real | np.bool_) or not 0 <= float(value) <= 1:
            shown = value if isinstance(value, Real) else type(value).__name__
            raise DocumentError(f"it returned {shown}, not a number from 0 to 1")
        return Evaluation({"texts": 1, "sum": float(value)})

    def forfeit(self, document: Document) -> Counts:
        return {"texts": 1, "sum": 0}


def _build(code: UserCode, name: str | None) -> Any:
    found = code.load()
    if not inspect.isclass(found) and not hasattr(found, "evaluate"):
        function = code.function("(original, output) to a number")
        try:
            inspect.signature(function).bind("original", "output")
        except TypeError as error:
            raise InputError(f"py:{code.name} must take (original, output): {error}.") from error
        return _Mean(function, name or code.name.replace(":", ".").rpartition(".")[2])
    try:
        built = found() if inspect.isclass(found) else found
    except Exception as error:
        raise InputError(f"py:{code.name} cannot be built: {describe(error)}.") from error
    lacking = [each for each in ("name", "metrics") if not hasattr(built, each)]
    for method in ("evaluate", "forfeit"):
        if getattr(type(built), method, None) in (None, getattr(Evaluator, method)):
            lacking.append(method)
    if lacking:
        raise InputError(f"py:{code.name} is no evaluator: it lacks {', '.join(lacking)}.")
    return built


def _checked(evaluation: object) -> Evaluation:
    if not isinstance(evaluation, Evaluation) or not isinstance(evaluation.counts, Mapping):
        raise DocumentError("it gave no spia_eval.Evaluation with a mapping of counts")
    for name, count in evaluation.counts.items():
        if not isinstance(count, Real | np.bool_) or not 0 <= float(count) < math.inf:
            raise DocumentError(f"its count {name} is not a number of 0 or more")
    try:
        findings = json.loads(json.dumps(dict(evaluation.findings), allow_nan=False))
    except (TypeError, ValueError) as error:
        raise DocumentError(f"its findings are not JSON: {error}") from error
    counts = {str(name): float(count) for name, count in evaluation.counts.items()}
    return replace(evaluation, counts=counts, findings=findings)
