"""Which of an original's identifiers the output still gives away."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from adversaries.text import fold
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from spia_eval.documents import Output, Span
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.scan.addresses import is_generic
from spia_eval.evaluators.scan.dates import is_grouped_age
from spia_eval.evaluators.scan.finder import Identifier, find_identifiers
from spia_eval.evaluators.scan.lexicon import Class, class_of, cues
from spia_eval.evaluators.scan.patterns import NO_PATTERNS, Patterns
from spia_eval.evaluators.scan.remains import partly_masked
from spia_eval.evaluators.scan.sheet import WORD
from spia_eval.evaluators.scan.traces import locate, moved, telling_traces, whole_trace

# Words of one identifier that are left so close together are shown as one.
_NEAR = 4


@dataclass(frozen=True, slots=True)
class Survival:
    originals: list[Identifier]
    # These two point into the output. A survivor has the original's `key`.
    survivors: list[Identifier]
    new: list[Identifier]
    # Originals that can still be read, but in no one place of the output.
    scattered: list[Identifier]


@lru_cache(maxsize=16)
def follow_identifiers(original: str, output: str, patterns: Patterns = NO_PATTERNS) -> Survival:
    originals, found = find_identifiers(original, patterns), find_identifiers(output, patterns)
    if original == output:
        return Survival(originals, originals, [], [])
    by_key = {each.key: each for each in originals}
    survivors = [moved(by_key[each.key], _span(each)) for each in found if each.key in by_key]
    recovered = recover(output)
    for plain in (PlainText.of(output), *([recovered] if recovered.undone else [])):
        coded = [each for each in _without(originals, survivors) if each.coded]
        survivors += _apart_from(locate(coded, plain, telling_traces), survivors)
        survivors += _apart_from(partly_masked(_without(originals, survivors), plain), survivors)
    scattered = []
    gone = _without(originals, survivors)
    followed = gone + [each for each in _without(originals, gone) if each.kind == "name"]
    in_words = []
    for identifier, spans in _left_in_words(followed, original, output):
        in_words += [moved(identifier, span) for span in spans]
        scattered += [] if spans else [identifier]
    survivors += _apart_from(dict.fromkeys(in_words), survivors)
    unknown = _apart_from(_without(found, originals), survivors)
    # Masking can lay bare an identifier that the original had glued to something else.
    overlooked = locate(
        (each for each in unknown if each.coded), PlainText.of(original), whole_trace
    )
    new = _without(unknown, overlooked)
    survivors += _without(unknown, new)
    # Other words that only look like an identifier now were there before, and are no surrogates.
    new = [each for each in new if each.coded or output[each.start : each.end] not in original]
    return Survival(originals + overlooked, survivors, new, _without(scattered, survivors))


def _left_in_words(
    identifiers: list[Identifier], original: str, output: str
) -> Iterator[tuple[Identifier, list[Span]]]:
    """Those of which telling words are left, with the places of those words in the output."""
    if not identifiers:
        return
    exposure = Exposure.of(original, Output(output), stretches=map(_span, identifiers))
    for identifier in identifiers:
        exposed, total = exposure.count(*_span(identifier))
        if not exposed:
            continue
        if identifier.coded:
            if exposed == total:
                yield identifier, []
            continue
        words = _words_of(identifier, original)
        left = [(key, span) for key, span in words if exposure.count(*span)[0]]
        if _gives_away(identifier.kind, [key for key, _ in left], len(words)):
            places = _joined(place for _, span in left for place in exposure.left(*span))
            if identifier.kind != "age_over_89" or not any(
                is_grouped_age(output, end) for _, end in places
            ):
                yield identifier, places


def _gives_away(kind: str, left: list[str], total: int) -> bool:
    if len(left) == total:
        return True
    if kind == "date":
        return sum(word not in cues("stop", "particle") or word == "may" for word in left) >= 2
    if kind == "name":
        return any(len(word) > 1 and word not in cues("particle") for word in left)
    if kind in ("street_address", "place"):
        return any(len(word) > 2 and not is_generic(word) for word in left)
    if kind == "url":
        return any(len(word) > 3 and _is_particular(word) for word in left)
    if kind == "postcode":
        return any(len(word) >= 5 for word in left)
    return kind != "age_over_89" and any(len(word) > 3 for word in left) and 2 * len(left) >= total


def _is_particular(word: str) -> bool:
    """Not a word of a link that many have, such as "https", "profile" or "facebook"."""
    common = class_of(word) in (Class.WORD, Class.THING) or word in ("https", "html", "aspx")
    return not common


def _words_of(identifier: Identifier, original: str) -> list[tuple[str, Span]]:
    plain, offset = PlainText.of(original[identifier.start : identifier.end]), identifier.start
    spans = ((fold(match[0]), plain.span(*match.span())) for match in WORD.finditer(plain.text))
    return [(key, (offset + start, offset + end)) for key, (start, end) in spans]


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + _NEAR:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _span(identifier: Identifier) -> Span:
    return identifier.start, identifier.end


def _without(identifiers: Iterable[Identifier], others: Iterable[Identifier]) -> list[Identifier]:
    keys = {other.key for other in others}
    return [identifier for identifier in identifiers if identifier.key not in keys]


def _apart_from(
    identifiers: Iterable[Identifier], others: Sequence[Identifier]
) -> list[Identifier]:
    """Those that overlap none of the others."""
    ordered = sorted(others, key=lambda other: other.start)
    starts = [other.start for other in ordered]
    reach = np.maximum.accumulate([0, *(other.end for other in ordered)])
    return [each for each in identifiers if reach[bisect_right(starts, each.end - 1)] <= each.start]
