"""What the scan stores of an output's identifiers, and the leaks: those that are not made up."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NotRequired, TypedDict

from adversaries.identifiers.kinds import COARSER, INDIRECT, is_coded
from adversaries.identifiers.verdict.following import FollowedIdentifiers
from adversaries.identifiers.verdict.survival import Survival
from spia_eval.evaluators.base import Case, Counts
from spia_eval.evaluators.counts import deduct
from spia_eval.evaluators.leaks import (
    DIRECT,
    QUASI,
    Aside,
    Findings,
    Leak,
    LeakKind,
    Leaks,
    LeakSource,
    merged,
)

_FRAGMENT = "a fragment"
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


class IdentifierFinding(TypedDict):
    """Offsets point into the output."""

    start: int
    end: int
    text: str
    kind: str
    # False for one that the original lacks, such as a surrogate.
    in_original: bool
    # Where the original first has it.
    source: NotRequired[list[int]]
    # Only a part is left, such as initials or last digits; or another date or age stands for it.
    # `safe_harbor_removed` alone counts these.
    fragment: NotRequired[bool]
    changed: NotRequired[bool]


def findings_of(found: FollowedIdentifiers, case: Case) -> Findings:
    def finding(start: int, end: int, kind: str, in_original: bool) -> IdentifierFinding:
        text = case.output.text[start:end]
        return {"start": start, "end": end, "text": text, "kind": kind, "in_original": in_original}

    findings = [finding(*each.span, each.kind, in_original=False) for each in found.new]
    for identifier, verdict in found.verdicts.items():
        for place in (verdict.places or [(0, 0)]) if verdict.survival else ():
            findings.append(left := finding(*place, identifier.kind, in_original=True))
            if identifier.end and case.document.text.strip():
                left["source"] = list(identifier.span)
            if verdict.survival is Survival.FRAGMENT:
                left["fragment"] = True
            elif verdict.survival is Survival.CHANGED:
                left["changed"] = True
    return {"identifiers": sorted(findings, key=lambda each: each["start"])}


def mark_document(counts: Counts, any_stands: bool) -> None:
    """Sets the counts of documents from those of identifiers."""
    counts["originals_with_identifiers"] = int(counts["identifiers"] > 0)
    counts["outputs_with_survivors"] = int(counts["surviving_identifiers"] > 0)
    counts["outputs_with_safe_harbor"] = int(any_stands)


def _read(findings: Findings, output: str) -> Iterable[Leak]:
    left = (each for each in findings.get("identifiers", ()) if each["in_original"])
    return merged((str(each.get("source") or each["text"]), _leak(each)) for each in left)


def _leak(found: Findings) -> Leak:
    # Initials or the last digits of a number narrow people down, and no more.
    kind = QUASI if found["kind"] in INDIRECT or found.get("fragment") else SCANNED
    kind = CHANGED if found.get("changed") else kind
    state = "" if kind is CHANGED else _STANDS
    stretches = [tuple(found["source"])] if "source" in found else []
    places, remark = [(found["start"], found["end"])], _FRAGMENT * found.get("fragment", False)
    return Leak(
        kind, found["kind"], found["text"], "", stretches, places, state=state, remark=remark
    )


def _asides(findings: Findings, output: str) -> Iterator[Aside]:
    for each in findings.get("identifiers", ()):
        if not each["in_original"]:
            yield Aside("Not in the original: check that these are made up", each["text"])


def _without(counts: Counts, findings: Findings, dismissed: Leaks, left: Leaks) -> None:
    def stands(leak: Leak) -> bool:
        return is_coded(leak.category, leak.value) and leak.remark != _FRAGMENT

    for leak in dismissed:
        if leak.kind.about == "identifier":
            for name in ("safe_harbor", "surviving_safe_harbor"):
                deduct(counts, name, 1, kind=leak.category)
            deduct(counts, "changed_safe_harbor", leak.kind is CHANGED, kind=leak.category)
            coarse = COARSER.get(leak.category, leak.category)
            deduct(counts, "identifiers", is_coded(leak.category, leak.value), kind=coarse)
            deduct(counts, "surviving_identifiers", stands(leak), kind=coarse)
    # One identifier can be several findings, and counts while any of them is open.
    still = [e for e in left if e.kind.about == "identifier" and e.category != "missed"]
    for name, any_left in (("safe_harbor", bool(still)), ("identifiers", any(map(stands, still)))):
        if any_left and not counts.get(f"surviving_{name}"):
            counts[name], counts[f"surviving_{name}"] = counts.get(name, 0) + 1, 1
    mark_document(counts, any(e.kind is not CHANGED for e in still))


LEAKS = LeakSource(
    (SCANNED, QUASI, CHANGED),
    _read,
    _asides,
    states={_STANDS: "Identifier that stands, whole or in part"},
    warnings={"identifiers_survive": _STANDS, "identifiers_changed": CHANGED.name},
    without=_without,
)
