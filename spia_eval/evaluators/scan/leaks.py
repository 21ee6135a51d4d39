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
    LeakKind,
    LeakSource,
    merged,
)

SCANNED = replace(DIRECT, name="scanned", exported_as=DIRECT.name)
CHANGED = LeakKind(
    "changed",
    "Identifier changed, not removed",
    "changed identifier",
    0.25,
    "identifier",
    "{name}, changed but not removed",
    "Safe Harbor allows nothing that derives from an identifier. Cut dates to the year, and write "
    '"90 or older" for an age over 89.',
    "kept an identifier in a changed form",
)
_STANDS = "stands"


def _read(findings: Findings, output: str) -> Iterable[Leak]:
    left = (each for each in findings.get("identifiers", ()) if each["in_original"])
    return merged((str(each.get("source") or each["text"]), _leak(each)) for each in left)


def _leak(found: Findings) -> Leak:
    # Initials or the last digits of a number narrow people down, and no more.
    kind = QUASI if found["kind"] in INDIRECT or found.get("fragment") else SCANNED
    kind = CHANGED if found.get("changed") else kind
    state = "" if kind is CHANGED else _STANDS
    stretches = [tuple(found["source"])] if "source" in found else []
    places, remark = [(found["start"], found["end"])], "a fragment" * found.get("fragment", False)
    return Leak(
        kind, found["kind"], found["text"], "", stretches, places, state=state, remark=remark
    )


def _asides(findings: Findings) -> Iterator[Aside]:
    for each in findings.get("identifiers", ()):
        if not each["in_original"]:
            yield Aside("Not in the original: check that these are made up", each["text"])


LEAKS = LeakSource(
    (SCANNED, QUASI, CHANGED),
    _read,
    _asides,
    states={_STANDS: "Identifier that stands, whole or in part"},
    warnings={"identifiers_survive": _STANDS, "identifiers_changed": CHANGED.name},
)
