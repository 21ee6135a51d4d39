"""Which of an original's identifiers the output still gives away."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from adversaries.identifiers.finder import Identifier, find_identifiers, language_of
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from spia_eval.documents import Output
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.scan.leftovers import Left, abbreviated, what_is_left
from spia_eval.evaluators.scan.traces import locate, telling_traces, whole_trace


@dataclass(frozen=True, slots=True)
class Survival:
    originals: list[Identifier]
    # These two point into the output. A survivor has the original's `key`.
    survivors: list[Identifier]
    new: list[Identifier]
    # Originals that can still be read, but in no one place of the output.
    scattered: list[Identifier]
    # In the output: initials and last digits. They name nobody, but Safe Harbor forbids them.
    fragments: list[Identifier]


@lru_cache(maxsize=16)
def follow_identifiers(original: str, output: str, patterns: Patterns = NO_PATTERNS) -> Survival:
    originals = find_identifiers(original, patterns)
    if original == output:
        return Survival(originals, originals, [], [], [])
    found = find_identifiers(output, patterns, language_of(original))
    by_key = {each.key: each for each in originals}
    survivors = [by_key[each.key].moved(each.span) for each in found if each.key in by_key]
    recovered = recover(output)
    plain = PlainText.of(output) if recovered.undone else recovered
    for reading in (plain, recovered) if recovered.undone else (plain,):
        coded = [each for each in _without(originals, survivors) if each.coded]
        survivors += _apart_from(locate(coded, reading, telling_traces), survivors)
    gone = _without(originals, survivors)
    # A name that stands whole in one place may stand in part in another.
    followed = gone + [each for each in _without(originals, gone) if each.kind == "name"]
    in_words, scattered, fragments = _in_words(followed, original, output)
    survivors += _apart_from(in_words, survivors) + _without(in_words, survivors)
    unknown = _apart_from(_without(found, originals), survivors)
    # Masking can lay bare an identifier that the original had glued to something else.
    bare = [each for each in unknown if each.coded]
    there_before = locate(bare, PlainText.of(original), whole_trace) if bare else []
    new = _without(unknown, there_before)
    # A part of a known one, such as the prefix `CLM-2025`, has been judged with it.
    overlooked = _apart_from(there_before, [each for each in originals if each.coded])
    survivors += _without(unknown, _without(unknown, overlooked))
    # Other words that only look like an identifier now were there before, and are no surrogates.
    new = [each for each in new if each.coded or output[each.start : each.end] not in original]
    scattered = _without(scattered, survivors)
    gone = _without(gone, survivors + scattered)
    fragments = _without(fragments, survivors + scattered)
    fragments += abbreviated(_without(gone, fragments), original, plain)
    return Survival(
        originals + overlooked,
        list(dict.fromkeys(survivors)),
        _apart_from(new, fragments),
        scattered,
        fragments,
    )


def _in_words(
    identifiers: list[Identifier], original: str, output: str
) -> tuple[list[Identifier], list[Identifier], list[Identifier]]:
    """The survivors, scattered ones and fragments, by the words that the output leaves exposed."""
    survivors: list[Identifier] = []
    scattered: list[Identifier] = []
    fragments: list[Identifier] = []
    if identifiers:
        exposure = Exposure.of(
            original,
            Output(output),
            stretches=(each.span for each in identifiers),
            direct=(each.span for each in identifiers if _is_known_by_part(each)),
        )
    for identifier in identifiers:
        left, places = what_is_left(identifier, exposure, original, output)
        if left is Left.ENOUGH and not places:
            scattered.append(identifier)
        elif left is not Left.NOTHING:
            (survivors if left is Left.ENOUGH else fragments).extend(map(identifier.moved, places))
    return survivors, scattered, fragments


def _is_known_by_part(identifier: Identifier) -> bool:
    """Most of a word of it is as good as all. In a date or an IP address it says something else."""
    kind = identifier.kind
    return kind in ("name", "username") or (identifier.coded and kind != "ip_address")


def _without(identifiers: Iterable[Identifier], others: Iterable[Identifier]) -> list[Identifier]:
    keys = {other.key for other in others}
    return [identifier for identifier in identifiers if identifier.key not in keys]


def _apart_from(
    identifiers: Iterable[Identifier], others: Sequence[Identifier]
) -> list[Identifier]:
    """Those that overlap none of the others."""
    ordered = sorted(other.span for other in others)
    starts = [start for start, _ in ordered]
    reach = list(accumulate((end for _, end in ordered), max, initial=0))
    return [each for each in identifiers if reach[bisect_right(starts, each.end - 1)] <= each.start]
