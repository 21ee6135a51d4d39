"""A run in plain words: which method to choose, what to fix, and what its figures cannot show."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from spia_eval.causes.leaks import KINDS
from spia_eval.causes.names import in_sentence, listed
from spia_eval.evaluators.base import Metric
from spia_eval.report.blocks import Figure, counted, p_value, percent
from spia_eval.report.results import ResultGroup, documents_link, groups_of, plain_title
from spia_eval.stats.comparability import REFERENCES, is_reference, voided, without_references
from spia_eval.stats.verdicts import LEAST
from spia_eval.store.catalog import measured_metrics, metrics_of
from spia_eval.store.schema import Cause, Result, RunSummary, Verdict

_MOST_COLUMNS = 5
# The share of documents with a direct identifier from which no method is called safe enough.
_UNSAFE = 0.1
# An outcome -> its topic, and what its documents did.
_STILL_OPEN = {
    **{name: ("Still leaks", kind.outcome) for name, kind in KINDS.items() if kind.outcome},
    "failed": ("Failed", "failed, and may have leaked in full"),
    "unchecked": ("Unchecked", "could not be fully checked"),
}


class Statement(NamedTuple):
    topic: str
    words: str
    alarming: bool = False
    link: str = ""


class WordedVerdict:
    """One dataset's verdict. Every figure in it is better when higher."""

    def __init__(self, group: ResultGroup) -> None:
        self.about = group.title_and_size + group.description
        self.results, self._verdict = group.best_first(), group.verdict
        self.leader, self._measured = self.results[0], measured_metrics(group.results)
        self._deciding = metrics_of(group.results).get(group.verdict.metric or "")
        self.metrics = self._columns()
        self.scores = {r.method: [_score(r, each) for each in self.metrics] for r in self.results}

    def place(self, result: Result) -> str:
        """best, tied, reference, unranked, or nothing."""
        verdict = self._verdict
        if is_reference(result):
            return "reference"
        if result.method in verdict.unranked:
            return "unranked"
        if verdict.tied_with and result.method in (verdict.best, *verdict.tied_with):
            return "tied"
        return "best" if result.method == verdict.best and len(verdict.ranking) > 1 else ""

    @property
    def headline(self) -> str:
        verdict, best = self._verdict, self._verdict.best
        if not verdict.methods:
            return "No verdict was saved with this run; spia-eval compare RUN gives one"
        if best is None or self._deciding is None:
            return (
                "No method can be recommended"
                if verdict.unranked
                else "Only reference lines were run"
            )
        if verdict.tied_with:
            tie = f"{listed([best, *verdict.tied_with])} cannot be told apart on protection"
            kept = {r.method: r.value(verdict.utility_metric) or 0 for r in self.results}
            keeps_more = all(kept[best] > kept[other] for other in verdict.tied_with)
            return tie + f"; {best} keeps more of the text" * keeps_more
        if len(verdict.ranking) > 1:
            return f"{best} protects most{' of the usable methods' * bool(verdict.unranked)}"
        words = in_sentence(plain_title(self._deciding))
        return f"{best} scores {percent(verdict.ranking[best])} on {words}"

    def statements(self) -> Iterator[Statement]:
        leader, verdict, metric = self.leader, self._verdict, self._deciding
        if verdict.best and metric:
            yield _protection(leader, verdict.ranking[leader.method], metric)
            if len(verdict.ranking) > 1:
                yield _lead(verdict, list(verdict.ranking)[1], metric)
            yield _cost(self.results[: min(len(verdict.ranking), 2)], self._costs())
        for method, why in verdict.unranked.items():
            yield Statement("Not ranked", f"{method}: {why}.", alarming=True)
        counts = {**leader.documents_with, "failed": leader.failed}
        whose = f"With {leader.method}, " if self.results[1:] else ""
        for finding, (topic, words) in _STILL_OPEN.items():
            if number := counts.get(finding):
                said = f"{whose}{number:,} of {counted(leader.documents, 'document')} {words}."
                yield Statement(topic, said, True, documents_link(leader, finding=finding))
        if metric and leader.value(metric.name) is not None:
            yield _trust(leader, metric)

    def _columns(self) -> list[Metric]:
        """The figure that decides, the other plain ones, and the cost."""
        having = [m for m in self._measured if not m.control and not m.lower_is_better]
        deciding, costs = self._verdict.metric, self._costs()
        plain = {m.name for m in having if m.shortfall and (m.watched or m.privacy_axis)}
        privacy = [m for m in having if m.name == deciding or m.name in plain]
        privacy.sort(key=lambda m: (m.name != deciding, m.privacy_axis or 9))
        return [*privacy[: _MOST_COLUMNS - len(costs)], *costs] or having[:_MOST_COLUMNS]

    def _costs(self) -> list[Metric]:
        """One for each evaluator that measures what is kept, and what else rules a method out."""
        chosen, costs = self._verdict.utility_metric, dict[str, Metric]()
        for metric in sorted(self._measured, key=lambda m: (m.name != chosen, m.utility_axis)):
            if metric.utility_axis:
                costs.setdefault(metric.evaluator, metric)
        floors = (metric for metric in self._measured if metric.name in LEAST)
        return list(dict.fromkeys([*costs.values(), *floors]))


