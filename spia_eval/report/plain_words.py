"""The result in plain words, for a reader who knows none of the metrics."""

from dataclasses import dataclass

from spia_eval.report.groups import ResultGroup, groups_of, is_audit
from spia_eval.report.numbers import counted, percent
from spia_eval.report.topics import is_voided, value_of
from spia_eval.store.schema import Result, RunSummary

# What 1 minus each metric is a share of.
_SHARES = {
    "cpr": "Facts about the people that an adversary still inferred",
    "token_recall": "Identifying words left readable",
    "documents_clean": "Documents still showing a direct identifier, of those with one",
    "attribute_protection": "Attributes to be hidden that an adversary still inferred",
    "groups_broken": "Groups of cues that may still reveal an attribute to be hidden",
    "identifiers_removed": "Card numbers, phone numbers and the like left in the output",
    "rouge_l": "Wording changed",
}
_YARDSTICKS = {
    "none": "leaves the text as it is",
    "oracle": "is told the marked spans, and masks exactly those",
}
_NOT_BRIEF = ("documents_clean", "rouge_l")
_ON_ORIGINAL = {"cpr": "cpr_original", "attribute_protection": "attribute_protection_original"}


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
        if any(value_of(result, name) is not None for name in _ON_ORIGINAL)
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
    for metric, subject in _SHARES.items():
        scored = [(v, r) for r in group.results if (v := value_of(r, metric)) is not None]
        if scored and not (brief and metric in _NOT_BRIEF):
            shares = [(named(result), percent(1 - value)) for value, result in scored]
            results = [result for _, result in scored]
            doubtful = any(is_voided(result, metric) for result in results)
            statements.append(Statement(subject, shares, _aside(results, metric), doubtful))
    return statements


def _aside(results: list[Result], metric: str) -> str:
    voided = [result.method for result in results if is_voided(result, metric)]
    if voided:
        where = "" if len(voided) == len(results) else f" for {_listed(voided)}"
        return f"not to be trusted{where}: see the warnings"
    if metric == "cpr" and is_audit(results[0]):
        return "of those that it read in the originals"
    values = (value_of(result, _ON_ORIGINAL.get(metric, "")) for result in results)
    shares = {percent(1 - value) for value in values if value is not None}
    return f"{shares.pop()} from the untouched text" if len(shares) == 1 else ""


def _few(names: list[str], noun: str) -> str:
    short = 0 < len(names) <= 2 and len("".join(names)) <= 60
    return _listed(names) if short else counted(len(names), noun)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
