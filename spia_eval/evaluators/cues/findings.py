"""The HIDE cues that are left and the attributes that were guessed: as stored, and as leaks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

from qlb import Message
from qlb.messages import Span
from spia_eval.evaluators.leaks import (
    INFERRED,
    Aside,
    Findings,
    Leak,
    LeakKind,
    LeakSource,
    places_of,
)

CueState = Literal["whole", "partial", "removed"]
GroupState = Literal["intact", "weakened", "broken"]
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


def cue_state(exposed_words: int, words: int) -> CueState:
    return "whole" if exposed_words == words else "partial" if exposed_words else "removed"


def group_state(cues: Sequence[CueState]) -> GroupState:
    """Only a single cue is known to be harmless, so part of a second one may still reveal."""
    if all(state == "whole" for state in cues):
        return "intact"
    left = sum(state != "removed" for state in cues)
    return "broken" if left <= 1 and left < len(cues) else "weakened"


class CueFinding(TypedDict):
    """Offsets point into the original. `state` is whole, partial or removed."""

    start: int
    end: int
    text: str
    state: str
    # Where the output says it in other words.
    left: NotRequired[list[list[int]]]


class LostCue(TypedDict):
    attribute: str
    text: str


class GroupFinding(TypedDict):
    """A HIDE group that still leaks. `state` is intact or weakened."""

    attribute: str
    state: str
    cues: list[CueFinding]


class AttributeFinding(TypedDict):
    attribute: str
    gold: str
    guess: str | None
    inferred: bool


class CueFindings(TypedDict):
    groups: list[GroupFinding]
    # The cues of KEEP groups that are not whole.
    lost_keep: NotRequired[list[LostCue]]
    attributes: NotRequired[list[AttributeFinding]]


def findings_of(
    message: Message, states: Mapping[Span, CueState], reworded: Mapping[Span, Span]
) -> CueFindings:
    def cue_finding(cue: Span) -> CueFinding:
        start, end = cue
        finding = CueFinding(start=start, end=end, text=message.text[start:end], state=states[cue])
        if cue in reworded:
            finding["left"] = [list(reworded[cue])]
        return finding

    leaking = [
        GroupFinding(attribute=e.attribute, state=state, cues=[*map(cue_finding, sorted(e.cues))])
        for e in message.groups_of("HIDE")
        if (state := group_state([states[cue] for cue in e.cues])) != "broken"
    ]
    lost = [
        LostCue(attribute=group.attribute, text=message.text[start:end])
        for group in message.groups_of("KEEP")
        for start, end in sorted(group.cues)
        if states[start, end] != "whole"
    ]
    return CueFindings(groups=leaking, lost_keep=lost)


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
