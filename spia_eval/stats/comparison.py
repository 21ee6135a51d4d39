"""Methods against a baseline, within one run or across saved runs."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime

from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.evaluators.base import Metric
from spia_eval.stats.comparability import (
    comparable_groups,
    differing_conditions,
    differing_settings,
    measured,
    voided,
)
from spia_eval.stats.frontier import find_frontier
from spia_eval.stats.pooling import Pool, pool_runs, run_names
from spia_eval.stats.statistics import holm, paired_differences, swaps_for
from spia_eval.stats.tally import TalliedResult
from spia_eval.stats.verdicts import find_verdict
from spia_eval.store.catalog import metrics_of
from spia_eval.store.folder import SavedRun
from spia_eval.store.schema import Comparison, Difference, Result, RunSummary
from spia_eval.version import __version__


def compare_results(
    scored: Sequence[TalliedResult], *, baseline: str | None, seed: int
) -> Comparison:
    """Where `baseline` is None, or is not among results that can be ranked, the first stands in."""
    methods = dict.fromkeys(result.method for result, _ in scored)
    if baseline is not None and baseline not in methods:
        raise unknown_name("baseline", baseline, methods)
    comparison = Comparison()
    for dataset in dict.fromkeys(result.dataset for result, _ in scored):
        on_dataset = [pair for pair in scored if pair[0].dataset == dataset]
        groups = comparable_groups(on_dataset, lambda pair: pair[0])
        comparison.not_compared += [_why_apart(groups[0], group) for group in groups[1:]]
        for group in groups:
            comparison.verdicts.append(find_verdict(group, seed))
            if len(group) < 2:
                continue
            base = next((pair for pair in group if pair[0].method == baseline), group[0])
            others = [pair for pair in group if pair is not base]
            family = _family(base, others, seed)
            comparison.differences += family
            comparison.not_compared += _voided_figures([result for result, _ in group])
            for result, _ in others:
                comparison.not_compared += _unpaired(result, base[0], family)
            if frontier := find_frontier(group, seed):
                comparison.frontiers.append(frontier)
    return comparison


def compare_runs(runs: Sequence[SavedRun], *, baseline: str | None, seed: int) -> RunSummary:
    if not runs:
        raise InputError("There is nothing to compare. Give one or more run folders.")
    pool = pool_runs(runs)
    if baseline is not None:
        baseline = pool.labels.get(baseline, baseline)
    comparison = compare_results(pool.scored, baseline=baseline, seed=seed)
    comparison.not_compared += _unmatched(pool)
    notes = _notes(runs)
    return RunSummary.model_validate(
        {
            "kind": "comparison",
            "version": __version__,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "seed": seed,
            "results": [result for result, _ in pool.scored],
            "comparison": comparison,
            "notes": [*dict.fromkeys(n for run in runs for n in run.summary.notes), *notes],
            "shareable_notes": list(
                dict.fromkeys(n for run in runs for n in run.summary.shareable_notes)
            ),
        }
    )


def _why_apart(first: Sequence[TalliedResult], group: Sequence[TalliedResult]) -> str:
    result = group[0][0]
    differing = next(filter(None, (differing_conditions(result, other) for other, _ in first)))
    ours, theirs = (first_few(member.method for member, _ in side) for side in (group, first))
    return (
        f"On {result.dataset}, {ours} cannot be ranked with {theirs}: "
        f"they differ in {' and '.join(differing)}."
    )


def _family(base: TalliedResult, others: Sequence[TalliedResult], seed: int) -> list[Difference]:
    """Every method's differences from the baseline on one dataset, corrected together."""
    baseline, baseline_tally = base
    tests = [
        (result, tally, evaluator, _ranked_metrics(evaluator, result, baseline))
        for result, tally in others
        for evaluator in _shared_evaluators(result, baseline)
        if not differing_settings(evaluator, result, baseline)
    ]
    swaps = swaps_for(sum(len(metrics) for *_, metrics in tests))
    found = [
        (result, metric, difference)
        for result, tally, evaluator, metrics in tests
        for metric, difference in paired_differences(
            tally.tables[evaluator], baseline_tally.tables[evaluator], metrics, seed, swaps
        ).items()
    ]
    corrected = holm([difference.p_value for *_, difference in found])
    return [
        Difference(
            dataset=result.dataset,
            metric=metric,
            method=result.method,
            baseline=baseline.method,
            p_holm=p_holm,
            **asdict(difference),
        )
        for (result, metric, difference), p_holm in zip(found, corrected, strict=True)
    ]


def _shared_evaluators(one: Result, other: Result) -> list[str]:
    return [name for name in one.evaluators if name in other.evaluators]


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
        names = [
            metric.name
            for metric in metrics_of([result]).values()
            if not metric.control and measured(result, metric.name) and voided(result, metric.name)
        ]
        if names:
            methods_by_voided.setdefault(", ".join(names), []).append(result.method)
    return [
        f"On {results[0].dataset}, {first_few(methods)} cannot be ranked by {names}: "
        "a warning voids those figures."
        for names, methods in methods_by_voided.items()
    ]


def _unpaired(result: Result, baseline: Result, family: Sequence[Difference]) -> list[str]:
    """Why a method lacks differences from the baseline, or has them on fewer documents."""
    where = f"On {result.dataset}, {result.method}"
    shared = _shared_evaluators(result, baseline)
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


def _unmatched(pool: Pool) -> list[str]:
    if len(set().union(*pool.runs_with.values())) == 1:
        nothing = "There is only one method. Give a second run, or a run of several methods."
        return [nothing] if len(pool.labels) == 1 else []
    return [
        f"On {dataset}, {first_few(runs)} cannot be ranked with the other runs: "
        "they differ in data."
        for dataset, runs in pool.runs_with.items()
        if len(runs) == 1
    ]


def _notes(runs: Sequence[SavedRun]) -> list[str]:
    notes = [
        f"The run {name} is incomplete: some of its documents failed."
        for name, run in zip(run_names(runs), runs, strict=True)
        if run.summary.incomplete
    ]
    described = (
        each for run in runs for r in run.summary.results for each in r.plugin_metrics.items()
    )
    if unstored := dict.fromkeys(name for name, metric in described if not metric.ratio):
        notes.append(
            f"{first_few(unstored)} cannot be tested between saved runs: only formulas that are "
            "made with spia_eval.ratio or spia_eval.remainder are stored."
        )
    versions = dict.fromkeys(run.summary.version for run in runs)
    if len(versions) > 1:
        notes.append(f"The runs come from different releases of spia-eval: {first_few(versions)}.")
    return notes
