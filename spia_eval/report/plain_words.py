"""The result in plain words, for a reader who knows none of the metrics."""

from dataclasses import dataclass

from spia_eval.evaluators.base import Metric
from spia_eval.report.groups import ResultGroup, groups_of, is_audit
from spia_eval.report.numbers import counted, percent
from spia_eval.report.topics import is_voided, measured, value_of
from spia_eval.store.schema import Result, RunSummary

_YARDSTICKS = {
    "none": "leaves the text as it is",
    "oracle": "is told the marked spans, and masks exactly those",
}


@dataclass(frozen=True)
class Statement:
    subject: str
    # (method, percentage). A method that stands alone is not named.
    shares: list[tuple[str, str]]
    aside: str
    # A failure or a warning stands against taking it at its word.
    doubtful: bool

    def __str__(self) -> str:
        shares = ", ".join(
            f"{share} with {method}" if method else share for method, share in self.shares
        )
        return f"{self.subject}: {shares}" + (f" ({self.aside})" if self.aside else "")


@dataclass(frozen=True)
class Finding:
    about: str
    statements: list[Statement]


def headline(summary: RunSummary) -> str:
    methods = list(dict.fromkeys(result.method for result in summary.results))
    datasets = list(dict.fromkeys(result.dataset for result in summary.results))
    subject = f"{_few(methods, 'method')} on {_few(datasets, 'dataset')}"
    return f"Audit of {subject}" if summary.kind == "audit" else subject


def findings(summary: RunSummary, *, brief: bool = False) -> list[Finding]:
    """One for each dataset that has something to state."""
    return [
        Finding(group.title_and_size, statements)
        for group in groups_of(summary)
        if (statements := _statements(group, brief))
    ]


def yardsticks(summary: RunSummary) -> list[str]:
    """Explains the methods that are there to be measured against, and not to be used."""
    kinds = {result.method: result.settings.get("method", "") for result in summary.results}
    return [f"{name} {_YARDSTICKS[kind]}" for name, kind in kinds.items() if kind in _YARDSTICKS]


def limits(summary: RunSummary) -> list[str]:
    """What the figures cannot show. Every format says so."""
    inferred = [
        result
        for result in summary.results
        if any(metric.on_original for metric in measured([result]))
    ]
    adversaries = list(dict.fromkeys(r.settings.get("adversary", "unnamed") for r in inferred))
    said = []
    if adversaries:
        said.append(
            f"The adversary ({_listed(adversaries)}) is a program that reads the output and tries "
            "to profile the people in it. A stronger adversary would find more, so real "
            "protection may be much lower than shown."
        )
    if any(result.settings.get("protocol") == "paper" for result in summary.results):
        said.append(
            "The paper protocol follows SPIA's published scripts, which count some readable words "
            "as masked. Use it to compare with published figures, and strict to decide."
        )
    if any(map(is_audit, summary.results)):
        stand_in = (
            "so the adversary's own reading of each original stands in for gold labels, and "
            "whatever it misses there is not counted"
            if inferred
            else "and only what the scan recognises is counted"
        )
        said.append(
            f"Nobody labelled these documents, {stand_in}. "
            "An audit can show that a text leaks. It cannot show that it does not."
        )
    return said


def _statements(group: ResultGroup, brief: bool) -> list[Statement]:
    def named(result: Result) -> str:
        return result.method if len(group.results) > 1 else ""

    failed = [(named(r), f"{r.failed:,}") for r in group.results if r.failed]
    aside = "they may have leaked in full; the figures leave out what could not be scored"
    statements = (
        [Statement("Documents that failed", failed, aside, doubtful=True)] if failed else []
    )
    for metric in sorted(
        measured(group.results), key=lambda m: (m.utility_axis, m.privacy_axis or 9)
    ):
        scored = [(v, r) for r in group.results if (v := value_of(r, metric.name)) is not None]
        is_brief = metric.main and not metric.utility_axis
        if metric.shortfall and (is_brief or not brief):
            shares = [(named(result), percent(1 - value)) for value, result in scored]
            results = [result for _, result in scored]
            doubtful = any(is_voided(result, metric.name) for result in results)
            aside = _aside(results, metric)
            statements.append(Statement(metric.shortfall, shares, aside, doubtful))
    return statements


def _aside(results: list[Result], metric: Metric) -> str:
    voided = [result.method for result in results if is_voided(result, metric.name)]
    if voided:
        where = "" if len(voided) == len(results) else f" for {_listed(voided)}"
        return f"not to be trusted{where}: see the warnings"
    if metric.on_original and is_audit(results[0]):
        return "of those that it read in the originals"
    values = (value_of(result, metric.on_original) for result in results)
    shares = {percent(1 - value) for value in values if value is not None}
    return f"{shares.pop()} from the untouched text" if len(shares) == 1 else ""


def _few(names: list[str], noun: str) -> str:
    short = 0 < len(names) <= 2 and len("".join(names)) <= 60
    return _listed(names) if short else counted(len(names), noun)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
