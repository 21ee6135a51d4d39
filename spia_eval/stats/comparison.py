"""Methods against a baseline: verdicts, paired differences, and what was not compared."""

from collections.abc import Sequence

from adversaries.support.errors import first_few, unknown_name
from spia_eval.evaluators.base import Metric
from spia_eval.stats.comparability import (
    comparable_groups,
    differing_conditions,
    differing_settings,
    voided,
)
from spia_eval.stats.statistics import corrected, paired_differences, swaps_for
from spia_eval.stats.tally import TalliedResult
from spia_eval.stats.verdicts import find_frontier, find_verdict
from spia_eval.store.catalog import measured_metrics, metrics_of
from spia_eval.store.schema import Comparison, Difference, Result


def compare_results(
    scored: Sequence[TalliedResult], *, baseline: str | None, seed: int
) -> Comparison:
    """Where `baseline` is None, or is not among results that can be ranked, the first stands in."""
    methods = dict.fromkeys(result.method for result, _ in scored)
    if baseline is not None and baseline not in methods:
        raise unknown_name("baseline", baseline, methods)
    comparison, tallies = Comparison(), {id(result): tally for result, tally in scored}
    for groups in comparable_groups([result for result, _ in scored]):
        comparison.not_compared += [_why_apart(groups[0], group) for group in groups[1:]]
        for results in groups:
            group = [(result, tallies[id(result)]) for result in results]
            comparison.verdicts.append(find_verdict(group, seed))
            if len(group) < 2:
                continue
            base = next((pair for pair in group if pair[0].method == baseline), group[0])
            others = [pair for pair in group if pair is not base]
            family = _family(base, others, seed)
            comparison.differences += family
            comparison.not_compared += _voided_figures(results)
            for result, _ in others:
                comparison.not_compared += _unpaired(result, base[0], family)
            if frontier := find_frontier(group, seed):
                comparison.frontiers.append(frontier)
    return comparison


def _why_apart(first: Sequence[Result], group: Sequence[Result]) -> str:
    differing = next(filter(None, (differing_conditions(group[0], other) for other in first)))
    ours, theirs = (first_few(member.method for member in side) for side in (group, first))
    return (
        f"On {group[0].dataset}, {ours} cannot be ranked with {theirs}: "
        f"they differ in {' and '.join(differing)}."
    )


def _family(base: TalliedResult, others: Sequence[TalliedResult], seed: int) -> list[Difference]:
    """Every method's differences from the baseline on one dataset, corrected together."""
    baseline, baseline_tally = base
    tests = [
        (result, tally, evaluator, _ranked_metrics(evaluator, result, baseline))
        for result, tally in others
        for evaluator in result.evaluators
        if evaluator in baseline.evaluators and not differing_settings(evaluator, result, baseline)
    ]
    swaps = swaps_for(sum(len(metrics) for *_, metrics in tests))
    found = [
        (result, baseline, metric, difference)
        for result, tally, evaluator, metrics in tests
        for metric, difference in paired_differences(
            tally.tables[evaluator], baseline_tally.tables[evaluator], metrics, seed, swaps
        ).items()
    ]
    return corrected(found)


def _ranked_metrics(evaluator: str, one: Result, other: Result) -> list[Metric]:
    """A metric's parts say the same again, and would only weaken the corrected tests."""
    metrics = metrics_of([other, one]).values()
    parts = {name for metric in metrics for name in metric.parts}
    return [
        metric
        for metric in metrics
        if metric.evaluator == evaluator
        and metric.name not in parts
        and not (metric.control or voided(one, metric.name) or voided(other, metric.name))
    ]


def _voided_figures(results: Sequence[Result]) -> list[str]:
    methods_by_voided: dict[str, list[str]] = {}
    for result in results:
        ranking = (metric.name for metric in measured_metrics([result]) if not metric.control)
        if names := [name for name in ranking if voided(result, name)]:
            methods_by_voided.setdefault(", ".join(names), []).append(result.method)
    return [
        f"On {results[0].dataset}, {first_few(methods)} cannot be ranked by {names}: "
        "a warning voids those figures."
        for names, methods in methods_by_voided.items()
    ]


def _unpaired(result: Result, baseline: Result, family: Sequence[Difference]) -> list[str]:
    """Why a method lacks differences from the baseline, or has them on fewer documents."""
    where = f"On {result.dataset}, {result.method}"
    shared = [name for name in result.evaluators if name in baseline.evaluators]
    reasons = [why for name in shared if (why := differing_settings(name, result, baseline))]
    if reasons:
        return [f"{where} is not compared with {baseline.method} where {why}." for why in reasons]
    paired = [difference.documents for difference in family if difference.method == result.method]
    if not paired:
        return [f"{where} and {baseline.method} have no figure that both can be ranked by."]
    if failed := result.documents - min(paired):
        return [
            f"{where} is compared with {baseline.method} without {failed:,} of "
            f"{result.documents:,} documents, which one of them could not be scored on."
        ]
    return []
