"""Each dataset's verdict in plain words. Every figure in it is better when higher."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from spia_eval.causes.leaks import KINDS
from spia_eval.causes.names import in_sentence, listed
from spia_eval.evaluators.base import Metric
from spia_eval.report.blocks import Figure
from spia_eval.report.groups import ResultGroup, groups_of, is_audit
from spia_eval.report.links import documents_link
from spia_eval.report.numbers import counted, p_value, percent
from spia_eval.report.topics import Part, is_voided, measured, parts_of, plain_title, value_of
from spia_eval.stats.comparability import is_reference
from spia_eval.stats.verdicts import LEAST
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Difference, Result, RunSummary, Verdict

_MOST_COLUMNS = 5
# An outcome -> its topic, and what its documents did.
_STILL_OPEN = {
    **{name: ("Still leaks", kind.outcome) for name, kind in KINDS.items() if kind.outcome},
    "failed": ("Failed", "failed, and may have leaked in full"),
    "unchecked": ("Unchecked", "could not be fully checked"),
}


@dataclass(frozen=True)
class Statement:
    topic: str
    words: str
    alarming: bool = False
    link: str = ""


@dataclass(frozen=True)
class Standing:
    """One method's row."""

    method: str
    # best, tied, reference, unranked, or nothing.
    place: str
    scores: list[Figure | None]
    parts: list[Part]


@dataclass(frozen=True)
class WordedVerdict:
    about: str
    headline: str
    # The first in its ranking.
    leader: Result
    statements: list[Statement]
    metrics: list[Metric]
    standings: list[Standing]


def decisions(summary: RunSummary) -> list[WordedVerdict]:
    return list(map(_decision, groups_of(summary)))


def _decision(group: ResultGroup) -> WordedVerdict:
    results, known, verdict = group.best_first(), metrics_of(group.results), group.verdict
    metrics = _columns(results, verdict)
    standings = [
        Standing(
            result.method,
            _place(result, verdict),
            [_score(result, metric) for metric in metrics],
            parts_of(result, metrics[0]) if metrics else [],
        )
        for result in results
    ]
    statements = list(_statements(results, verdict, known))
    first, headline = results[0], _headline(results, verdict)
    return WordedVerdict(
        group.title_and_size + group.description, headline, first, statements, metrics, standings
    )


def _columns(results: list[Result], verdict: Verdict | None) -> list[Metric]:
    """The figure that decides, the other plain ones, and the cost."""
    having = [m for m in measured(results) if not m.control and not m.lower_is_better]
    deciding = verdict.metric if verdict else None
    privacy = sorted(
        (
            m
            for m in having
            if m.name == deciding or (m.shortfall and (m.watched or m.privacy_axis))
        ),
        key=lambda m: (m.name != deciding, m.privacy_axis or 9),
    )
    costs = _costs(results, verdict)
    return [*privacy[: _MOST_COLUMNS - len(costs)], *costs] or having[:_MOST_COLUMNS]


def _costs(results: list[Result], verdict: Verdict | None) -> list[Metric]:
    """One for each evaluator that measures what is kept, and whatever else rules a method out."""
    chosen = verdict.utility_metric if verdict else None
    costs: dict[str, Metric] = {}
    for metric in sorted(measured(results), key=lambda m: (m.name != chosen, m.utility_axis)):
        if metric.utility_axis:
            costs.setdefault(metric.evaluator, metric)
    floors = (metric for metric in measured(results) if metric.name in LEAST)
    return list(dict.fromkeys([*costs.values(), *floors]))


def _score(result: Result, metric: Metric) -> Figure | None:
    value = value_of(result, metric.name)
    return None if value is None else Figure(percent(value), None, is_voided(result, metric.name))


def _place(result: Result, verdict: Verdict | None) -> str:
    if is_reference(result):
        return "reference"
    if verdict is None:
        return ""
    if result.method in verdict.unranked:
        return "unranked"
    if verdict.tied_with and result.method in (verdict.best, *verdict.tied_with):
        return "tied"
    return "best" if result.method == verdict.best and len(verdict.ranking) > 1 else ""


def _headline(results: list[Result], verdict: Verdict | None) -> str:
    if verdict is None:
        return "No verdict was saved with this run; spia-eval compare RUN gives one"
    if verdict.best is None:
        return (
            "No method can be recommended" if verdict.unranked else "Only reference lines were run"
        )
    if verdict.tied_with:
        tie = f"{listed([verdict.best, *verdict.tied_with])} cannot be told apart on protection"
        kept = {r.method: value_of(r, verdict.utility_metric or "") or 0 for r in results}
        keeps_more = all(kept[verdict.best] > kept[other] for other in verdict.tied_with)
        return tie + f"; {verdict.best} keeps more of the text" * keeps_more
    if len(verdict.ranking) > 1:
        return f"{verdict.best} protects most{' of the usable methods' * bool(verdict.unranked)}"
    metric = metrics_of(results)[verdict.metric or ""]
    words = in_sentence(plain_title(metric))
    return f"{verdict.best} scores {percent(verdict.ranking[verdict.best])} on {words}"


