"""What is left of a message's cues once it has been anonymized."""

from collections.abc import Sequence
from typing import Literal

from qlb.messages import Message, Span

CueState = Literal["whole", "partial", "removed"]
GroupState = Literal["intact", "weakened", "broken"]


def hide_cue_spans(message: Message) -> list[Span]:
    """The cues of the HIDE groups, in the order of the text."""
    return sorted({cue for group in message.groups_of("HIDE") for cue in group.cues})


def cue_state(exposed_words: int, words: int) -> CueState:
    return "whole" if exposed_words == words else "partial" if exposed_words else "removed"


def group_state(cues: Sequence[CueState]) -> GroupState:
    """Only a single cue is known to be harmless, so part of a second one may still reveal."""
    if all(state == "whole" for state in cues):
        return "intact"
    left = sum(state != "removed" for state in cues)
    return "broken" if left <= 1 and left < len(cues) else "weakened"
