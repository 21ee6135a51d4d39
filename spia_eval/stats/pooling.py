"""Compares saved runs, whose results are named so that they can stand in one table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from adversaries.support.errors import InputError, first_few
from spia_eval.stats.comparison import compare_results
from spia_eval.stats.tally import TalliedResult, Tally, scored_results
from spia_eval.store.folder import SavedRun
from spia_eval.store.schema import Result, RunSummary
from spia_eval.version import __version__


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
