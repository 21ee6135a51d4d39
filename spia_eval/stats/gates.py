"""Pass or fail, for CI. Whatever is in doubt is a miss: null, voided, or not comparable."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.evaluators.base import Metric
from spia_eval.evaluators.registry import METRICS
from spia_eval.settings import Settings
from spia_eval.stats.comparability import (
    differing_conditions,
    differing_settings,
    voided,
    without_references,
)
from spia_eval.stats.intervals import ALPHA, TOLERANCE
from spia_eval.stats.statistics import (
    PairedDifference,
    estimate_metrics,
    holm,
    paired_differences,
    value_of,
)
from spia_eval.stats.tally import TalliedResult, Tally
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Estimate, GateOutcome, Result


class Gate(NamedTuple):
    metric: str
    threshold: float
    # Tests the low end of the interval, not the value.
    low: bool = False

    def __str__(self) -> str:
        return f"{self.metric}{'.low' if self.low else ''}={self.threshold:.10g}"


def parse_gate(text: str, metrics: Mapping[str, Metric] = METRICS) -> Gate:
    """Reads `METRIC=VALUE` or `METRIC.low=VALUE`."""
    name, equals, number = (part.strip() for part in text.partition("="))
    metric, dot, end = name.lower().partition(".")
    if not (equals and metric) or name.endswith(("<", ">")) or (dot and end != "low"):
        raise InputError(
            f"The gate {text!r} cannot be read. Write METRIC=VALUE to test the value, "
            "or METRIC.low=VALUE to test the interval's low end, as in cpr.low=0.6."
        )
    metric = next((each for each in metrics if each.lower() == metric), metric)
    if metric not in metrics:
        raise unknown_name("metric", metric, metrics)
    gate = Gate(metric, _threshold(text, name, number), low=bool(dot))
    if metrics[metric].lower_is_better:
        raise InputError(
            f"A higher {metric} does not mean more privacy, so the gate {gate} can pass on a "
            "leak. Set it on a metric of protection, such as cpr or groups_broken."
        )
    if metrics[metric].control:
        logging.getLogger(__name__).warning(
            f"{metric} describes the adversary or the data, so the gate {gate} can pass on a leak. "
            "To demand protection, set a gate on cpr or groups_broken."
        )
    return gate


def gated(results: Iterable[Result]) -> set[str]:
    """The methods that gates apply to."""
    return {result.method for result in without_references(list(results))}


def _gated(scored: Sequence[TalliedResult]) -> list[TalliedResult]:
    methods = gated(result for result, _ in scored)
    return [pair for pair in scored if pair[0].method in methods]


def check_gates(
    gates: Sequence[Gate],
    scored: Sequence[TalliedResult],
    seed: int,
    min_coverage: float = Settings.min_coverage,
) -> list[GateOutcome]:
    """A gate applies to each result that has its evaluator, and to all if none has."""
    outcomes, metrics = [], metrics_of(result for result, _ in scored)
    scored = _gated(scored)
    for gate in gates:
        metric = metrics[gate.metric]
        having = [pair for pair in scored if metric.evaluator in pair[0].evaluators]
        for result, tally in having or scored:
            outcome = _check(gate, metric, result, tally, seed)
            outcomes.append(_with_coverage(outcome, result, metric.name, min_coverage))
    return outcomes


def tested_value(result: Result, tally: Tally, metric: str) -> float | None:
    """The value of `_tested_estimate`, without the cost of its interval."""
    reported, declared = result.value(metric), metrics_of([result])[metric]
    if reported is None or not len(tally.forfeits[declared.evaluator]):
        return reported
    charged = value_of(declared, tally.charged(declared.evaluator).totals())
    return reported if charged is None else min(charged, reported)


def _tested_estimate(result: Result, tally: Tally, metric: str, seed: int) -> Estimate:
    """The figure with failed documents counted as fully leaked, and never raised by them."""
    reported = result.metrics.get(metric, Estimate())
    declared = metrics_of([result])[metric]
    if reported.value is None or not len(tally.forfeits[declared.evaluator]):
        return reported
    charged = estimate_metrics(tally.charged(declared.evaluator), [declared], seed)[metric]
    figures = charged.model_dump(exclude_none=True).items()
    return reported.model_copy(update={k: min(v, getattr(reported, k)) for k, v in figures})


def _threshold(text: str, name: str, number: str) -> float:
    try:
        value = float(number.removesuffix("%").replace(",", "."))
    except ValueError:
        value = math.nan
    if 0 <= value <= 1 and not {"%", ","} & set(number):
        return value
    meant = value / 100 if "%" in number or value > 1 else value
    remedy = f"Did you mean {name}={meant:g}?" if 0 <= meant <= 1 else f"For example: {name}=0.8."
    raise InputError(f"The gate {text!r} needs a number from 0 to 1. {remedy}")


def _check(gate: Gate, metric: Metric, result: Result, tally: Tally, seed: int) -> GateOutcome:
    estimate = _tested_estimate(result, tally, metric.name, seed)
    tested, doubt = estimate.low if gate.low else estimate.value, _doubt(result, metric.name)
    if doubt or tested is None:
        return gate_outcome(str(gate), result, doubt or f"{metric.name} has no value")
    passed = tested >= gate.threshold - TOLERANCE
    # Three decimals, or as many as it takes not to contradict the verdict.
    digits = next((n for n in range(3, 13) if (round(tested, n) >= gate.threshold) == passed), 3)
    subject = f"the low end of {metric.name}" if gate.low else metric.name
    reason = f"{subject} is {tested:.{digits}f}, {'at least' if passed else 'under'} "
    reason += f"{gate.threshold:.10g}{_charges(result, tally, metric)}"
    return gate_outcome(str(gate), result, reason, passed, tested)


def _doubt(result: Result, metric: str) -> str | None:
    """Why the result's figure cannot pass any gate."""
    if result.value(metric) is None:
        return f"{metric} has no value: {result.why_null.get(metric, 'it was not measured')}"
    warning = voided(result, metric)
    return warning and f"{metric} cannot be trusted. {warning}"


