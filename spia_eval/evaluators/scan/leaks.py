"""The identifiers that the scan found in an output, and that are not made up."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from adversaries.identifiers.kinds import INDIRECT
from spia_eval.evaluators.leaks import (
    DIRECT,
    QUASI,
    Aside,
    Findings,
    Leak,
    LeakSource,
    merged,
)

SCANNED = replace(DIRECT, name="scanned", exported_as=DIRECT.name)


def _read(findings: Findings, output: str) -> Iterable[Leak]:
    left = (each for each in findings.get("identifiers", ()) if each["in_original"])
    return merged((str(each.get("source") or each["text"]), _leak(each)) for each in left)


def _leak(found: Findings) -> Leak:
    # Initials or the last digits of a number narrow people down, and no more.
    kind = QUASI if found["kind"] in INDIRECT or found.get("fragment") else SCANNED
    stretches = [tuple(found["source"])] if "source" in found else []
    return Leak(kind, found["kind"], found["text"], "", stretches, [(found["start"], found["end"])])


def _asides(findings: Findings) -> Iterator[Aside]:
    for each in findings.get("identifiers", ()):
        if not each["in_original"]:
            yield Aside("Not in the original: check that these are made up", each["text"])


LEAKS = LeakSource((SCANNED, QUASI), _read, _asides, warnings={"identifiers_survive": "identifier"})
