"""Turns one method's tally on one dataset into a Result: metrics, signature and warnings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from adversaries.identifiers.kinds import plural
from adversaries.support.errors import InputError, describe, first_few
from spia_eval.anonymizers.registry import Method
from spia_eval.documents import Dataset
from spia_eval.evaluators.base import Caveat, Evaluator, Metric, applies, is_sliced
from spia_eval.evaluators.registry import METRICS, declared_metrics, offered
from spia_eval.runs.plan import Plan
from spia_eval.runs.signature import result_settings
from spia_eval.stats.intervals import TOLERANCE
from spia_eval.stats.repeats import Repeats
from spia_eval.stats.statistics import fill_in_estimates, small_sample_caveat, value_of
from spia_eval.stats.tally import Tally
from spia_eval.store.catalog import describe_metric, metrics_of
from spia_eval.store.schema import FAILED, Coverage, Estimate, Record, Result, ResultWarning

_DISTINCT_FAILURES = 1_000
_FAILURES_SHOWN = 5
_IDS_KEPT = 100


class Outcomes:
    """What became of one result's documents, beside their counts."""

    def __init__(self) -> None:
        self.reused = self.unchecked = 0
        self.unchecked_ids: dict[str, list[str]] = defaultdict(list)
        self.unchecked_by = Counter[str]()
        self._reasons = Counter[str]()
        self._failures = Counter[str]()
        # Documents by evaluator, why it did not judge them, and the counts that hold even so.
        self._not_judged = Counter[tuple[str, str, frozenset[str]]]()
        # Documents with strays, and with each kind of them: in the output (True) or in the id.
        self._with_strays = Counter[bool]()
        self._stray_kinds: dict[bool, Counter[str]] = defaultdict(Counter)

    def add(self, record: Record) -> None:
        self.reused += record.reused
        if record.strays:
            self._add_strays(record)
        if not (record.errors or record.unchecked):
            return
        for name, forfeit in record.forfeits.items():
            if why := record.unchecked.get(name) or (record.errors and FAILED):
                kept = (n for n in record.counts_of(name) if n not in forfeit and not is_sliced(n))
                self._not_judged[name, why, frozenset(kept)] += 1
        self.unchecked += bool(record.unchecked)
        self.unchecked_by.update(record.unchecked.keys())
        for reason in dict.fromkeys(record.unchecked.values()):
            self._reasons[reason] += 1
            if self._reasons[reason] <= _IDS_KEPT:
                self.unchecked_ids[reason].append(record.id)
        for stage, reason in record.errors.items():
            if len(self._failures) < _DISTINCT_FAILURES:
                self._failures[f"{stage}: {reason}"] += 1

    def commonest_failures(self) -> dict[str, int]:
        return dict(sorted(self._failures.items(), key=lambda f: (-f[1], f[0]))[:_FAILURES_SHOWN])

    def coverage(
        self, evaluator: str, metric: Metric, documents: int, unjudged: Mapping[str, float]
    ) -> Coverage:
        """`unjudged` is what the evaluator itself declares."""
        not_judged = Counter({why: round(number) for why, number in unjudged.items()})
        for (name, why, kept), number in self._not_judged.items():
            if name == evaluator and metric.over not in kept:
                not_judged[why] += number
        judged = max(0, documents - not_judged.total())
        return Coverage(judged=judged, not_judged=dict((+not_judged).most_common()))

    def caveats(self, documents: int) -> Iterator[Caveat]:
        for in_output, number in self._with_strays.items():
            kinds = sorted(self._stray_kinds[in_output].items())
            listed = ", ".join(f"{plural(kind)}: {count:,}" for kind, count in kinds)
            if in_output:
                yield Caveat(
                    "identifiers_of_others",
                    f"For {number:,} of {documents:,} documents the output holds an identifier "
                    f"from another document's original ({listed}). Each counts as leaked.",
                )
            else:
                yield Caveat(
                    "identifiers_in_ids",
                    f"{number:,} of {documents:,} ids hold an identifier ({listed}). An id travels "
                    "with its output, so each counts as left. Name a neutral column with "
                    "--id-column, or remove the ids.",
                )
        if self.unchecked:
            reasons = first_few(f"{n:,} {reason}" for reason, n in self._reasons.most_common())
            yield Caveat(
                "unchecked_documents",
                f"{self.unchecked:,} of {documents:,} documents were not checked by "
                f"{' and '.join(self.unchecked_by)}: {reasons}. Those metrics say little or "
                "nothing of them, so they count as fully leaked in their gates.",
            )

    def _add_strays(self, record: Record) -> None:
        found = {(each.span is not None, each.kind) for each in record.strays}
        self._with_strays.update({in_output for in_output, _ in found})
        for in_output, kind in found:
            self._stray_kinds[in_output][kind] += 1


class RunningResult:
    """One method's records on one dataset, as they stream past."""

    def __init__(self, repeats: int) -> None:
        self.tally, self.outcomes, self.repeats = Tally(), Outcomes(), Repeats(repeats)

    def add(self, record: Record) -> None:
        if joined := self.repeats.joined(record):
            self.tally.add(joined)
            self.outcomes.add(joined)


