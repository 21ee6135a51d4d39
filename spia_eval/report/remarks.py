"""What is said under the tables, in the same words in every format."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

from spia_eval.causes.leaks import WARNED
from spia_eval.evaluators.registry import METRICS
from spia_eval.report.blocks import Remarks
from spia_eval.report.failing import failing_documents
from spia_eval.report.links import documents_link
from spia_eval.report.numbers import counted
from spia_eval.report.topics import measured, value_of
from spia_eval.stats.comparability import is_reference
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import GateOutcome, Record, Result, RoleUsage, RunSummary

_SAID_IN_LIMITS = "stand_in_labels"
_MOST_NAMED = 50


def alerts(summary: RunSummary, *, brief: bool = False) -> list[Remarks]:
    """What a reader must see before trusting the figures. `brief` is for one screen."""
    failed = not all(gate.passed for gate in summary.gates)
    not_compared = [_with_labels(line, summary) for line in summary.comparison.not_compared]
    sections = [
        Remarks("Notes", list(dict.fromkeys(summary.notes))),
        _failures(summary),
        _warnings(summary, brief=brief),
        Remarks(
            "Not compared",
            [] if brief and summary.kind != "comparison" else not_compared,
            "caution",
        ),
        Remarks("Gates", [_gate(gate) for gate in summary.gates], "alarm" if failed else "plain"),
    ]
    return [section for section in sections if section.lines]


def background(summary: RunSummary) -> list[Remarks]:
    signatures = [f"{r.method} on {r.dataset}: {r.signature}" for r in summary.results]
    return [
        Remarks("Privacy-utility frontier", _frontiers(summary)),
        Remarks("Not measured", _nulls(summary)),
        Remarks("Signatures", signatures),
    ]


def failing(summary: RunSummary, records: Iterable[Record]) -> Remarks:
    named = islice(failing_documents(summary, records), _MOST_NAMED + 1)
    lines = [f"{each.id} ({each.method}): {each.words}" for each in named]
    lines[_MOST_NAMED:] = ["And more: --findings lists them all."] * (len(lines) > _MOST_NAMED)
    return Remarks("Failing documents", lines, "alarm")


def model_usage(usage: Mapping[str, RoleUsage]) -> Remarks:
    lines = []
    for role, used in usage.items():
        cached = f" and {used.cached_calls:,} cached" if used.cached_calls else ""
        lines.append(
            f"{role} ({', '.join(used.models)}): {counted(used.calls, 'call')}{cached}, "
            f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out, {_cost(used.cost)}"
        )
        lines += [f"{role}: {note}" for note in used.notes]
    costs = [used.cost for used in usage.values() if used.cost is not None]
    if len(costs) == len(usage) > 1:
        lines.append(f"in all: {_cost(sum(costs))}")
    return Remarks("Model usage", lines)


def _cost(dollars: float | None) -> str:
    if dollars is None:
        return "price unknown"
    return f"${dollars:,.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"


def _failures(summary: RunSummary) -> Remarks:
    links = {}
    for result in (each for each in summary.results if each.failed):
        reasons = "; ".join(f"{why} ({count:,})" for why, count in result.failures.items())
        line = (
            f"{result.method} on {result.dataset}: {result.failed:,} of "
            f"{counted(result.documents, 'document')} failed" + (f": {reasons}" if reasons else ".")
        )
        links[line] = _links([result], "failed")
    return Remarks(
        "Failures", ["This run is incomplete."] * summary.incomplete + [*links], "alarm", links
    )


def _warnings(summary: RunSummary, *, brief: bool) -> Remarks:
    """With `brief`, reference lines' own are left out."""
    warned: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    best = {(verdict.dataset, verdict.best) for verdict in summary.comparison.verdicts}
    for index, result in sorted(
        enumerate(summary.results),
        key=lambda each: (is_reference(each[1]), (each[1].dataset, each[1].method) not in best),
    ):
        for warning in result.warnings:
            if warning.code != _SAID_IN_LIMITS:
                warned[warning.code][warning.message].append(index)
    lines, links, has_usable = [], {}, not all(map(is_reference, summary.results))
    for code, messages in warned.items():
        for message, indices in messages.items():
            results = [summary.results[index] for index in indices]
            if not (brief and has_usable and all(map(is_reference, results))):
                lines.append(_prefixed(_with_labels(message, summary), indices, summary))
                links[lines[-1]] = _links(results, WARNED.get(code, ""))
    return Remarks("Warnings", lines, "caution", links)


