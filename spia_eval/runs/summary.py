"""Gathers a run's records, as they stream past, into its summary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from spia_eval.evaluators.base import Caveat
from spia_eval.evaluators.catalog import METRICS_OF
from spia_eval.runs.plan import OFFLINE, Plan
from spia_eval.runs.results import make_result
from spia_eval.stats.comparison import compare_results
from spia_eval.stats.gates import Gate, check_gates, check_no_drop
from spia_eval.stats.tally import TalliedResult, Tally
from spia_eval.store.schema import Record, Result, RoleUsage, RunSummary
from spia_eval.version import __version__

_RULE_BASED = ("cpr_rules", "cpr_chance", "rouge_l")
_DEVELOPED_ON = {"tab": "72 of tab's 144", "panorama-full": "190 of panorama-full's 531"}
_DISTINCT_FAILURES = 1_000


@dataclass(frozen=True)
class Checks:
    """What the results are held against."""

    baseline: str | None
    gates: Sequence[Gate]
    max_failures: int
    earlier: Sequence[TalliedResult] | None


class Summarizer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
        self._failures: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        # Asked first: a bad key or model then stops the run before any work.
        self._judge_caveat = _probe_judge(plan)

    def add(self, record: Record) -> None:
        self._tallies[record.dataset, record.method].add(record)
        failures = self._failures[record.dataset, record.method]
        for stage, reason in record.errors.items():
            if len(failures) < _DISTINCT_FAILURES:
                failures[f"{stage}: {reason}"] += 1

    def summary(self, checks: Checks) -> RunSummary:
        plan, settings = self._plan, self._plan.settings
        scored: list[TalliedResult] = []
        for dataset in plan.datasets:
            for method in plan.methods:
                row = dataset.name, method.label
                tally, failures = self._tallies[row], self._failures[row]
                result = make_result(plan, dataset, method, tally, failures, self._judge_caveat)
                scored.append((result, tally))
        results = [result for result, _ in scored]
        gates = check_gates(checks.gates, scored, settings.seed)
        if checks.earlier is not None:
            gates += check_no_drop(checks.earlier, scored, settings.seed)
        usage = settings.models.usage() if settings.uses_models else {}
        failed = sum(result.failed for result in results)
        return RunSummary(
            kind=plan.kind,
            version=__version__,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            seed=settings.seed,
            results=results,
            comparison=compare_results(scored, baseline=checks.baseline, seed=settings.seed),
            gates=gates,
            usage={role: RoleUsage.model_validate(used) for role, used in usage.items()},
            notes=_notes(plan, results),
            incomplete=failed > checks.max_failures or settings.cost_cap_reached,
        )


def _probe_judge(plan: Plan) -> Caveat | None:
    if plan.judge is None:
        return None
    problem = plan.judge.probe()
    judged = (metric.name for name in ("inference", "utility") for metric in METRICS_OF[name])
    voids = (*(name for name in judged if name not in _RULE_BASED), "attribute_protection")
    return Caveat("unreliable_judge", problem, voids) if problem else None


def _notes(plan: Plan, results: Sequence[Result]) -> list[str]:
    notes = [note for dataset in plan.datasets for note in dataset.notes]
    for result in results:
        if result.settings.get("adversary") == OFFLINE and result.dataset in _DEVELOPED_ON:
            notes.append(
                f"The offline adversary was developed on {_DEVELOPED_ON[result.dataset]} documents."
            )
    if plan.settings.cost_cap_reached:
        notes.append(
            "The cost cap was reached. Repeat the command with a higher --max-cost to carry on; "
            "calls that were answered are not paid for again."
        )
    return list(dict.fromkeys(notes))
