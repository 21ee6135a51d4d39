"""Results that may stand side by side: the same data, protocol, adversary and judge."""

from collections import defaultdict
from dataclasses import dataclass

from spia_eval.runs.schema import Result, RunSummary

_CONDITIONS = ("data", "mode", "protocol", "adversary", "judge")


@dataclass(frozen=True)
class Group:
    # The dataset's name, and the conditions if the dataset was scored under several.
    title: str
    results: list[Result]

    @property
    def documents(self) -> int:
        return max(result.documents for result in self.results)


def groups_of(summary: RunSummary) -> list[Group]:
    by_dataset: dict[str, list[list[Result]]] = defaultdict(list)
    for result in summary.results:
        found = by_dataset[result.dataset]
        alike = next((results for results in found if not _differences([*results, result])), None)
        if alike is None:
            found.append([result])
        else:
            alike.append(result)
    return [
        Group(_title(results, [other for others in found for other in others]), results)
        for found in by_dataset.values()
        for results in found
    ]


def is_audit(summary: RunSummary) -> bool:
    return summary.kind == "audit" or any(
        result.settings.get("mode") == "audit" for result in summary.results
    )


def _differences(results: list[Result]) -> list[str]:
    keys = dict.fromkeys(key for result in results for key in result.settings)
    return [
        key
        for key in keys
        if key.partition("_")[0] in _CONDITIONS
        and len({_setting(result, key) for result in results} - {None}) > 1
    ]


def _setting(result: Result, key: str) -> str | None:
    return result.settings.get(key, "run" if key == "mode" else None)


def _title(results: list[Result], of_dataset: list[Result]) -> str:
    differing = _differences(of_dataset)
    # Another adversary has other prompts and code too; its name is enough.
    keys = [key for key in differing if key in _CONDITIONS or key.split("_")[0] not in differing]
    first = results[0]
    conditions = ", ".join(f"{key} {_setting(first, key) or 'none'}" for key in keys)
    return f"{first.dataset} ({conditions})" if conditions else first.dataset