def _links(results: list[Result], outcome: str) -> list[tuple[str, str]]:
    """Each names the number of documents that it opens, from the list that it opens."""
    return [
        (
            f"Show {counted(number, 'document')}"
            + f" of {r.method} on {r.dataset}" * bool(results[1:]),
            documents_link(dataset=r.dataset, method=r.method, finding=outcome),
        )
        for r in results
        if (number := r.documents_with.get(outcome))
    ]


def _with_labels(message: str, summary: RunSummary) -> str:
    """`keep_retention` as the tables call it."""
    labels = {name: each.label for name, each in metrics_of(summary.results).items()}
    for result in summary.results:
        labels.pop(result.method, None)
    return re.sub(
        r"(?<![\w:=-])\w+_\w+(?![\w=])", lambda name: labels.get(name[0], name[0]), message
    )


def _gate(gate: GateOutcome) -> str:
    verdict = "Passed" if gate.passed else "FAILED"
    return f"{verdict} {gate.gate}, {gate.method} on {gate.dataset}: {gate.reason}"


def _frontiers(summary: RunSummary) -> list[str]:
    references = {result.method for result in summary.results if is_reference(result)}
    return [
        f"{frontier.dataset}: "
        + ", ".join(
            name + " (a reference line)" * (name in references) for name in frontier.methods
        )
        + f" (not beaten on both {_label(frontier.privacy_metric)} and "
        f"{_label(frontier.utility_metric)})"
        for frontier in summary.comparison.frontiers
    ]


def _nulls(summary: RunSummary) -> list[str]:
    """Explains each gap in the table, and each metric that an evaluator which ran left out."""
    shown = measured(summary.results)
    lacking: dict[tuple[str, str], dict[int, None]] = defaultdict(dict)
    for index, result in enumerate(summary.results):
        for metric in metrics_of(summary.results).values():
            ran = metric.evaluator in result.evaluators
            # An earlier release did not know every metric.
            is_due = (ran and metric.name in result.metrics) or metric in shown
            if is_due and value_of(result, metric.name) is None:
                label = metric.label if ran else f"the {metric.evaluator} metrics"
                lacking[result.why_null.get(metric.name, metric.why_null), label][index] = None
    gaps: dict[tuple[str, tuple[int, ...]], list[str]] = defaultdict(list)
    for (reason, label), indices in lacking.items():
        gaps[reason, tuple(indices)].append(label)
    return [
        _prefixed(f"{_separator(labels).join(labels)} ({reason})", indices, summary)
        for (reason, indices), labels in gaps.items()
    ]


def _separator(names: Iterable[str]) -> str:
    return "; " if any("," in name for name in names) else ", "


def _label(metric: str) -> str:
    return METRICS[metric].label if metric in METRICS else metric


def _prefixed(message: str, indices: Iterable[int], summary: RunSummary) -> str:
    return ": ".join(filter(None, [_where(indices, summary), message]))


def _where(indices: Iterable[int], summary: RunSummary) -> str:
    """The shortest true account of which results are meant. Nothing, for all."""
    every = [(result.dataset, result.method) for result in summary.results]
    about = {every[index] for index in indices}
    if about == set(every):
        return ""
    datasets = dict.fromkeys(dataset for dataset, method in every if (dataset, method) in about)
    methods = dict.fromkeys(method for dataset, method in every if (dataset, method) in about)
    if about == {pair for pair in every if pair[0] in datasets}:
        return f"On {', '.join(datasets)}"
    if about == {pair for pair in every if pair[1] in methods}:
        return f"For {', '.join(methods)}"
    return "For " + ", ".join(f"{m} on {d}" for d, m in every if (d, m) in about)