def _statements(
    results: list[Result], verdict: Verdict | None, known: Mapping[str, Metric]
) -> Iterator[Statement]:
    first = results[0]
    metric = known.get(verdict.metric or "") if verdict else None
    if verdict and verdict.best and metric:
        yield _protection(first, verdict, metric)
        if len(verdict.ranking) > 1:
            yield _lead(verdict, list(verdict.ranking)[1], metric)
        yield _cost(results[: min(len(verdict.ranking), 2)], _costs(results, verdict))
    for method, why in verdict.unranked.items() if verdict else ():
        yield Statement("Not ranked", f"{method}: {why}.", alarming=True)
    yield from _still_open(first, named=len(results) > 1)
    if metric and value_of(first, metric.name) is not None:
        yield _trust(first, metric)


def _protection(best: Result, verdict: Verdict, metric: Metric) -> Statement:
    ranked, reported = verdict.ranking[best.method], value_of(best, metric.name) or 0
    words = f"{plain_title(metric)}: {percent(reported)}"
    if (untouched := value_of(best, metric.on_original)) is not None:
        words += f", against {percent(untouched)} for untouched text"
    if percent(ranked) != percent(reported):
        words += f"; {percent(ranked)} with failed and unchecked documents counted as leaked"
    useless = ranked <= (untouched or 0)
    return Statement("Protection", f"{words}.{' That is no gain.' * useless}", alarming=useless)


def _lead(verdict: Verdict, rival: str, metric: Metric) -> Statement:
    lead = next((each for each in verdict.leads if each.baseline == rival), None)
    if lead is None:
        return Statement(
            "Tie", f"{verdict.best} and {rival} could not be tested against each other."
        )
    size = f"{_in_points(lead)}, {p_value(lead.p_holm)}"
    if rival in verdict.tied_with:
        return Statement(
            "Tie", f"The gap between {verdict.best} and {rival} may be chance: {size}."
        )
    scope = "with this adversary" if metric.on_original else "on this figure"
    return Statement("Lead", f"Its lead over {rival} is real {scope}: {size}.")


def _in_points(lead: Difference) -> str:
    digits = 0 if abs(lead.value) >= 0.03 else 1
    value, low, high = (f"{100 * each:z.{digits}f}" for each in (lead.value, lead.low, lead.high))
    return f"{value} points ({low} to {high})"


def _cost(leaders: list[Result], costs: list[Metric]) -> Statement:
    said = []
    for metric in costs:
        kept = [(r.method, v) for r in leaders if (v := value_of(r, metric.name)) is not None]
        shares = [percent(v) + f" with {method}" * (len(leaders) > 1) for method, v in kept]
        said += [f"{plain_title(metric)}: {', '.join(shares)}."] * bool(shares)
    return Statement("Cost", " ".join(said) or "What it costs in meaning was not measured.")


def _still_open(result: Result, *, named: bool) -> Iterator[Statement]:
    counts = {**result.documents_with, "failed": result.failed}
    whose, of_all = f"With {result.method}, " * named, f"of {counted(result.documents, 'document')}"
    for finding, (topic, words) in _STILL_OPEN.items():
        if number := counts.get(finding):
            link = documents_link(dataset=result.dataset, method=result.method, finding=finding)
            yield Statement(topic, f"{whose}{number:,} {of_all} {words}.", True, link)


def _trust(result: Result, metric: Metric) -> Statement:
    if not metric.on_original:
        return Statement(
            "Trust", "No adversary decided this. What is masked may still be inferred."
        )
    who = f"The adversary ({result.settings.get('adversary', 'unnamed')})"
    if is_voided(result, metric.name):
        return Statement("Trust", f"{who} cannot be trusted here: see the warnings.", alarming=True)
    recovered, missed = value_of(result, metric.strength), value_of(result, metric.on_original)
    if recovered is None and missed is not None:
        recovered = 1 - missed
    if recovered is None or is_audit(result):
        return Statement("Trust", f"{who} is of unknown strength here.")
    chance = value_of(result, metric.by_chance)
    guessing = "" if chance is None else f", and {percent(1 - chance)} by guessing"
    words = f"{who} recovers {percent(recovered)} from untouched text{guessing}."
    return Statement("Trust", words)
