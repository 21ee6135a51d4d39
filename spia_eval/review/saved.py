"""A stored run's figures and gates under a review, and a bound on the leaks that no check saw."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from spia_eval.causes.collector import Top
from spia_eval.causes.keys import document_key
from spia_eval.causes.leaks import MISSED, SOURCES
from spia_eval.causes.outline import Outline, outline_of
from spia_eval.evaluators.base import is_sliced
from spia_eval.evaluators.registry import METRICS, METRICS_OF
from spia_eval.review.decisions import FINDERS, Review
from spia_eval.stats.comparison import compare_results
from spia_eval.stats.gates import check_gates, check_no_drop, parse_gate
from spia_eval.stats.statistics import fill_in_estimates
from spia_eval.stats.tally import TalliedResult, Tally, scored_results
from spia_eval.store.folder import SavedRun
from spia_eval.store.schema import Record, Result, ResultWarning, ReviewCounts

CONFIDENCE = 0.95
# Rows of the sample that may be passed over. Any that are read beyond those are left out.
_MOST_SKIPPED = 1_000


def upper_bound(leaked: int, drawn: int) -> float:
    """Clopper and Pearson's one-sided limit on the share that leaks."""
    from scipy.special import betaincinv

    return 1.0 if leaked == drawn else float(betaincinv(leaked + 1, drawn - leaked, CONFIDENCE))


class _ReviewTally:
    """One result's decisions and sample, as its reviewed records stream past."""

    def __init__(self, review: Review) -> None:
        self._review, self._said = review, Counter[str]()
        # The passing rows that come first in the sample's order, each with what its reader found.
        self._first = Top[tuple[int, str]](len(review.decisions) + _MOST_SKIPPED)

    def add(self, record: Record, outline: Outline) -> None:
        self._said.update(record.decisions.values())
        if outline.passed:
            is_read = record.decisions and document_key(record) in record.decisions
            found = "leaked" if MISSED.name in outline.outcomes else "clean"
            self._first.add((-outline.lot, found if is_read else "skipped"))

    def counts(self) -> ReviewCounts:
        drawn = [state for _, state in self._first.items()]
        while drawn and drawn[-1] == "skipped":
            drawn.pop()
        # A row that was passed over counts as a leak, or a reader could pick the clean ones.
        leaked, skipped = drawn.count("leaked"), drawn.count("skipped")
        return ReviewCounts(
            confirmed=self._said["confirmed"],
            dismissed=self._said["dismissed"],
            everywhere=len(self._review.everywhere),
            missed=self._said["missed"],
            sample_read=len(drawn) - skipped,
            sample_leaked=leaked,
            sample_skipped=skipped,
            bound=upper_bound(leaked + skipped, len(drawn)) if drawn else None,
        )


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
    run: SavedRun,
    review: Review,
    watch: Callable[[Record, Outline], None],
    earlier: Sequence[TalliedResult] | None = None,
) -> ReviewedRun:
    """It reads the records once, and shows each to `watch`.

    `earlier` is the run of `--fail-on-drop`. Without it, that gate stays as it was.
    """
    reviewed = ReviewedRun.of(run, review)
    summary, seed = reviewed.summary, run.summary.seed
    decided = {result.row: _ReviewTally(review) for result in summary.results}

    def watched(record: Record) -> Record:
        watch(record, outline := outline_of(record, seed))
        if not record.repeat:
            decided[record.row].add(record, outline)
        return record

    scored = scored_results(reviewed, map(watched, reviewed.records()))
    review.check_matches()
    for result, tally in scored:
        result.review = decided[result.row].counts()
        _estimate_anew(result, tally, seed)
    baseline = next((each.baseline for each in summary.comparison.differences), None)
    summary.comparison = compare_results(scored, baseline=baseline, seed=seed)
    asked = dict.fromkeys(g.gate for g in summary.gates if "=" in g.gate and g.metric in METRICS)
    anew = check_gates(list(map(parse_gate, asked)), scored, seed, summary.min_coverage)
    if earlier is not None:
        anew += check_no_drop(earlier, scored, seed, summary.min_coverage)
    by_name = {(each.gate, each.row): each for each in anew}
    summary.gates = [by_name.get((each.gate, each.row), each) for each in summary.gates]
    return reviewed


def _estimate_anew(result: Result, tally: Tally, seed: int) -> None:
    for name in (each for each in SOURCES if each in result.counts):
        table = tally.tables[name]
        totals = table.totals()
        counts = {count: n for count, n in sorted(totals.items()) if not is_sliced(count)}
        if counts == result.counts[name]:
            continue
        result.counts[name] = counts
        fill_in_estimates(result, table, METRICS_OF[name], seed)
        for metric in (each for each in METRICS_OF[name] if result.value(each.name) is None):
            result.why_null.setdefault(metric.name, metric.why_null)
        # A warning that counts findings would now be wrong.
        counting = SOURCES[name].warnings.keys() - SOURCES[name].unchecked_by.keys()
        result.warnings = [w for w in result.warnings if w.voids or w.code not in counting]
        fresh = FINDERS[name].caveats(totals) if name in FINDERS else ()
        result.warnings += (
            ResultWarning(code=c.code, message=c.message) for c in fresh if c.code in counting
        )
