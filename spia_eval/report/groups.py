"""Results that may stand side by side: the same data, protocol, adversary and judge."""

from collections import defaultdict
from dataclasses import dataclass

from spia_eval.report.numbers import counted
from spia_eval.runs.comparability import CONDITIONS, differing_conditions
from spia_eval.runs.schema import Result, RunSummary


@dataclass(frozen=True)
class Group:
    # The dataset's name, and the conditions if the dataset was scored under several.
    title: str
    results: list[Result]

    @property
    def title_and_size(self) -> str:
        return f"{self.title}, {counted(self.results[0].documents, 'document')}"


def groups_of(summary: RunSummary) -> list[Group]:
    by_dataset: dict[str, list[list[Result]]] = defaultdict(list)
    for result in summary.results:
        found = by_dataset[result.dataset]
        for alike in found:
            if not any(differing_conditions(result, other) for other in alike):
                alike.append(result)
                break
        else:
            found.append([result])
    return [
        Group(title, results)
        for found in by_dataset.values()
        for title, results in zip(_titles([alike[0] for alike in found]), found, strict=True)
    ]


def is_audit(result: Result) -> bool:
    return result.settings.get("mode") == "audit"


def _titles(apart: list[Result]) -> list[str]:
    """For results on one dataset, no two of which can be ranked together."""
    dataset = apart[0].dataset
    if len(apart) == 1:
        return [dataset]
    keys = [key for key in CONDITIONS if len({r.settings.get(key) for r in apart}) > 1]
    named = [", ".join(f"{key} {r.settings.get(key, 'none')}" for key in keys) for r in apart]
    if len(set(named)) < len(named):
        # Only a detail differs, such as the adversary's prompts.
        named = [f"setting {number}" for number, _ in enumerate(apart, 1)]
    return [f"{dataset} ({conditions})" for conditions in named]
