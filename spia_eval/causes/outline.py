"""A record reduced to what the causes and the report count, so that a worker can do the reading."""

from collections.abc import Sequence
from typing import NamedTuple

from spia_eval.causes.grouping import cause_keys
from spia_eval.causes.keys import lot
from spia_eval.causes.leaks import MISSED, leaks_of, outcomes_of, was_read
from spia_eval.causes.names import identifier_name
from spia_eval.causes.recognizers import shape_of
from spia_eval.evaluators.leaks import Leak
from spia_eval.store.schema import Record

# One of the report's filters, and a value of it.
Facet = tuple[str, str]
# Direct identifiers first, then what can be inferred, then all harm.
Severity = tuple[float, float, float]
# A leak's category, its harm, and its shape if it is a code.
CountedLeak = tuple[str, float, str | None]


class Outline(NamedTuple):
    # Its dataset and method.
    row: tuple[str, str]
    id: str
    repeat: int
    lot: int
    outcomes: set[str]
    facets: set[Facet]
    # By the key of their cause.
    leaks: dict[str, list[CountedLeak]]
    severity: Severity
    # By the checks alone: a row that a reader marked stays in the sample, as one that leaks.
    passed: bool
    # Of the original and the output.
    lengths: tuple[int, int]
    findings: int


def outline_of(record: Record, seed: int, leaks: Sequence[Leak] | None = None) -> Outline:
    leaks = leaks_of(record) if leaks is None else leaks
    outcomes = outcomes_of(record, leaks)
    facets = {("finding", outcome) for outcome in outcomes}
    by_cause: dict[str, list[CountedLeak]] = {}
    direct = inferred = harm = 0.0
    is_found = False
    for leak, key in zip(leaks, cause_keys(leaks), strict=True):
        shape, weight = None, leak.harm
        harm += weight
        if leak.kind.about == "identifier":
            shape, is_found = shape_of(leak.value), is_found or leak.kind is not MISSED
            direct += leak.share * leak.kind.direct
            # By name, so that a label and a kind that mean the same are one choice.
            facets.add(("identifier", identifier_name(leak.category)))
            facets.add(("identifier", identifier_name(key.split("/", 2)[2])))
        else:
            inferred += weight
            if leak.kind.about == "fact":
                facets.add(("attribute", leak.category))
        facets.add(("cause", key))
        by_cause.setdefault(key, []).append((leak.category, weight, shape))
    return Outline(
        record.row,
        record.id,
        record.repeat,
        lot(record, seed),
        outcomes,
        facets,
        by_cause,
        (direct, inferred, harm),
        was_read(record) and not is_found,
        (len(record.text), len(record.output or "")),
        len(leaks),
    )
