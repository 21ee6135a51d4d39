"""Results that may stand side by side: the same data, protocol, adversary and judge."""

from dataclasses import dataclass

from spia_eval.datasets import NAMED
from spia_eval.report.numbers import counted
from spia_eval.stats.comparability import CONDITIONS, comparable_groups, is_reference
from spia_eval.store.schema import Result, RunSummary, Verdict


@dataclass(frozen=True)
class ResultGroup:
    # The dataset's name, and the conditions if the dataset was scored under several.
    title: str
    results: list[Result]
    # None for a run that was saved before there were verdicts.
    verdict: Verdict | None

    def best_first(self) -> list[Result]:
        ranks = {method: n for n, method in enumerate(self.verdict.ranking if self.verdict else ())}
        return sorted(
            self.results, key=lambda r: (is_reference(r), ranks.get(r.method, len(ranks)))
        )

    @property
    def description(self) -> str:
        """What a named dataset holds, in brackets, without its size and labels."""
        named = None if is_audit(self.results[0]) else NAMED.get(self.results[0].dataset)
        return f" ({named.description.partition(', ')[0].lstrip('0123456789, ')})" if named else ""

    @property
    def title_and_size(self) -> str:
        return f"{self.title}, {counted(self.results[0].documents, 'document')}"


def groups_of(summary: RunSummary) -> list[ResultGroup]:
    groups: list[ResultGroup] = []
    for dataset in dict.fromkeys(result.dataset for result in summary.results):
        on_dataset = [result for result in summary.results if result.dataset == dataset]
        found = comparable_groups(on_dataset, lambda result: result)
        verdicts = (_verdict(summary, alike) for alike in found)
        groups += map(ResultGroup, _titles([alike[0] for alike in found]), found, verdicts)
    return groups


def is_audit(result: Result) -> bool:
    return result.settings.get("mode") == "audit"


def _verdict(summary: RunSummary, results: list[Result]) -> Verdict | None:
    for verdict in summary.comparison.verdicts:
        judged = {*verdict.ranking, *verdict.unranked, *verdict.references}
        if verdict.dataset == results[0].dataset and judged == {each.method for each in results}:
            return verdict
    return None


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
