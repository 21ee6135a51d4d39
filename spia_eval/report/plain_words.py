"""What a run is, and what its figures cannot show, for a reader who knows none of the metrics."""

from spia_eval.causes.names import listed
from spia_eval.report.groups import is_audit
from spia_eval.report.numbers import counted
from spia_eval.report.topics import measured
from spia_eval.stats.comparability import REFERENCES
from spia_eval.store.schema import RunSummary


def headline(summary: RunSummary) -> str:
    methods = list(dict.fromkeys(result.method for result in summary.results))
    datasets = list(dict.fromkeys(result.dataset for result in summary.results))
    subject = f"{_few(methods, 'method')} on {_few(datasets, 'dataset')}"
    return f"Audit of {subject}" if summary.kind == "audit" else subject


def references(summary: RunSummary) -> list[str]:
    """Explains the methods that are there to be measured against, and not to be used."""
    kinds = {result.method: result.settings.get("method", "") for result in summary.results}
    return [f"{name} {REFERENCES[kind]}" for name, kind in kinds.items() if kind in REFERENCES]


def limits(summary: RunSummary, *, brief: bool = False) -> list[str]:
    """What the figures cannot show."""
    inferred = [
        result
        for result in summary.results
        if any(metric.on_original for metric in measured([result]))
    ]
    adversaries = list(dict.fromkeys(r.settings.get("adversary", "unnamed") for r in inferred))
    said = []
    if adversaries:
        what = (
            f"The adversary ({listed(adversaries)}) is a program that reads the output and tries "
            "to profile the people in it. "
        )
        caution = "A stronger adversary would find more, so real protection may be much lower."
        said.append(caution if brief else what + caution)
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


def _few(names: list[str], noun: str) -> str:
    short = 0 < len(names) <= 2 and len("".join(names)) <= 60
    return listed(names) if short else counted(len(names), noun)