def make_result(
    plan: Plan,
    dataset: Dataset,
    method: Method,
    running: RunningResult,
    judge_caveat: Caveat | None,
    of_corpus: Iterable[Caveat],
) -> Result:
    tally, outcomes, seed = running.tally, running.outcomes, plan.settings.seed
    evaluators = [each for each in plan.evaluators if applies(each, dataset)]
    settings = result_settings(plan, dataset, method, evaluators)
    own = [m for each in plan.evaluators for m in declared_metrics(each) if m.name not in METRICS]
    result = Result(
        dataset=dataset.name,
        method=method.label,
        documents=tally.documents,
        failed=tally.failed,
        signature="|".join(f"{name}:{value}" for name, value in settings.items()),
        settings=settings,
        evaluators=[each.name for each in evaluators],
        metrics={name: Estimate() for name in (*METRICS, *(m.name for m in own))},
        plugin_metrics={metric.name: describe_metric(metric) for metric in own},
        failures=outcomes.commonest_failures(),
        unchecked=outcomes.unchecked,
        unchecked_documents=outcomes.unchecked_ids,
        reused_outputs=outcomes.reused,
        repeats=plan.repeats_of(method),
    )
    caveats: list[Caveat | None] = []
    if plan.context.judge and settings.get("judge", "none") != "none":
        caveats.append(judge_caveat)
    if "adversary" in settings:
        caveats += _adversary_caveats(plan, evaluators)
    caveats += [*outcomes.caveats(tally.documents), *of_corpus]
    for evaluator in evaluators:
        table = tally.tables[evaluator.name]
        totals = table.totals()
        for metric in evaluator.metrics:
            declared = evaluator.unjudged(metric.name, totals).items()
            unjudged = {why: number / result.repeats for why, number in declared}
            covered = outcomes.coverage(evaluator.name, metric, tally.documents, unjudged)
            result.coverage[metric.name] = covered
        if not len(table):
            continue
        if result.repeats > 1:
            by_seed = [each[evaluator.name] for each in running.repeats.totals]
            for metric in evaluator.metrics:
                result.by_seed[metric.name] = [value_of(metric, each) for each in by_seed]
        _check_formulas(evaluator.metrics, totals)
        fill_in_estimates(result, table, evaluator.metrics, seed)
        result.counts[evaluator.name] = {
            k: v for k, v in sorted(totals.items()) if not is_sliced(k)
        }
        caveats += [*evaluator.caveats(totals), small_sample_caveat(table, evaluator.metrics)]
    result.warnings = _warnings([caveat for caveat in caveats if caveat])
    result.why_null = _why_null(plan, dataset, result, outcomes)
    return result


def _adversary_caveats(plan: Plan, evaluators: Sequence[Evaluator]) -> list[Caveat]:
    """Gold labels show how much a hampered adversary misses. An audit cannot, so it is void."""
    warnings = [traits.warnings for traits in plan.context.adversaries.values()]
    blind = plan.settings.mode == "audit" and all(warnings)
    voids = tuple(m.name for each in evaluators if blind and each.reads for m in each.metrics)
    return [Caveat(*warning, voids) for each in warnings for warning in each.items()]


def _warnings(caveats: Sequence[Caveat]) -> list[ResultWarning]:
    """One warning for each code, voiding whatever any of its caveats voids."""
    warnings: dict[str, ResultWarning] = {}
    for caveat in caveats:
        first = ResultWarning(code=caveat.code, message=caveat.message)
        warning = warnings.setdefault(caveat.code, first)
        warning.voids += [name for name in caveat.voids if name not in warning.voids]
    return list(warnings.values())


def _check_formulas(metrics: Sequence[Metric], totals: Mapping[str, float]) -> None:
    for metric in metrics:
        if metric.name not in METRICS:
            try:
                value = value_of(metric, totals)
            except Exception as error:
                raise InputError(f"The metric {metric.name} failed: {describe(error)}.") from error
            if value is not None and not -TOLERANCE <= value <= 1 + TOLERANCE:
                raise InputError(f"The metric {metric.name} is {value:g}, and must be 0 to 1.")


def _why_null(plan: Plan, dataset: Dataset, result: Result, outcomes: Outcomes) -> dict[str, str]:
    mode = plan.settings.mode
    known = offered(mode) | {each.name: each for each in plan.evaluators}
    reasons = {}
    for name, metric in metrics_of([result]).items():
        evaluator = known.get(metric.evaluator)
        if evaluator is None:
            reason = "needs gold labels" if mode == "audit" else "measured by audit only"
        elif not applies(evaluator, dataset):
            reason = f"the dataset has no labelled {evaluator.labels}"
        elif evaluator.name not in result.evaluators:
            asked = plan.settings.evaluators
            reason = "left out by --evaluators" if asked else f"needs --evaluators {evaluator.name}"
        elif result.failed == result.documents:
            reason = "every document failed"
        elif outcomes.unchecked_by[evaluator.name] >= result.documents - result.failed:
            reason = "every document is unchecked"
        else:
            reason = metric.why_null
        if result.metrics[name].value is None:
            reasons[name] = reason
    return reasons
