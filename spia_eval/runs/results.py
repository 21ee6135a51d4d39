"""Turns one method's tally on one dataset into a Result: metrics, signature and warnings."""

from collections import Counter
from collections.abc import Sequence

from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Dataset
from spia_eval.evaluators.base import Caveat, Evaluator, is_sliced
from spia_eval.evaluators.registry import METRICS, METRICS_OF, offered
from spia_eval.runs.plan import Plan
from spia_eval.stats.statistics import estimate_breakdowns, estimate_metrics, small_sample_caveat
from spia_eval.stats.tally import Tally
from spia_eval.store.schema import Estimate, Result, ResultWarning
from spia_eval.version import __version__

_FAILURES_SHOWN = 5


def make_result(
    plan: Plan,
    dataset: Dataset,
    method: Method,
    tally: Tally,
    failures: Counter[str],
    judge_caveat: Caveat | None,
) -> Result:
    evaluators = [each for each in plan.evaluators if each.applies_to(dataset)]
    settings = _settings(plan, dataset, method, evaluators)
    result = Result(
        dataset=dataset.name,
        method=method.label,
        documents=tally.documents,
        failed=tally.failed,
        signature="|".join(f"{name}:{value}" for name, value in settings.items()),
        settings=settings,
        evaluators=[each.name for each in evaluators],
        metrics={name: Estimate() for name in METRICS},
        failures=dict(sorted(failures.items(), key=lambda f: (-f[1], f[0]))[:_FAILURES_SHOWN]),
    )
    caveats = [judge_caveat] if "judge" in settings and settings["judge"] != "none" else []
    for evaluator in evaluators:
        table = tally.tables.get(evaluator.name)
        if not table:
            continue
        totals = table.totals()
        result.metrics |= estimate_metrics(table, evaluator.metrics, plan.settings.seed)
        result.breakdowns |= estimate_breakdowns(table, evaluator.metrics, plan.settings.seed)
        result.counts[evaluator.name] = {
            k: v for k, v in sorted(totals.items()) if not is_sliced(k)
        }
        caveats += [*evaluator.caveats(totals), small_sample_caveat(table, evaluator.metrics)]
    result.warnings = _warnings([caveat for caveat in caveats if caveat])
    result.why_null = _why_null(plan, dataset, result)
    return result


def _settings(
    plan: Plan, dataset: Dataset, method: Method, evaluators: Sequence[Evaluator]
) -> dict[str, str]:
    settings = {
        "version": __version__,
        "data": dataset.digest[:12],
        "protocol": plan.settings.protocol,
    }
    if plan.mode == "audit":
        settings["mode"] = "audit"
    settings |= method.anonymizer.traits.signature
    if plan.settings.method_version and method.anonymizer.traits.reuse == "resume":
        settings["method_version"] = plan.settings.method_version
    for evaluator in evaluators:
        if evaluator.reads and plan.adversary:
            settings |= plan.adversary.signature()
        if evaluator.judged:
            settings |= plan.context.judge.signature() if plan.context.judge else {"judge": "none"}
        settings |= evaluator.signature()
    return settings


def _warnings(caveats: Sequence[Caveat]) -> list[ResultWarning]:
    """One warning for each code, voiding whatever any of its caveats voids."""
    warnings: dict[str, ResultWarning] = {}
    for caveat in caveats:
        first = ResultWarning(code=caveat.code, message=caveat.message)
        warning = warnings.setdefault(caveat.code, first)
        warning.voids += [name for name in caveat.voids if name not in warning.voids]
    return list(warnings.values())


def _why_null(plan: Plan, dataset: Dataset, result: Result) -> dict[str, str]:
    reasons = {}
    for evaluator, metrics in METRICS_OF.items():
        kind = offered(plan.mode).get(evaluator)
        if kind is None:
            reason = "needs gold labels" if plan.mode == "audit" else "measured by audit only"
        elif not kind.applies_to(dataset):
            reason = f"the dataset has no labelled {kind.labels}"
        elif evaluator not in result.evaluators:
            reason = "left out by --evaluators"
        elif result.failed == result.documents:
            reason = "every document failed"
        else:
            reason = None
        for metric in metrics:
            if result.metrics[metric.name].value is None:
                reasons[metric.name] = reason or metric.why_null
    return reasons
