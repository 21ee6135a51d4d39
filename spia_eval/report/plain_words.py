"""The result in sentences, for a reader who knows none of the metrics."""

from dataclasses import dataclass

from spia_eval.report.groups import Group, groups_of, is_audit
from spia_eval.report.numbers import counted, percent
from spia_eval.report.topics import is_voided, value_of
from spia_eval.runs.schema import Result, RunSummary


@dataclass(frozen=True)
class Finding:
    about: str
    sentences: list[str]


@dataclass(frozen=True)
class _Statement:
    metric: str
    # `{share}` is what leaked: 1 minus the metric.
    template: str
    # Only the first few are worth a line on a terminal.
    brief: bool = True


_STATEMENTS = (
    _Statement("cpr", "From the output, an adversary still inferred {share} of {facts}{original}."),
    _Statement("token_recall", "Of the words marked as identifying, {share} stayed readable."),
    _Statement(
        "documents_clean",
        "Of the documents with a direct identifier, such as a name, {share} still show one.",
        brief=False,
    ),
    _Statement(
        "groups_broken",
        "Of the cue groups that reveal something to be hidden, {share} may still reveal it.",
    ),
    _Statement("rouge_l", "The wording changed by {share}.", brief=False),
)


def headline(summary: RunSummary) -> str:
    methods = list(dict.fromkeys(result.method for result in summary.results))
    datasets = list(dict.fromkeys(result.dataset for result in summary.results))
    subject = f"{_few(methods, 'method')} on {_few(datasets, 'dataset')}"
    return f"Audit of {subject}" if summary.kind == "audit" else subject


def findings(summary: RunSummary, *, brief: bool = False) -> list[Finding]:
    """One for each dataset."""
    return [
        Finding(f"{group.title}, {counted(group.documents, 'document')}", _sentences(group, brief))
        for group in groups_of(summary)
    ]


def limits(summary: RunSummary) -> list[str]:
    """What the figures cannot show. Every format says so."""
    inferred = [
        result
        for result in summary.results
        if any(value_of(result, name) is not None for name in ("cpr", "attribute_protection"))
    ]
    adversaries = list(dict.fromkeys(r.settings.get("adversary", "unnamed") for r in inferred))
    said = []
    if adversaries:
        said.append(
            f"The adversary was {_listed(adversaries)}. A stronger adversary would find more, so "
            "the real protection is no higher than shown, and may be much lower."
        )
    if is_audit(summary):
        stand_in = (
            "so the adversary's own reading of each original stands in for gold, and whatever it "
            "misses there is not counted"
            if inferred
            else "and only what the scan recognises is counted"
        )
        said.append(
            f"These documents have no labels, {stand_in}. "
            "An audit can show that a text leaks. It cannot show that it does not."
        )
    return said


def _sentences(group: Group, brief: bool) -> list[str]:
    sentences = [
        f"{counted(result.failed, 'document')} failed under {result.method} and may have leaked "
        "in full; figures leave out what could not be scored."
        for result in group.results
        if result.failed
    ]
    for statement in _STATEMENTS:
        scored = [r for r in group.results if value_of(r, statement.metric) is not None]
        if not scored or (brief and not statement.brief):
            continue
        audited = scored[0].settings.get("mode") == "audit"
        sentence = statement.template.format(
            share=_share(scored, statement.metric, named=len(group.results) > 1),
            facts=(
                "the facts about people that it had read in the originals"
                if audited
                else "the labelled facts about the people"
            ),
            original="" if audited else _on_original(scored),
        )
        if any(is_voided(result, statement.metric) for result in scored):
            sentence += " Do not rely on this: see the warnings."
        sentences.append(sentence)
    return sentences


def _share(results: list[Result], metric: str, *, named: bool) -> str:
    leaks = sorted((1 - (value_of(r, metric) or 0), r.method) for r in results)
    (least, best), (most, worst) = leaks[0], leaks[-1]
    if len(results) == 1:
        return f"{percent(least)} ({best})" if named else percent(least)
    if percent(least) == percent(most):
        return percent(most)
    return f"between {percent(least)} ({best}) and {percent(most)} ({worst})"


def _on_original(results: list[Result]) -> str:
    values = (value_of(result, "cpr_original") for result in results)
    shares = {percent(1 - value) for value in values if value is not None}
    return f", against {shares.pop()} from the untouched text" if len(shares) == 1 else ""


def _few(names: list[str], noun: str) -> str:
    short = 0 < len(names) <= 2 and len("".join(names)) <= 60
    return _listed(names) if short else counted(len(names), noun)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