def _score(result: Result, metric: Metric) -> Figure | None:
    value, is_voided = result.value(metric.name), bool(voided(result, metric.name))
    return None if value is None else Figure(percent(value), voided=is_voided)


def _protection(best: Result, ranked: float, metric: Metric) -> Statement:
    reported = best.value(metric.name) or 0
    words = f"{plain_title(metric)}: {percent(reported)}"
    if (untouched := best.value(metric.on_original)) is not None:
        words += f", against {percent(untouched)} for untouched text"
    if percent(ranked) != percent(reported):
        words += f"; {percent(ranked)} with failed and unchecked documents counted as leaked"
    useless = ranked <= (untouched or 0)
    return Statement("Protection", f"{words}.{' That is no gain.' * useless}", alarming=useless)


def _lead(verdict: Verdict, rival: str, metric: Metric) -> Statement:
    both = f"{verdict.best} and {rival}"
    lead = next((each for each in verdict.leads if each.baseline == rival), None)
    if lead is None:
        return Statement("Tie", f"{both} could not be tested against each other.")
    digits = 0 if abs(lead.value) >= 0.03 else 1
    value, low, high = (f"{100 * each:z.{digits}f}" for each in (lead.value, lead.low, lead.high))
    size = f"{value} points ({low} to {high}), {p_value(lead.p_holm)}"
    if rival in verdict.tied_with:
        return Statement("Tie", f"The gap between {both} may be chance: {size}.")
    scope = "with this adversary" if metric.on_original else "on this figure"
    return Statement("Lead", f"Its lead over {rival} is real {scope}: {size}.")


def _cost(leaders: list[Result], costs: list[Metric]) -> Statement:
    said = []
    for metric in costs:
        kept = [(r.method, v) for r in leaders if (v := r.value(metric.name)) is not None]
        if shares := [percent(v) + f" with {method}" * (len(leaders) > 1) for method, v in kept]:
            said.append(f"{plain_title(metric)}: {', '.join(shares)}.")
    return Statement("Cost", " ".join(said) or "What it costs in meaning was not measured.")


def _trust(result: Result, metric: Metric) -> Statement:
    trust, who = partial(Statement, "Trust"), f"The adversary ({result.adversary})"
    if not metric.on_original:
        return trust("No adversary decided this. What is masked may still be inferred.")
    if voided(result, metric.name):
        return trust(f"{who} cannot be trusted here: see the warnings.", alarming=True)
    recovered, missed = result.value(metric.strength), result.value(metric.on_original)
    if recovered is None and missed is not None:
        recovered = 1 - missed
    if recovered is None or result.is_audit:
        return trust(f"{who} is of unknown strength here.")
    chance = result.value(metric.by_chance)
    guessing = "" if chance is None else f", and {percent(1 - chance)} by guessing"
    return trust(f"{who} recovers {percent(recovered)} from untouched text{guessing}.")


