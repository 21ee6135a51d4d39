"""A stored run's figures and gates under a review."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from spia_eval.causes.leaks import SOURCES
from spia_eval.evaluators.base import is_sliced
from spia_eval.evaluators.registry import METRICS
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.review.decisions import Review
from spia_eval.review.sample import ReviewTally
from spia_eval.stats.comparison import compare_results
from spia_eval.stats.gates import check_gates, check_no_drop, parse_gate
from spia_eval.stats.statistics import estimate_breakdowns, estimate_metrics
from spia_eval.stats.tally import TalliedResult, Tally, scored_results
from spia_eval.store.folder import SavedRun
from spia_eval.store.schema import Record, Result, ResultWarning


@dataclass(frozen=True, kw_only=True)
class ReviewedRun(SavedRun):
    """Its records are read through the review. The folder stays as it is."""

    review: Review

    @classmethod
    def of(cls, run: SavedRun, review: Review) -> "ReviewedRun":
        """With the figures still as they were."""
        review.resolve(run.records())
        return cls(run.summary.model_copy(deep=True), run.folder, run.records_file, review=review)

    def records(self, only: Collection[int] | None = None) -> Iterator[Record]:
        # Labelled data has its own truth, which a review does not overrule.
        recount = self.summary.kind == "audit"
        return (self.review.apply(each, recount=recount) for each in super().records(only))

    def review_rows(self) -> list[dict[str, object]]:
        return self.review.rows()


def under_review(
    run: SavedRun, review: Review, earlier: Sequence[TalliedResult] | None = None
) -> ReviewedRun:
    """`earlier` is the run of `--fail-on-drop`. Without it, that gate stays as it was."""
    reviewed = ReviewedRun.of(run, review)
    summary, tally = reviewed.summary, ReviewTally(review, run.summary.seed)
    for record in reviewed.records():
        tally.add(record)
    review.check_matches()
    tally.fill_in(summary.results)
    scored = scored_results(reviewed)
    for result, counted in scored:
        _estimate_anew(result, counted, summary.seed)
    baseline = next((each.baseline for each in summary.comparison.differences), None)
    summary.comparison = compare_results(scored, baseline=baseline, seed=summary.seed)
    asked = (g.gate for g in summary.gates if g.gate.split("=")[0].split(".")[0] in METRICS)
    thresholds = list(map(parse_gate, dict.fromkeys(asked)))
    anew = check_gates(thresholds, scored, summary.seed, summary.min_coverage)
    if earlier is not None:
        anew += check_no_drop(earlier, scored, summary.seed, summary.min_coverage)
    by_name = {(each.gate, each.dataset, each.method): each for each in anew}
    summary.gates = [by_name.get((g.gate, g.dataset, g.method), g) for g in summary.gates]
    return reviewed


def _estimate_anew(result: Result, tally: Tally, seed: int) -> None:
    for name in (each for each in SOURCES if each in result.counts):
        table = tally.tables[name]
        totals = table.totals()
        counts = {count: n for count, n in sorted(totals.items()) if not is_sliced(count)}
        if counts == result.counts[name]:
            continue
        metrics = [each for each in METRICS.values() if each.evaluator == name]
        result.counts[name] = counts
        result.metrics |= estimate_metrics(table, metrics, seed)
        result.breakdowns |= estimate_breakdowns(table, metrics, seed)
        result.why_null |= {m.name: m.why_null for m in metrics if _lacks_reason(result, m.name)}
        # A warning that counts findings would now be wrong.
        counting = SOURCES[name].warnings.keys() - SOURCES[name].unchecked_by.keys()
        result.warnings = [w for w in result.warnings if w.voids or w.code not in counting]
        fresh = ScanEvaluator().caveats(totals) if name == ScanEvaluator.name else ()
        result.warnings += (
            ResultWarning(code=c.code, message=c.message) for c in fresh if c.code in counting
        )


def _lacks_reason(result: Result, metric: str) -> bool:
    return result.metrics[metric].value is None and metric not in result.why_null
