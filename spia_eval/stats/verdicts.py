"""Which usable method protects most, and whether its lead is real."""

from collections.abc import Sequence
from dataclasses import asdict

from spia_eval.evaluators.base import Metric
from spia_eval.stats.comparability import differing_settings, measured, voided
from spia_eval.stats.frontier import find_frontier
from spia_eval.stats.gates import tested_estimate
from spia_eval.stats.intervals import ALPHA, TOLERANCE
from spia_eval.stats.statistics import holm, paired_difference
from spia_eval.stats.tally import TalliedResult
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Difference, Result, Verdict

# Methods that are there to be measured against. Nobody can ship them.
REFERENCES = {
    "none": "leaves the text as it is",
    "oracle": "is told the marked spans, and masks exactly those",
}
# Deleting a text protects it perfectly, and is of no use.
_LEAST_UTILITY = 0.1


def is_reference(result: Result) -> bool:
    return result.settings.get("method") in REFERENCES


def find_verdict(group: Sequence[TalliedResult], seed: int) -> Verdict:
    """For results that can be ranked together. Privacy is read as a gate reads it."""
    results = [result for result, _ in group]
    candidates = [pair for pair in group if not is_reference(pair[0])]
    privacy, utility = _axes([result for result, _ in candidates] or results)
    verdict = Verdict(
        dataset=results[0].dataset,
        metric=privacy.name if privacy else None,
        utility_metric=utility.name if utility else None,
        references=[result.method for result in results if is_reference(result)],
    )
    ranked: list[tuple[float, float, TalliedResult]] = []
    for result, tally in candidates:
        if why := _why_unranked(result, privacy, utility):
            verdict.unranked[result.method] = why
        elif privacy:
            protected = tested_estimate(result, tally, privacy.name, seed).value or 0
            ranked.append((protected, _value(result, utility) or 0, (result, tally)))
    if not ranked or not privacy:
        return verdict
    # Of two that protect alike, the one that keeps more of the text comes first.
    ranked.sort(key=lambda each: (-round(each[0], 9), -each[1]))
    best, *others = (pair for *_, pair in ranked)
    verdict.best = best[0].method
    verdict.ranking = {pair[0].method: protected for protected, _, pair in ranked}
    verdict.leads = _leads(best, others, privacy, seed)
    beaten = {d.baseline for d in verdict.leads if d.value > TOLERANCE and d.p_holm < ALPHA}
    verdict.tied_with = [result.method for result, _ in others if result.method not in beaten]
    frontier = find_frontier([best, *others], seed)
    verdict.frontier = frontier.methods if frontier else []
    return verdict


def _axes(results: Sequence[Result]) -> tuple[Metric | None, Metric | None]:
    """A voided figure still sets the axis: no lesser one may name a winner in its place."""
    having = [
        metric
        for metric in metrics_of(results).values()
        if any(measured(result, metric.name) for result in results)
    ]
    privacy = [metric for metric in having if metric.privacy_axis or metric.watched]
    utility = [metric for metric in having if metric.utility_axis]
    return (
        min(privacy, key=lambda metric: metric.privacy_axis or float("inf"), default=None),
        min(utility, key=lambda metric: metric.utility_axis, default=None),
    )


def _value(result: Result, metric: Metric | None) -> float | None:
    return result.metrics[metric.name].value if metric and measured(result, metric.name) else None


def _why_unranked(result: Result, privacy: Metric | None, utility: Metric | None) -> str | None:
    if result.failed == result.documents and not (privacy and measured(result, privacy.name)):
        return "every document failed"
    if privacy is None:
        return "no figure of protection was measured"
    if not measured(result, privacy.name):
        return f"its {privacy.label} was not measured"
    if voided(result, privacy.name):
        return f"a warning voids its {privacy.label}"
    kept = _value(result, utility)
    return (
        "it leaves almost none of the text" if kept is not None and kept < _LEAST_UTILITY else None
    )


def _leads(
    best: TalliedResult, others: Sequence[TalliedResult], metric: Metric, seed: int
) -> list[Difference]:
    """Failed and unchecked documents count as leaked, so that failing on hard ones is no lead."""
    evaluator = metric.evaluator
    table = best[1].charged(evaluator)
    found = [
        (result, difference)
        for result, tally in others
        if not differing_settings(evaluator, best[0], result)
        and (difference := paired_difference(table, tally.charged(evaluator), metric, seed))
    ]
    corrected = holm([difference.p_value for _, difference in found])
    return [
        Difference(
            dataset=result.dataset,
            metric=metric.name,
            method=best[0].method,
            baseline=result.method,
            p_holm=p_holm,
            **asdict(difference),
        )
        for (result, difference), p_holm in zip(found, corrected, strict=True)
    ]
