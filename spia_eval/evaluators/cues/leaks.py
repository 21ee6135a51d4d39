"""The HIDE cues that are left, and the attributes that were guessed from them."""

from collections.abc import Iterator

from spia_eval.evaluators.leaks import (
    INFERRED,
    Aside,
    Findings,
    Leak,
    LeakKind,
    LeakSource,
    places_of,
)

CUE = LeakKind(
    "cue",
    "Cue left",
    "cue",
    1,
    "fact",
    "Cues to {name}",
    "Remove or widen all but one cue of each group. Each looks harmless alone.",
    "kept cues that together may reveal an attribute",
)


def _read(findings: Findings, output: str) -> Iterator[Leak]:
    for number, group in enumerate(findings.get("groups", ()), 1):
        for cue in group["cues"]:
            if cue["state"] != "removed":
                yield Leak(
                    CUE,
                    group["attribute"],
                    cue["text"],
                    stretches=[(cue["start"], cue["end"])],
                    places=places_of(cue),
                    share=0.5 if cue["state"] == "partial" else 1,
                    state=group["state"],
                    whose=f"Group {number}, {group['state']}",
                    remark="" if cue["state"] == "whole" else cue["state"],
                )
    for each in findings.get("attributes", ()):
        if each["inferred"]:
            remark = f"the label is “{each['gold']}”"
            yield Leak(INFERRED, each["attribute"], each["guess"] or "", remark=remark)


def _asides(findings: Findings, output: str) -> Iterator[Aside]:
    for cue in findings.get("lost_keep", ()):
        yield Aside("KEEP cues that were lost", f"{cue['text']} ({cue['attribute']})")


LEAKS = LeakSource(
    (CUE, INFERRED),
    _read,
    _asides,
    states={"intact": "Cue group intact", "weakened": "Cue group weakened"},
)
