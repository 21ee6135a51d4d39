"""What every section asks of results: their groups, their metrics' order and words, and links."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlencode

from spia_eval.datasets import NAMED
from spia_eval.evaluators.base import Metric
from spia_eval.evaluators.registry import METRICS
from spia_eval.report.blocks import Part, counted
from spia_eval.stats.comparability import CONDITIONS, comparable_groups, is_reference
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Result, RunSummary, Verdict

_CONTROLS_QUESTION = "Controls: how much does this adversary miss anyway?"


class ResultGroup(NamedTuple):
    """Results that may stand side by side: the same data, protocol, adversary and judge."""

    # The dataset's name, and the conditions if the dataset was scored under several.
    title: str
    results: list[Result]
    # It names no method for a run that was saved before there were verdicts.
    verdict: Verdict

    def best_first(self) -> list[Result]:
        ranks = {method: n for n, method in enumerate(self.verdict.ranking)}
        return sorted(
            self.results, key=lambda r: (is_reference(r), ranks.get(r.method, len(ranks)))
        )

    @property
    def description(self) -> str:
        """What a named dataset holds, in brackets, without its size and labels."""
        named = None if self.results[0].is_audit else NAMED.get(self.results[0].dataset)
        return f" ({named.description.partition(', ')[0].lstrip('0123456789, ')})" if named else ""

    @property
    def title_and_size(self) -> str:
        return f"{self.title}, {counted(self.results[0].documents, 'document')}"


def groups_of(summary: RunSummary) -> list[ResultGroup]:
    verdicts = {(each.dataset, each.methods): each for each in summary.comparison.verdicts[::-1]}
    groups = []
    for found in comparable_groups(summary.results):
        for title, results in zip(_titles([alike[0] for alike in found]), found, strict=True):
            dataset, methods = results[0].dataset, frozenset(each.method for each in results)
            verdict = verdicts.get((dataset, methods), Verdict(dataset=dataset))
            groups.append(ResultGroup(title, results, verdict))
    return groups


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


def plain_title(metric: Metric) -> str:
    """Words that need no table around them."""
    return metric.axis_title or metric.label


def parts_of(result: Result, metric: Metric) -> list[Part]:
    """Empty unless it is known where the protection comes from."""
    known, parts, start = metrics_of([result]) if metric.parts else {}, [], 0.0
    for number, name in enumerate(metric.parts):
        if (share := result.value(name)) is not None:
            parts.append(Part(known[name].label, number, start, share, name == metric.parts[-1]))
            start += share
    return parts if len(parts) > 1 else []


def topics(metrics: Iterable[Metric]) -> dict[str, list[Metric]]:
    """The metrics under the question that they answer."""
    grouped: dict[str, list[Metric]] = {}
    for metric in in_reading_order(metrics):
        question = _CONTROLS_QUESTION if metric.control else metric.question
        grouped.setdefault(question, []).append(metric)
    return grouped


def in_reading_order(metrics: Iterable[Metric]) -> list[Metric]:
    """What a method protects, then what it costs, then the controls."""
    costs = {each.evaluator for each in METRICS.values() if each.leading and each.utility_axis}
    return sorted(metrics, key=lambda metric: (metric.control, metric.evaluator in costs))


def documents_link(result: Result | None = None, **filters: str) -> str:
    """A view of the page's documents. The filters are those of `report.js`."""
    chosen = {"dataset": result.dataset, "method": result.method, **filters} if result else filters
    chosen = {name: value for name, value in chosen.items() if value}
    return f"#documents?{urlencode(chosen, errors='backslashreplace')}"