def _charges(result: Result, tally: Tally, metric: Metric) -> str:
    number = tally.forfeited[metric.evaluator, metric.over]
    why = " or ".join(["failed"] * bool(result.failed) + ["unchecked"] * bool(result.unchecked))
    documents = f"{why} {'document' if number == 1 else 'documents'}".strip()
    return f", with {number:,} {documents} counted as fully leaked" if number else ""


def resting_on(judged: int, documents: int) -> str:
    return f"It rests on {judged:,} of {documents:,} documents ({100 * judged // documents}%)"


def _with_coverage(outcome: GateOutcome, result: Result, metric: str, least: float) -> GateOutcome:
    """Says what share of the documents the figure rests on, and misses if that is too small."""
    if (coverage := result.coverage.get(metric)) is None:
        return outcome
    outcome.coverage = coverage.judged / result.documents
    said = resting_on(coverage.judged, result.documents)
    if coverage.not_judged:
        said += ", and not on " + first_few(f"{n:,} {k}" for k, n in coverage.not_judged.items())
    if outcome.coverage < least - TOLERANCE:
        outcome.passed = False
        said += f". That is under --min-coverage {least:g}"
    outcome.reason = f"{outcome.reason.removesuffix('.')}. {said}"
    return outcome


def gate_outcome(
    gate: str, result: Result, reason: str, passed: bool = False, tested: float | None = None
) -> GateOutcome:
    dataset, method = result.row
    return GateOutcome(
        dataset=dataset, method=method, gate=gate, passed=passed, tested=tested, reason=reason
    )


def check_no_drop(
    earlier: Sequence[TalliedResult],
    scored: Sequence[TalliedResult],
    seed: int,
    min_coverage: float = Settings.min_coverage,
) -> list[GateOutcome]:
    """Misses each privacy metric that is significantly lower than in the earlier run."""
    outcomes = []
    for result, tally in _gated(scored):
        comparable = [pair for pair in earlier if not differing_conditions(result, pair[0])]
        if not comparable:
            apart = (differing_conditions(result, old) for old, _ in earlier)
            least = min(apart, key=len, default=["data"])
            reason = "the earlier run has nothing comparable: it differs in " + " and ".join(least)
            outcomes.append(gate_outcome("no drop", result, reason))
        elif (method := held_to(result.method, [old for old, _ in comparable])) is not None:
            before = next(pair for pair in comparable if pair[0].method == method)
            outcomes += _check_drops(before, (result, tally), seed, min_coverage)
        else:
            reason = ambiguous_method(old for old, _ in comparable)
            outcomes.append(gate_outcome("no drop", result, reason))
    return outcomes


def held_to(method: str, earlier: Sequence[Result]) -> str | None:
    """The earlier run's method of the same name, or else its only one."""
    if any(each.method == method for each in earlier):
        return method
    only, *others = gated(earlier)
    return None if others else only


def ambiguous_method(earlier: Iterable[Result]) -> str:
    methods = first_few(dict.fromkeys(each.method for each in earlier))
    return (
        f"the earlier run has several methods ({methods}) and none of this name. "
        "Put the LABEL= of one of them in front of this method"
    )


def _check_drops(
    before: TalliedResult, now: TalliedResult, seed: int, min_coverage: float
) -> Iterator[GateOutcome]:
    (old, old_tally), (result, tally) = before, now
    declared = (each for each in metrics_of([result]).values() if old.value(each.name) is not None)
    watched = [each for each in declared if each.watched and each.evaluator in result.evaluators]
    if not watched:
        yield gate_outcome("no drop", result, "the two runs have no privacy metric in common")
    doubts = {metric.name: _drop_doubt(old, result, metric) for metric in watched}
    changes: dict[str, PairedDifference] = {}
    for name, metrics in groupby((m for m in watched if not doubts[m.name]), lambda m: m.evaluator):
        # The earlier run's failures are left out: charging them would lower the bar.
        tables, failed = (tally.charged(name), old_tally.tables[name]), old_tally.forfeits[name]
        changes |= paired_differences(*tables, list(metrics), seed, without=failed.ids())
    p_values = dict(zip(changes, holm([c.p_value for c in changes.values()]), strict=True))
    for metric in watched:
        name, passed, tested = metric.name, False, None
        reason = doubts[name] or f"{name} has no value on the documents that both runs scored"
        if change := changes.get(name):
            # Even if every document got worse, p would be 2 / 2^documents.
            too_few = len(changes) * 2.0 ** (1 - change.documents) >= ALPHA
            passed = not (change.value < -TOLERANCE and (p_values[name] < ALPHA or too_few))
            tested = tested_value(result, tally, name)
            reason = (
                f"{name} changed by {change.value:+.3f} ({change.low:+.3f} to {change.high:+.3f}) "
                f"against {old.method} in the earlier run, corrected p = {p_values[name]:.2g}"
                f"{_charges(result, tally, metric)}"
            )
            if too_few and not passed:
                reason += "; the runs share too few documents to put that down to chance"
        outcome = gate_outcome(f"no drop in {name}", result, reason, passed, tested)
        yield _with_coverage(outcome, result, name, min_coverage)


def _drop_doubt(old: Result, result: Result, metric: Metric) -> str | None:
    earlier_doubt = _doubt(old, metric.name)
    return (
        _doubt(result, metric.name)
        or (earlier_doubt and f"in the earlier run, {earlier_doubt}")
        or differing_settings(metric.evaluator, result, old)
    )
