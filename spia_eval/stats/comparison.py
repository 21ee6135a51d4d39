"""Methods against a baseline, within one run or across saved runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from adversaries.support.errors import InputError, first_few, unknown_name
from spia_eval.evaluators.base import Metric
from spia_eval.stats.comparability import comparable_groups, differing_settings, voided, why_apart
from spia_eval.stats.statistics import corrected, paired_differences, swaps_for
from spia_eval.stats.tally import TalliedResult, Tally, scored_results
from spia_eval.stats.verdicts import find_frontier, find_verdict
from spia_eval.store.catalog import measured_metrics, metrics_of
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
    comparison, tallies = Comparison(), {id(result): tally for result, tally in scored}
    for groups in comparable_groups([result for result, _ in scored]):
        comparison.not_compared += [why_apart(groups[0], group) for group in groups[1:]]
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
            if frontier := find_frontier(group):
                comparison.frontiers.append(frontier)
    return comparison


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
    own = (m for m in metrics if m.evaluator == evaluator and not (m.control or m.name in parts))
    return [m for m in own if not (voided(one, m.name) or voided(other, m.name))]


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


def compare_runs(runs: Sequence[SavedRun], *, baseline: str | None, seed: int) -> RunSummary:
    if not runs:
        raise InputError("There is nothing to compare. Give one or more run folders.")
    scored: list[TalliedResult] = []
    # A method's label in its own run -> its label here, in the first run that has it.
    labels: dict[str, str] = {}
    runs_with = defaultdict[str, set[str]](set)
    for run_name, method, result, tally in _pooled(runs):
        scored.append((result, tally))
        labels.setdefault(method, result.method)
        runs_with[result.dataset].add(run_name)
    baseline = baseline and labels.get(baseline, baseline)
    comparison = compare_results(scored, baseline=baseline, seed=seed)
    if len(runs) > 1:
        comparison.not_compared += (
            f"On {dataset}, {first_few(names)} cannot be ranked with the other runs: "
            "they differ in data."
            for dataset, names in runs_with.items()
            if len(names) == 1
        )
    elif len(labels) == 1:
        alone = "There is only one method. Give a second run, or a run of several methods."
        comparison.not_compared.append(alone)
    summaries = [run.summary for run in runs]
    return RunSummary(
        kind="comparison",
        version=__version__,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=seed,
        results=[result for result, _ in scored],
        comparison=comparison,
        notes=[*dict.fromkeys(n for each in summaries for n in each.notes), *_notes(runs)],
        shareable_notes=[*dict.fromkeys(n for each in summaries for n in each.shareable_notes)],
    )


def _pooled(runs: Sequence[SavedRun]) -> Iterator[tuple[str, str, Result, Tally]]:
    """Each result under its names here, with its run's name and the label that it had there.

    The same data gets one name, and a label that two runs use on it gains the run's name.
    """
    datasets = _dataset_names(runs)
    rows = Counter(
        (names[result.dataset], result.method)
        for run, names in zip(runs, datasets, strict=True)
        for result in run.summary.results
    )
    clashing = {method for (_, method), count in rows.items() if count > 1}
    taken = {method for _, method in rows}
    for run, run_name, names in zip(runs, _run_names(runs), datasets, strict=True):
        for result, tally in scored_results(run):
            label = result.method
            while result.method in clashing and label in taken:
                label = f"{label} ({run_name})"
            renamed = result.model_copy(update={"dataset": names[result.dataset], "method": label})
            yield run_name, result.method, renamed, tally


def _run_names(runs: Sequence[SavedRun]) -> list[str]:
    """Folder names, or positions if those do not tell the runs apart."""
    names = [run.folder.resolve().name for run in runs]
    if len(set(names)) == len(names):
        return names
    return [f"run {position}" for position in range(1, len(runs) + 1)]


def _dataset_names(runs: Sequence[SavedRun]) -> list[dict[str, str]]:
    """For each run, its datasets' names -> the names that the same data first went by."""
    first_name: dict[str, str] = {}
    renamings = []
    for run in runs:
        digests = {result.dataset: result.settings["data"] for result in run.summary.results}
        names: dict[str, str] = {}
        for name, digest in digests.items():
            earlier = first_name.setdefault(digest, name)
            # Two datasets of one run never merge.
            names[name] = name if earlier in digests or earlier in names.values() else earlier
        renamings.append(names)
    return renamings


def _notes(runs: Sequence[SavedRun]) -> list[str]:
    notes = [
        f"The run {name} is incomplete: some of its documents failed."
        for name, run in zip(_run_names(runs), runs, strict=True)
        if run.summary.incomplete
    ]
    described = (result.plugin_metrics for run in runs for result in run.summary.results)
    if unstored := dict.fromkeys(n for each in described for n, m in each.items() if not m.ratio):
        notes.append(
            f"{first_few(unstored)} cannot be tested between saved runs: only formulas that are "
            "made with spia_eval.ratio or spia_eval.remainder are stored."
        )
    versions = dict.fromkeys(run.summary.version for run in runs)
    if len(versions) > 1:
        notes.append(f"The runs come from different releases of spia-eval: {first_few(versions)}.")
    return notes
