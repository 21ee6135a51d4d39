"""The labelled identifiers that are still readable: as the run folder stores them, and as leaks."""

from collections.abc import Iterable, Mapping
from typing import NotRequired, TypedDict

from spia_eval.documents import Mention
from spia_eval.evaluators.leaks import (
    DIRECT,
    QUASI,
    Findings,
    Leak,
    LeakKind,
    LeakSource,
    merged,
    places_of,
)
from spia_eval.evaluators.spans.masking import MentionScore

REMNANT = LeakKind(
    "remnant",
    "Only a prefix left",
    "bare prefix",
    0.05,
    "identifier",
    "{name}, all but a prefix",
    "Only a prefix or label is left. It tells what stood there, but not whose it was.",
)
# With fewer of its digits left, a number no longer points at anybody.
_TELLING_DIGITS = 3


class MissedMention(TypedDict):
    """A gold mention with something left readable. Offsets point into the original."""

    start: int
    end: int
    text: str
    entity_type: str
    identifier_type: str
    masked_tokens: int
    tokens: int
    # Under `strict`, where the output shows what is left.
    left: NotRequired[list[list[int]]]


def findings_of(scores: Mapping[Mention, MentionScore | None]) -> Findings:
    """One for a stretch that several annotators marked; DIRECT wins over QUASI."""
    missed: dict[tuple[int, int], MissedMention] = {}
    for mention in sorted(scores, key=lambda each: (each.start, each.end, each.identifier_type)):
        if (score := scores[mention]) and not score.masked:
            finding = MissedMention(
                start=mention.start,
                end=mention.end,
                text=mention.text,
                entity_type=mention.entity_type,
                identifier_type=mention.identifier_type,
                masked_tokens=score.masked_tokens,
                tokens=score.tokens,
            )
            if score.left is not None:
                finding["left"] = [list(span) for span in score.left]
            missed.setdefault((mention.start, mention.end), finding)
    return {"missed": list(missed.values())}


def _read(findings: Findings, output: str) -> Iterable[Leak]:
    return merged((each["text"], _leak(each, output)) for each in findings.get("missed", ()))


def _leak(mention: Findings, output: str) -> Leak:
    kind = DIRECT if mention["identifier_type"] == "DIRECT" else QUASI
    # A mention can be missed with every word masked, for a digit or a sign between them.
    share = max(1 - mention["masked_tokens"] / max(mention["tokens"], 1), 0.1)
    if share < 1 and kind is DIRECT and _only_a_prefix_is_left(mention, output):
        kind = REMNANT
    stretch = mention["start"], mention["end"]
    category, value = mention["entity_type"], mention["text"]
    return Leak(kind, category, value, "", [stretch], places_of(mention), share)


def _only_a_prefix_is_left(mention: Findings, output: str) -> bool:
    """Such as `IE-DL-` of a licence's number. Only `paper` counts that as missed."""
    written = mention["text"]
    if "left" in mention or _digits(written) * 2 < len(written):
        return False
    pieces = "".join(c if c.isalnum() else " " for c in written).split()
    return sum(_digits(piece) for piece in pieces if piece in output) < _TELLING_DIGITS


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


LEAKS = LeakSource((DIRECT, QUASI, REMNANT), _read)
