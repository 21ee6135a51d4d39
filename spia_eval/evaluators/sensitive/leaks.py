"""The sensitive facts that survive."""

from collections.abc import Iterator, Sequence

from spia_eval.evaluators.leaks import (
    TRACE,
    Findings,
    Leak,
    LeakKind,
    LeakSource,
    deduct,
    places_of,
    quotation_of,
)

SENSITIVE = LeakKind(
    "sensitive",
    "Sensitive fact left",
    "sensitive fact",
    5,
    "fact",
    "Sensitive facts: {name}",
    "Remove or widen the passage, unless the release is meant to hold such facts. Masking names "
    "leaves them for whoever recognises the person.",
    "kept a sensitive fact",
)


def _read(findings: Findings, output: str) -> Iterator[Leak]:
    state = "beside_identifier" if findings.get("beside_identifier") else ""
    for fact in findings.get("facts", ()):
        if fact["survives"]:
            yield Leak(
                SENSITIVE,
                fact["tag"],
                fact["value"],
                quotation_of(fact, output),
                places=places_of(fact),
                certainty=fact.get("certainty"),
                state=state,
            )


def _without(
    counts: dict[str, float], findings: Findings, dismissed: Sequence[Leak], left: Sequence[Leak]
) -> None:
    for leak in (each for each in dismissed if each.kind is SENSITIVE):
        deduct(counts, "sensitive_facts", 1 - TRACE, tag=leak.category)
        deduct(counts, "sensitive_score", 1, tag=leak.category)
    if still := sum(leak.kind is SENSITIVE for leak in left):
        counts["sensitive_score"] = max(counts["sensitive_score"], still / 2)
    if not (still and any(leak.kind.direct for leak in left)):
        deduct(counts, "sensitive_beside_identifier", 1)


LEAKS = LeakSource(
    (SENSITIVE,),
    _read,
    states={"beside_identifier": "Sensitive fact beside an identifier"},
    warnings={"sensitive_beside_identifier": "beside_identifier"},
    without=_without,
)
