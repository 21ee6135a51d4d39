"""The built-in evaluators, and which of them `--evaluators` chooses. A new one is one entry."""

from collections.abc import Sequence
from dataclasses import replace

from adversaries.support.errors import InputError, unknown_name
from spia_eval.documents import Dataset, Mode
from spia_eval.evaluators.base import Evaluator, Metric, applies
from spia_eval.evaluators.cues import CueEvaluator
from spia_eval.evaluators.inference import InferenceEvaluator, StandInInferenceEvaluator
from spia_eval.evaluators.linkage import LinkageEvaluator
from spia_eval.evaluators.plugin import UserEvaluator
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.evaluators.sensitive import SensitiveEvaluator, StandInSensitiveEvaluator
from spia_eval.evaluators.spans import SpanEvaluator
from spia_eval.evaluators.utility import UtilityEvaluator
from spia_eval.plugins import installed
from spia_eval.settings import Settings
from spia_eval.user_code import UserCode

EVALUATORS: tuple[type[Evaluator], ...] = (
    SpanEvaluator,
    InferenceEvaluator,
    StandInInferenceEvaluator,
    SensitiveEvaluator,
    StandInSensitiveEvaluator,
    UtilityEvaluator,
    CueEvaluator,
    ScanEvaluator,
    LinkageEvaluator,
)


def offered(mode: Mode) -> dict[str, type[Evaluator]]:
    return {each.name: each for each in EVALUATORS if mode in each.modes}


def declared_metrics(evaluator: Evaluator | type[Evaluator]) -> list[Metric]:
    question = evaluator.question or evaluator.name
    first, *rest = evaluator.metrics
    metrics = [replace(first, leading=True, main=True), *rest]
    return [replace(metric, evaluator=evaluator.name, question=question) for metric in metrics]


METRICS_OF = {each.name: declared_metrics(each) for each in EVALUATORS}
METRICS = {metric.name: metric for metrics in METRICS_OF.values() for metric in metrics}


# A built-in one is built once the models that it needs are known.
Chosen = type[Evaluator] | UserEvaluator
# Parts of a signature, and columns of a table.
_RESERVED = ("version", "data", "protocol", "mode", "method", "adversary", "judge", "attributes")
_COLUMNS = ("dataset", "documents", "failed", "voided", "warnings", "signature", "baseline")


def choose_evaluators(settings: Settings, datasets: Sequence[Dataset]) -> list[Chosen]:
    given, known = settings.evaluators or (), offered(settings.mode)
    listed = given.split(",") if isinstance(given, str) else given
    items = listed if isinstance(listed, list | tuple | set) else [listed]
    stripped = (each.strip() if isinstance(each, str) else each for each in items)
    specs = [each for each in dict.fromkeys(stripped) if each != ""]
    names = [each.lower() for each in specs if isinstance(each, str) and each.lower() in known]
    wanted = names if specs else [name for name in known if known[name].is_usual(settings)]
    asked: list[Chosen] = [each for name, each in known.items() if name in wanted]
    own = [_user_evaluator(each, settings) for each in specs if str(each).lower() not in names]
    _refuse_taken_names(own)
    asked += own
    for dataset in datasets:
        if not any(applies(each, dataset) for each in asked):
            fitting = [name for name, each in known.items() if applies(each, dataset)]
            raise InputError(
                f"{dataset.name} has no labels for --evaluators "
                f"{','.join(each.name for each in asked)}. "
                f"It can be scored with: {', '.join(fitting)}."
            )
    return [each for each in asked if any(applies(each, dataset) for dataset in datasets)]


def _user_evaluator(spec: object, settings: Settings) -> UserEvaluator:
    if not isinstance(spec, str):
        evaluator = UserEvaluator(UserCode.of(spec))
    elif spec.startswith("py:"):
        evaluator = UserEvaluator(UserCode.of(spec.removeprefix("py:")))
    elif spec in (plugins := installed("evaluators")):
        evaluator = UserEvaluator(UserCode.of(plugins[spec].target), spec.replace("-", "_"))
    else:
        known = [*offered(settings.mode), *plugins, "py:module:name"]
        raise unknown_name("evaluator", spec, known)
    if settings.mode not in evaluator.modes:
        raise InputError(f"The evaluator {evaluator.name} is not for `spia-eval {settings.mode}`.")
    return evaluator


def _refuse_taken_names(evaluators: Sequence[UserEvaluator]) -> None:
    taken = {*METRICS_OF, *METRICS, *_RESERVED, *_COLUMNS}
    for evaluator in evaluators:
        names = {name.lower() for name in (evaluator.name, *(m.name for m in evaluator.metrics))}
        if clashing := sorted(names & taken):
            raise InputError(f"The name {clashing[0]} is taken. Give your evaluator another.")
        taken |= names
