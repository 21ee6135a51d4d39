"""The sensitive facts that survive."""

from collections.abc import Iterator

from spia_eval.evaluators.leaks import (
    Findings,
    Leak,
    LeakKind,
    LeakSource,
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


LEAKS = LeakSource(
    (SENSITIVE,),
    _read,
    states={"beside_identifier": "Sensitive fact beside an identifier"},
    warnings={"sensitive_beside_identifier": "beside_identifier"},
)
