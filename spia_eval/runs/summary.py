"""Gathers a run's records, as they stream past, into its summary."""

from datetime import UTC, datetime
from pathlib import Path

from spia_eval.evaluators.base import Caveat
from spia_eval.evaluators.registry import METRICS
from spia_eval.runs.plan import Plan
from spia_eval.runs.results import RunningResult, make_result
from spia_eval.runs.whole_run import ScoredCorpus
from spia_eval.stats.comparison import compare_results
from spia_eval.stats.gates import check_gates, check_no_drop
from spia_eval.stats.tally import TalliedResult
from spia_eval.store.schema import Record, Result, RoleUsage, RunSummary
from spia_eval.version import __version__


class Summarizer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._running = {
            (dataset.name, method.label): RunningResult(plan.repeats_of(method))
            for dataset in plan.datasets
            for method in plan.methods
        }
        # Asked first: a bad key or model then stops the run before any work.
        self._judge_caveat = _probe_judge(plan)

    def add(self, record: Record) -> None:
        self._running[record.dataset, record.method].add(record)

    def summary(self, corpus: ScoredCorpus) -> RunSummary:
        plan, settings = self._plan, self._plan.settings
        scored: list[TalliedResult] = []
        for dataset in plan.datasets:
            for method in plan.methods:
                row = dataset.name, method.label
                running, caveats = self._running[row], corpus.caveats(*row)
                result = make_result(plan, dataset, method, running, self._judge_caveat, caveats)
                scored.append((result, running.tally))
        results = [result for result, _ in scored]
        gates = check_gates(plan.gates, scored, settings.seed, settings.min_coverage)
        if plan.earlier is not None:
            gates += check_no_drop(plan.earlier, scored, settings.seed, settings.min_coverage)
        usage = settings.models.usage() if settings.uses_models else {}
        failed, notes = sum(result.failed for result in results), _notes(plan, results)
        return RunSummary(
            kind=settings.mode,
            version=__version__,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            seed=settings.seed,
            results=results,
            comparison=compare_results(scored, baseline=settings.baseline, seed=settings.seed),
            gates=gates,
            usage={role: RoleUsage.model_validate(used) for role, used in usage.items()},
            notes=[*dict.fromkeys(n for each in plan.datasets for n in each.notes), *notes],
            shareable_notes=[*(n for each in plan.datasets for n in each.shareable_notes), *notes],
            origins={each.name: each.origin for each in plan.datasets if each.origin},
            input_files=_input_files(plan),
            min_coverage=settings.min_coverage,
            published=settings.published,
            incomplete=failed > settings.max_failures or settings.cost_cap_reached,
        )


def _input_files(plan: Plan) -> list[str]:
    settings = plan.settings
    patterns = settings.patterns if isinstance(settings.patterns, list | tuple) else ()
    named = [settings.patterns, *patterns, settings.population, settings.review]
    paths = (e for e in (*named, *(m.file for m in plan.methods)) if isinstance(e, str | Path))
    return [str(Path(each).expanduser().absolute()) for each in paths if settings.mode == "audit"]


def _probe_judge(plan: Plan) -> Caveat | None:
    problem = plan.context.judge and plan.context.judge.probe()
    voids = tuple(name for name, metric in METRICS.items() if metric.judged)
    return Caveat("unreliable_judge", problem, voids) if problem else None


def _notes(plan: Plan, results: list[Result]) -> list[str]:
    notes: list[str] = []
    for traits in plan.context.adversaries.values():
        notes += [
            traits.notes[r.dataset]
            for r in results
            if r.dataset in traits.notes and "adversary" in r.settings
        ]
    why = "as --method-version allows" if plan.settings.method_version else "as --resume allows"
    notes += [
        f"{r.reused_outputs:,} stored outputs of {r.method} were reused, {why}."
        for r in results
        if r.reused_outputs
    ]
    if any(result.repeats < plan.settings.repeats for result in results):
        notes.append("Methods that do not sample ran once, whatever --repeats says.")
    if plan.settings.cost_cap_reached:
        notes.append(
            "The cost cap was reached. Repeat the command with a higher --max-cost and --resume; "
            "calls that were answered are not paid for again."
        )
    return list(dict.fromkeys(notes))
