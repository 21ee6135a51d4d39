"""The labelled identifiers that are still readable."""

from collections.abc import Iterable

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
