"""The results of several saved runs, named so that they can stand in one table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spia_eval.stats.tally import TalliedResult, scored_results
from spia_eval.store.folder import SavedRun


@dataclass(frozen=True)
class Pool:
    scored: list[TalliedResult]
    # A method's label in its own run -> its label here, in the first run that has it.
    labels: dict[str, str]
    # A dataset's name here -> the names of the runs that have it.
    runs_with: dict[str, set[str]]


def pool_runs(runs: Sequence[SavedRun]) -> Pool:
    """The same data gets one name, and a label that two runs use on it gains the run's name."""
    datasets = _dataset_names(runs)
    rows = Counter(
        (names[result.dataset], result.method)
        for run, names in zip(runs, datasets, strict=True)
        for result in run.summary.results
    )
    clashing = {method for (_, method), count in rows.items() if count > 1}
    taken = {method for _, method in rows}
    pool = Pool([], {}, {})
    for run, run_name, names in zip(runs, run_names(runs), datasets, strict=True):
        for result, tally in scored_results(run):
            label = result.method
            while result.method in clashing and label in taken:
                label = f"{label} ({run_name})"
            pool.labels.setdefault(result.method, label)
            renamed = result.model_copy(update={"dataset": names[result.dataset], "method": label})
            pool.runs_with.setdefault(renamed.dataset, set()).add(run_name)
            pool.scored.append((renamed, tally))
    return pool


def run_names(runs: Sequence[SavedRun]) -> list[str]:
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
