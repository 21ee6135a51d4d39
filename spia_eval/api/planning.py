"""From what a caller names to a plan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from adversaries.support.errors import InputError
from spia_eval.anonymizers.function import Function
from spia_eval.anonymizers.registry import Method, method_from
from spia_eval.anonymizers.supplied import SuppliedOutputs
from spia_eval.anonymizers.sweep import swept
from spia_eval.api.run_result import saved_run
from spia_eval.datasets import Data, open_datasets, open_texts
from spia_eval.datasets import Datasets as Datasets
from spia_eval.documents import Dataset
from spia_eval.runs.plan import Plan, make_plan
from spia_eval.settings import Settings
from spia_eval.store.folder import SavedRun
from spia_eval.user_code import UserCode

MethodSpec = str | Callable[..., Any]
Methods = MethodSpec | Sequence[MethodSpec] | Mapping[str, MethodSpec]


def plan_run(methods: Methods, datasets: Datasets, settings: Settings) -> Plan:
    earlier, chosen = _earlier(settings), swept(_methods(methods, settings), settings)
    return make_plan(chosen_datasets(datasets, settings), chosen, settings, *earlier)


def plan_audit(path: Data, methods: Methods, settings: Settings) -> Plan:
    earlier, chosen = _earlier(settings), swept(_methods(methods, settings), settings)
    if settings.anonymized_column:
        chosen.insert(0, Method(settings.anonymized_column, SuppliedOutputs()))
    if not chosen:
        raise InputError(
            "Name an anonymizer with --method, such as --method presidio, "
            "or the column of text that is already anonymized with --anonymized-column."
        )
    texts = open_texts(
        path,
        text_column=settings.text_column,
        id_column=settings.id_column,
        anonymized_column=settings.anonymized_column,
        person_column=settings.person_column,
        encoding=settings.encoding,
        limit=settings.limit,
        sample=settings.sample,
        seed=settings.seed,
    )
    return make_plan([texts], chosen, settings, *earlier)


def chosen_datasets(datasets: Datasets, settings: Settings) -> list[Dataset]:
    return open_datasets(
        datasets,
        protocol=settings.protocol,
        limit=settings.limit,
        sample=settings.sample,
        seed=settings.seed,
        attributes=settings.chosen_attributes,
        identifier_types=settings.identifier_types,
        person_column=settings.person_column,
    )


def _methods(methods: Methods, settings: Settings) -> list[Method]:
    if isinstance(methods, Mapping):
        return [replace(_method(spec, settings), label=label) for label, spec in methods.items()]
    specs = [methods] if isinstance(methods, str) or callable(methods) else methods
    return [_method(spec, settings) for spec in dict.fromkeys(specs)]


def _method(spec: MethodSpec, settings: Settings) -> Method:
    if isinstance(spec, str):
        return method_from(spec, settings)
    code = UserCode.of(spec)
    return Method(code.label, Function(code, settings.protocol))


def _earlier(settings: Settings) -> list[SavedRun | None]:
    runs = settings.fail_on_drop, settings.fail_on_new_leak
    return [None if run is None else saved_run(run) for run in runs]
