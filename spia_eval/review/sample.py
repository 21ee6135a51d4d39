"""Counts a review's decisions, and bounds the leaks that the checks did not see."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable

from spia_eval.causes.keys import document_key, lot
from spia_eval.causes.leaks import MISSED, leaks_of, passed
from spia_eval.review.decisions import Review
from spia_eval.store.schema import Record, Result, ReviewCounts

CONFIDENCE = 0.95
# Rows of the sample that may be passed over. Any that are read beyond those are left out.
_MOST_SKIPPED = 1_000


def upper_bound(leaked: int, drawn: int) -> float:
    """Clopper and Pearson's one-sided limit on the share that leaks."""
    from scipy.special import betaincinv

    return 1.0 if leaked == drawn else float(betaincinv(leaked + 1, drawn - leaked, CONFIDENCE))


class ReviewTally:
    """Takes reviewed records as they stream past."""

    def __init__(self, review: Review, seed: int) -> None:
        self._review, self._seed = review, seed
        self._said = defaultdict[tuple[str, str], Counter[str]](Counter)
        # The passing rows that come first in the sample's order, each with what its reader found.
        self._first = defaultdict[tuple[str, str], list[tuple[int, str]]](list)

    def add(self, record: Record) -> None:
        if record.repeat:
            return
        row = record.dataset, record.method
        self._said[row].update(record.decisions.values())
        leaks = leaks_of(record)
        found = [leak for leak in leaks if leak.kind is not MISSED]
        if passed(record, found):
            is_read = document_key(record) in record.decisions if record.decisions else False
            state = "skipped" if not is_read else "clean" if found == leaks else "leaked"
            first = self._first[row]
            full = len(first) >= len(self._review.decisions) + _MOST_SKIPPED
            push = heapq.heappushpop if full else heapq.heappush
            push(first, (-lot(record, self._seed), state))

    def fill_in(self, results: Iterable[Result]) -> None:
        for result in results:
            said = self._said[result.dataset, result.method]
            drawn = [state for _, state in sorted(self._first[result.dataset, result.method])][::-1]
            while drawn and drawn[-1] == "skipped":
                drawn.pop()
            # A row that was passed over counts as a leak, or a reader could pick the clean ones.
            leaked, skipped = drawn.count("leaked"), drawn.count("skipped")
            result.review = ReviewCounts(
                confirmed=said["confirmed"],
                dismissed=said["dismissed"],
                everywhere=len(self._review.everywhere),
                missed=said["missed"],
                sample_read=len(drawn) - skipped,
                sample_leaked=leaked,
                sample_skipped=skipped,
                bound=upper_bound(leaked + skipped, len(drawn)) if drawn else None,
            )