def top_lines(summary: RunSummary) -> list[str]:
    groups, lines = [group for group in groups_of(summary) if group.verdict.methods], []
    if len(groups) > 1 and len({r.method for r in summary.results if not is_reference(r)}) > 1:
        lines.append(_best_overall(groups))
    if shares := list(_left_by_every_method(groups)):
        lines.append(
            "No usable method here is safe enough to release these texts as they are: a direct "
            f"identifier is left in at least {listed(shares)}."
        )
    return lines


def _best_overall(groups: Sequence[ResultGroup]) -> str:
    # For each group: the method to choose, and those that are tied with it.
    firsts = [(g, [g.verdict.best, *g.verdict.tied_with] if g.verdict.best else []) for g in groups]
    chosen = {methods[0] for _, methods in firsts if methods}
    always = [method for method in firsts[0][1] if all(method in each for _, each in firsts)]
    if not chosen:
        return "No method can be recommended on any dataset."
    if len(always) == 1:
        places = [f"{'tied for first' if m[1:] else 'first'} on {g.title}" for g, m in firsts]
        return f"{always[0]} is best overall: {listed(places)}."
    if always:
        choice = f"; {always[0]} is the choice on each dataset" if len(chosen) == 1 else ""
        return f"Overall, {listed(always)} cannot be told apart on protection{choice}."
    places = [f"{' or '.join(m) or 'no method'} on {g.title}{g.description}" for g, m in firsts]
    return f"Which method is best depends on the dataset: {'; '.join(places)}."


def _left_by_every_method(groups: Sequence[ResultGroup]) -> Iterator[str]:
    for group in groups:
        ranked = [r for r in group.results if r.method in group.verdict.ranking]
        usable = ranked or [r for r in group.results if not is_reference(r)]
        least = min((r.documents_with.get("identified", 0) for r in usable), default=0)
        documents = group.results[0].documents
        if least and least >= _UNSAFE * documents:
            yield f"{least:,} of {counted(documents, 'document')} of {group.title}"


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
    inferred = [r for r in summary.results if any(m.on_original for m in measured_metrics([r]))]
    said = []
    if adversaries := list(dict.fromkeys(r.adversary for r in inferred)):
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
    if any(result.is_audit for result in summary.results):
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


class Fix(NamedTuple):
    result: Result
    cause: Cause

    def __str__(self) -> str:
        figures = "; ".join(filter(None, [self.size, self.gain]))
        return f"{in_sentence(self.cause.title)} ({figures})"

    @property
    def size(self) -> str:
        cause = self.cause
        return f"{counted(cause.leaks, cause.unit)} in {counted(cause.documents, 'document')}"

    @property
    def gain(self) -> str:
        """Empty if no masking was tried."""
        if (trial := self.cause.trial) is None:
            return ""
        points = round(100 * trial.gain)
        gained = f"gains {counted(points, 'point')}" if points > 0 else "gains nothing"
        return f"masking {gained} for {percent(trial.words_masked)} of the words"

    @property
    def tried(self) -> str:
        if (trial := self.cause.trial) is None:
            return ""
        figure = in_sentence(plain_title(metrics_of([self.result])[trial.metric]))
        return (
            f"We masked these words in {trial.documents:,} of the "
            f"{counted(self.cause.documents, 'document')}. There, {figure} went from "
            f"{percent(trial.before)} to {percent(trial.after)}, and {percent(trial.words_masked)} "
            f"of the words were lost. The same adversary ({self.result.adversary}) that pointed "
            "at the words judged the result, so another may gain less."
        )


def fixes_of(result: Result) -> list[Fix]:
    """The most harmful first."""
    return [Fix(result, cause) for cause in sorted(result.causes, key=lambda cause: -cause.harm)]


def fix_lists(summary: RunSummary) -> Iterator[tuple[str, list[Fix], bool]]:
    """For each result: what it is, its fixes, and whether it is the first of its dataset."""
    for group in groups_of(summary):
        results = without_references(group.best_first())
        for number, result in enumerate(each for each in results if each.causes):
            yield f"{result.method} on {group.title}", fixes_of(result), number == 0
