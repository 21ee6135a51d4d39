"""The privacy-utility frontier of results that can be ranked together."""

from collections.abc import Sequence
from operator import attrgetter

from spia_eval.evaluators.registry import METRICS
from spia_eval.stats.comparability import measured, voided
from spia_eval.stats.gates import tested_estimate
from spia_eval.stats.intervals import TOLERANCE
from spia_eval.stats.tally import TalliedResult
from spia_eval.store.schema import Frontier

# The first of each that two results can be ranked by is used.
PRIVACY_AXES, UTILITY_AXES = (
    [metric.name for metric in sorted(filter(turn, METRICS.values()), key=turn)]
    for turn in (attrgetter("privacy_axis"), attrgetter("utility_axis"))
)

# Privacy and utility.
Pair = tuple[float, float]


def find_frontier(group: Sequence[TalliedResult], seed: int) -> Frontier | None:
    """Privacy is read as a gate reads it, so neither a failure nor a voided figure wins a place."""
    for privacy in PRIVACY_AXES:
        for utility in UTILITY_AXES:
            points = _points(group, privacy, utility, seed)
            if len(points) > 1:
                return Frontier(
                    dataset=group[0][0].dataset,
                    privacy_metric=privacy,
                    utility_metric=utility,
                    methods=[
                        method
                        for method, point in points.items()
                        if not any(_beats(rival, point) for rival in points.values())
                    ],
                )
    return None


def _points(
    group: Sequence[TalliedResult], privacy: str, utility: str, seed: int
) -> dict[str, Pair]:
    points = {}
    for result, tally in group:
        if all(measured(result, axis) and not voided(result, axis) for axis in (privacy, utility)):
            protected = tested_estimate(result, tally, privacy, seed).value
            kept = result.metrics[utility].value
            if protected is not None and kept is not None:
                points[result.method] = protected, kept
    return points


def _beats(rival: Pair, point: Pair) -> bool:
    leads = [theirs - ours for theirs, ours in zip(rival, point, strict=True)]
    return min(leads) > -TOLERANCE and max(leads) > TOLERANCE
