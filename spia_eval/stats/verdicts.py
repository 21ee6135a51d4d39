"""Which usable method to choose, whether its lead is real, and the privacy-utility frontier."""

from collections.abc import Sequence
from itertools import product
from operator import attrgetter

from spia_eval.evaluators.base import Metric
from spia_eval.evaluators.registry import METRICS
from spia_eval.stats.comparability import (
    differing_settings,
    is_reference,
    voided,
    without_references,
)
from spia_eval.stats.gates import tested_value
from spia_eval.stats.intervals import ALPHA, TOLERANCE
from spia_eval.stats.statistics import corrected, paired_difference
from spia_eval.stats.tally import TalliedResult
from spia_eval.store.catalog import measured_metrics
from spia_eval.store.schema import Difference, Frontier, Result, Verdict

# Deleting a text protects it perfectly, and so does lying about it. For each metric: the least
# that a usable method has, and what is wrong with one that has less.
LEAST = {
    "faithful": (0.5, "most of its outputs say something false"),
    "meaning_kept": (0.42, "it keeps little of the meaning"),
}
_LEAST_UTILITY = 0.1
# On a few documents no gap in protection is significant. A wide one is still not traded for
# utility, and none is traded for a trifle.
_WIDEST_TRADE, _LEAST_GAIN = 0.1, 0.02

# The first of each that two results can be ranked by is used.
PRIVACY_AXES, UTILITY_AXES = (
    [metric.name for metric in sorted(filter(turn, METRICS.values()), key=turn)]
    for turn in (attrgetter("privacy_axis"), attrgetter("utility_axis"))
)


def find_verdict(group: Sequence[TalliedResult], seed: int) -> Verdict:
    """For results that can be ranked together. Privacy is read as a gate reads it."""
    results = [result for result, _ in group]
    candidates = [pair for pair in group if not is_reference(pair[0])]
    privacy, utility = _axes(without_references(results))
    reasons = {result.method: _why_unranked(result, privacy, utility) for result, _ in candidates}
    verdict = Verdict(
        dataset=results[0].dataset,
        metric=privacy.name if privacy else None,
        utility_metric=utility.name if utility else None,
        unranked={method: why for method, why in reasons.items() if why},
        references=[result.method for result in results if is_reference(result)],
    )
    usable = [pair for pair in candidates if pair[0].method not in verdict.unranked]
    if not usable or not privacy:
        return verdict
    protected, kept = (_charged(usable, metric) for metric in (privacy, utility))
    top, *others = sorted(usable, key=lambda pair: -protected[pair[0].method])
    leads = _leads(top, others, privacy, seed)
    beaten = {d.baseline for d in leads if d.value > TOLERANCE and d.p_holm < ALPHA}
    tied = [pair for pair in (top, *others) if pair[0].method not in beaten]

    def is_a_fair_trade(pair: TalliedResult) -> bool:
        given_up = protected[top[0].method] - protected[pair[0].method]
        gained = kept[pair[0].method] - kept[top[0].method]
        return given_up <= _WIDEST_TRADE and gained >= min(given_up, _LEAST_GAIN)

    best = max(filter(is_a_fair_trade, tied), key=lambda pair: kept[pair[0].method])
    others = [pair for pair in (top, *others) if pair is not best]
    verdict.best = best[0].method
    verdict.ranking = {result.method: protected[result.method] for result, _ in (best, *others)}
    verdict.leads = leads if best is top else _leads(best, others, privacy, seed)
    verdict.tied_with = [result.method for result, _ in tied if result is not best[0]]
    frontier = find_frontier([best, *others])
    verdict.frontier = frontier.methods if frontier else []
    return verdict


def _axes(results: Sequence[Result]) -> tuple[Metric | None, Metric | None]:
    """A voided figure still sets the axis: no lesser one may name a winner in its place."""
    having = measured_metrics(results)
    privacy = [metric for metric in having if metric.privacy_axis or metric.watched]
    utility = [metric for metric in having if metric.utility_axis]
    return (
        min(privacy, key=lambda metric: metric.privacy_axis or float("inf"), default=None),
        min(utility, key=lambda metric: metric.utility_axis, default=None),
    )


def _charged(group: Sequence[TalliedResult], metric: Metric | None) -> dict[str, float]:
    """By method, with failed documents counted against it. A voided figure earns nothing."""
    return {
        result.method: tested_value(result, tally, metric.name) or 0
        if metric and not voided(result, metric.name)
        else 0
        for result, tally in group
    }


def _why_unranked(result: Result, privacy: Metric | None, utility: Metric | None) -> str | None:
    if privacy is None or result.value(privacy.name) is None:
        if result.failed == result.documents:
            return "every document failed"
        lacking = f"its {privacy.label} was not" if privacy else "no figure of protection was"
        return f"{lacking} measured"
    if voided(result, privacy.name):
        return f"a warning voids its {privacy.label}"
    for metric, (least, fault) in LEAST.items():
        if voided(result, metric):
            return "whether it keeps the meaning could not be checked"
        if (value := result.value(metric)) is not None and value < least:
            return fault
    kept = result.value(utility.name) if utility else None
    is_gone = kept is not None and kept < _LEAST_UTILITY
    return "it leaves almost none of the text" if is_gone else None


def _leads(
    best: TalliedResult, others: Sequence[TalliedResult], metric: Metric, seed: int
) -> list[Difference]:
    """Failed and unchecked documents count as leaked, so that failing on hard ones is no lead."""
    evaluator = metric.evaluator
    table = best[1].charged(evaluator)
    tests = [
        (best[0], result, metric.name, difference)
        for result, tally in others
        if not differing_settings(evaluator, best[0], result)
        and (difference := paired_difference(table, tally.charged(evaluator), metric, seed))
    ]
    return corrected(tests)


def find_frontier(group: Sequence[TalliedResult]) -> Frontier | None:
    """Privacy is read as a gate reads it, so neither a failure nor a voided figure wins a place."""
    for privacy, utility in product(PRIVACY_AXES, UTILITY_AXES):
        points = {
            result.method: (protected, kept)
            for result, tally in group
            if (kept := result.value(utility)) is not None
            and not (voided(result, privacy) or voided(result, utility))
            and (protected := tested_value(result, tally, privacy)) is not None
        }
        if len(points) > 1:
            best = [m for m in points if not any(_beats(p, points[m]) for p in points.values())]
            dataset = group[0][0].dataset
            return Frontier(
                dataset=dataset, privacy_metric=privacy, utility_metric=utility, methods=best
            )
    return None


def _beats(rival: Sequence[float], point: Sequence[float]) -> bool:
    leads = [theirs - ours for theirs, ours in zip(rival, point, strict=True)]
    return min(leads) > -TOLERANCE and max(leads) > TOLERANCE
