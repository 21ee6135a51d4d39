"""The keyword arguments that `run`, `audit` and `estimate` share. Each mirrors a flag."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, TypedDict

from adversaries.support.errors import unknown_name
from spia_eval.anonymizers.registry import Method, method_from
from spia_eval.api.run_result import Run, saved_run
from spia_eval.datasets import default_datasets, open_dataset
from spia_eval.documents import Dataset, ProtocolName
from spia_eval.execution.workers import default_jobs
from spia_eval.runs.summary import Checks
from spia_eval.settings import Settings, require_at_least
from spia_eval.stats.gates import parse_gate
from spia_eval.stats.tally import scored_results

Datasets = str | Path | Sequence[str | Path] | None
MethodSpec = str | Callable[..., Any]
Methods = MethodSpec | Sequence[MethodSpec] | Mapping[str, MethodSpec]


class Options(TypedDict, total=False):
    adversary: str
    judge: str | None
    protocol: ProtocolName
    evaluators: str | Sequence[str] | None
    limit: int | None
    seed: int
    out: str | Path | None
    jobs: int | None
    cache: bool
    progress: bool
    timeout: float
    method_version: str | None
    adversarial_subjects: Literal["target", "all"]
    api_base: str | None
    anonymizer_api_base: str | None
    adversary_api_base: str | None
    judge_api_base: str | None
    concurrency: int
    max_cost: float | None
    baseline: str | None
    fail_under: str | Sequence[str] | Mapping[str, float] | None
    fail_on_drop: Run | str | Path | None
    max_failures: int


def settings_from(options: Options, *, dry_run: bool = False) -> Settings:
    for name in options:
        if name not in Options.__annotations__:
            raise TypeError(str(unknown_name("argument", name, Options.__annotations__)))
    require_at_least("limit", options.get("limit"), 1)
    names = {field.name for field in fields(Settings)}
    given: dict[str, Any] = {k: v for k, v in options.items() if k in names and v is not None}
    return Settings(**{"jobs": default_jobs(), **given}, dry_run=dry_run)


def open_datasets(
    datasets: Datasets, *, protocol: ProtocolName, limit: int | None
) -> list[Dataset]:
    names = [datasets] if isinstance(datasets, str | Path) else dict.fromkeys(datasets or ())
    opened = [open_dataset(name, protocol=protocol, limit=limit) for name in names]
    return opened or default_datasets(protocol=protocol, limit=limit)


def methods_from(methods: Methods, settings: Settings) -> list[Method]:
    if isinstance(methods, Mapping):
        return [
            Method(label, _method(spec, settings).anonymizer) for label, spec in methods.items()
        ]
    specs = [methods] if isinstance(methods, str) or callable(methods) else methods
    return [_method(spec, settings) for spec in dict.fromkeys(specs)]


def _method(spec: MethodSpec, settings: Settings) -> Method:
    if isinstance(spec, str):
        return method_from(spec, settings)
    from spia_eval.anonymizers.function import GivenFunction

    name = getattr(spec, "__name__", type(spec).__name__)
    return Method(name, GivenFunction(spec, name, settings.protocol))


def evaluators_from(options: Options) -> list[str] | None:
    given = options.get("evaluators") or ()
    names = given.split(",") if isinstance(given, str) else given
    return [name.strip().lower() for name in names if name.strip()] or None


def checks_from(options: Options) -> Checks:
    gates = options.get("fail_under") or ()
    if isinstance(gates, Mapping):
        gates = [f"{metric}={value}" for metric, value in gates.items()]
    earlier = options.get("fail_on_drop")
    require_at_least("max_failures", options.get("max_failures"), 0)
    return Checks(
        options.get("baseline"),
        [parse_gate(gate) for gate in ([gates] if isinstance(gates, str) else gates)],
        options.get("max_failures", 0),
        None if earlier is None else scored_results(saved_run(earlier)),
    )
