"""A name, number or e-mail address that stands in a text has leaked, whatever an adversary said."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from adversaries.attributes import Attributes
from adversaries.profile import Fact
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from adversaries.text.spans import merged
from spia_eval.documents import Span
from spia_eval.evaluators.exposure import Exposure
from spia_eval.evaluators.inference.matching import Label, ScoredLabel, ScoredSubject
from spia_eval.evaluators.inference.mentions import Mentions, Value

_SURE = 5
# A number or a mailbox, and a word of a name, are given away by more than this much of them.
_MOST, _MOST_OF_A_WORD = 0.5, 0.6
_TO_THE_AT_SIGN = re.compile(r"[\w.*#•-]{0,64}@")


class Sighting(NamedTuple):
    score: float
    # As much of the value as can be read, and where.
    value: str
    spans: Sequence[Span]


Sightings = Mapping[Value, Sighting]
# From a stretch of the original to where a text shows it; nowhere if it is gone.
Follow = Callable[[Span], Sequence[Span]]


class ReadableValues:
    """One document's direct labels, found in its original and followed into an output."""

    def __init__(self, original: str, labels: Collection[Label], attributes: Attributes) -> None:
        self._original = original
        self._values = {
            label: [Value(attributes[label.tag], text) for text in label.values]
            for label in labels
            if label.tag in attributes and attributes[label.tag].direct
        }
        self._all = {value for values in self._values.values() for value in values}

    def __bool__(self) -> bool:
        return bool(self._all)

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(PlainText.of(self._original), self._all)

    @cached_property
    def _unspelt(self) -> set[Value]:
        return {value for value in self._all if not self._mentions.has_whole(value)}

    def spans(self) -> list[Span]:
        """Where the original has them."""
        return self._mentions.spans() if self else []

    def in_original(self) -> Sightings:
        if not self:
            return {}
        found = _sightings(self._mentions, _in_place, _in_place)
        if self._unspelt and (recovered := recover(self._original)).undone:
            found = _better(found, _whole(recovered, self._unspelt))
        return found

    def in_output(self, output: str, exposure: Exposure) -> Sightings:
        """`exposure` must have been given `spans` as direct identifiers."""
        if not self:
            return {}
        found = _sightings(
            self._mentions,
            lambda span: exposure.left(*span) if exposure.portion(*span) > _MOST_OF_A_WORD else [],
            lambda span: self._code_left(span, output, exposure),
        )
        # One word may be an ordinary one too, so it is only followed from where it was a name.
        wanted = {
            value
            for value in self._all
            if (value not in found or found[value].score < 1)
            and (value in self._unspelt or not value.is_name or len(value.words) > 1)
        }
        if wanted and (exposure.has_additions or self._unspelt):
            found = _better(found, _whole(PlainText.of(output), wanted))
            if (recovered := recover(output)).undone:
                found = _better(found, _whole(recovered, wanted))
        return found

    def credited(
        self, scored: list[ScoredSubject], sightings: Sightings, text: str
    ) -> list[ScoredSubject]:
        """With each label raised to what can be read of it in `text`."""

        def raised(result: ScoredLabel) -> ScoredLabel:
            for value in self._values.get(result.label, ()):
                if (seen := sightings.get(value)) and seen.score > result.score:
                    left = tuple(merged(seen.spans, text))
                    quotation = max((text[start:end] for start, end in left), key=len)
                    guess = Fact(result.label.tag, seen.value, _SURE, evidence=quotation)
                    result = ScoredLabel(
                        result.label, seen.score, guess, source="readable", left=left
                    )
            return result

        if not sightings:
            return scored
        return [replace(each, labels=tuple(map(raised, each.labels))) for each in scored]

    def _code_left(self, span: Span, output: str, exposure: Exposure) -> Sequence[Span]:
        start, end = span
        left, at_sign = exposure.portion(start, end), self._original.find("@", start, end)
        if at_sign < 0 or left == 1:
            return exposure.left(start, end) if left > _MOST else []
        # The words of a mailbox may also be those of a name that stands elsewhere.
        is_address = exposure.portion(start, at_sign) > _MOST and any(
            _TO_THE_AT_SIGN.match(output, stop) for _, stop in exposure.left(start, at_sign)
        )
        return exposure.left(start, end) if is_address else []


def _in_place(span: Span) -> list[Span]:
    return [span]


def _sightings(mentions: Mentions, word_left: Follow, code_left: Follow) -> dict[Value, Sighting]:
    found = {}
    for value, spans in mentions.codes.items():
        if left := [place for span in spans for place in code_left(span)]:
            found[value] = Sighting(1.0, value.text, left)

    def first_left(spans: Sequence[Span]) -> Sequence[Span]:
        return next(filter(None, map(word_left, spans)), [])

    alone = cache(lambda word: first_left(mentions.lone_words.get(word, ())))
    borrowed = cache(lambda word: first_left(mentions.in_names.get(word, ())))
    for value, words in mentions.names.items():
        shown = {word: first_left(words.get(word, ())) or alone(word) for word in value.words}
        if not words and any(shown.values()):
            # "Ana and Luis Ruiz" has Ana's surname too.
            shown = {word: spans or borrowed(word) for word, spans in shown.items()}
        read = [word for word in value.words if shown[word]]
        if len(read) < len(value.words) and all(len(word) == 1 for word in read):
            continue
        guess = value.text if len(read) == len(value.words) else " ".join(read).title()
        if read and (score := value.attribute.score(value.text, guess, "strict")):
            found[value] = Sighting(score, guess, sorted({s for word in read for s in shown[word]}))
    return found


def _whole(text: PlainText, values: Collection[Value]) -> dict[Value, Sighting]:
    mentions = Mentions(text, values)
    found = _sightings(mentions, _in_place, _in_place)
    return {value: seen for value, seen in found.items() if mentions.has_whole(value)}


def _better(one: Sightings, other: Sightings) -> dict[Value, Sighting]:
    return {**one, **{v: s for v, s in other.items() if v not in one or s.score > one[v].score}}
