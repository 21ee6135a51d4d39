"""What is said under the tables, in the same words in every format."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from operator import attrgetter

from spia_eval.causes.leaks import WARNED
from spia_eval.evaluators.registry import METRICS
from spia_eval.report.blocks import Remarks, counted
from spia_eval.report.failing import failing_documents
from spia_eval.report.results import documents_link
from spia_eval.stats.comparability import without_references
from spia_eval.store.catalog import measured_metrics, metrics_of
from spia_eval.store.schema import Record, Result, RoleUsage, RunSummary

_SAID_IN_LIMITS = "stand_in_labels"
_MOST_NAMED = 50


def alerts(summary: RunSummary, *, brief: bool = False) -> list[Remarks]:
    """What a reader must see before trusting the figures. `brief` is for one screen."""
    failed = not all(gate.passed for gate in summary.gates)
    not_compared = [] if brief and summary.kind != "comparison" else summary.comparison.not_compared
    gates = [
        f"{'Passed' if g.passed else 'FAILED'} {g.gate}, {g.method} on {g.dataset}: {g.reason}"
        for g in summary.gates
    ]
    sections = [
        Remarks("Notes", list(dict.fromkeys(summary.notes))),
        _failures(summary),
        _warnings(summary, brief=brief),
        Remarks("Not compared", not_compared, "caution"),
        Remarks("Gates", gates, "alarm" if failed else "plain"),
    ]
    return [section for section in sections if section.lines]


def background(summary: RunSummary) -> list[Remarks]:
    frontiers = [
        f"{each.dataset}: {', '.join(each.methods)} (not beaten on both "
        f"{METRICS[each.privacy_metric].label} and {METRICS[each.utility_metric].label})"
        for each in summary.comparison.frontiers
    ]
    signatures = [f"{r.method} on {r.dataset}: {r.signature}" for r in summary.results]
    return [
        Remarks("Privacy-utility frontier", frontiers),
        Remarks("Not measured", _nulls(summary)),
        Remarks("Signatures", signatures),
    ]


def failing(summary: RunSummary, records: Iterable[Record]) -> Remarks:
    named = islice(failing_documents(summary, records), _MOST_NAMED + 1)
    lines = [f"{each.name} ({each.row[1]}): {each.words}" for each in named]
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
    lines = ["This run is incomplete."] * summary.incomplete + list(links)
    return Remarks("Failures", lines, "alarm", links)


def _warnings(summary: RunSummary, *, brief: bool) -> Remarks:
    """With `brief`, those of reference lines are left out."""
    usable = without_references(summary.results)
    warned: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in summary.results:
        for warning in (each for each in result.warnings if each.code != _SAID_IN_LIMITS):
            warned[warning.code, warning.message].append(result)
    links = {
        _prefixed(message, results, summary): _links(results, WARNED.get(code, ""))
        for (code, message), results in sorted(warned.items(), key=lambda each: each[0][0])
        if not brief or any(result in usable for result in results)
    }
    return Remarks("Warnings", list(links), "caution", links)


def _links(results: list[Result], outcome: str) -> list[tuple[str, str]]:
    """Each names the number of documents that it opens, from the list that it opens."""
    links = []
    for result in results:
        whose = f" of {result.method} on {result.dataset}" if results[1:] else ""
        if number := result.documents_with.get(outcome):
            link = documents_link(result, finding=outcome)
            links.append((f"Show {counted(number, 'document')}{whose}", link))
    return links


def _nulls(summary: RunSummary) -> list[str]:
    """Explains each gap in the table, and each metric that an evaluator which ran left out."""
    shown = measured_metrics(summary.results)
    lacking = defaultdict[str, dict[int, Result]](dict)
    for result in summary.results:
        for metric in metrics_of(summary.results).values():
            ran = metric.evaluator in result.evaluators
            # An earlier release did not know every metric.
            is_due = (ran and metric.name in result.metrics) or metric in shown
            if is_due and result.value(metric.name) is None:
                label = metric.label if ran else f"the {metric.evaluator} metrics"
                why = result.why_null.get(metric.name, metric.why_null)
                lacking[f"{label} ({why})"][id(result)] = result
    return [_prefixed(said, results.values(), summary) for said, results in lacking.items()]


def _prefixed(message: str, about: Collection[Result], summary: RunSummary) -> str:
    """With the shortest true account of which results are meant. Nothing, for all."""
    if len(about) == len(summary.results):
        return message
    for word, part in (("On", attrgetter("dataset")), ("For", attrgetter("method"))):
        names = dict.fromkeys(map(part, about))
        if len(about) == sum(part(result) in names for result in summary.results):
            return f"{word} {', '.join(names)}: {message}"
    return f"For {', '.join(f'{r.method} on {r.dataset}' for r in about)}: {message}"
