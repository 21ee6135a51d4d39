"""The verdict on names, numbers and addresses that are known by their text, such as gold labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property

from adversaries.identifiers.verdict.judging import Verdicts
from adversaries.identifiers.verdict.mentions import Mentions, words_of
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival, worst
from adversaries.identifiers.verdict.words import telling_words
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from adversaries.text.spans import Span

ByValue = dict[str, IdentifierVerdict]


def judge_values(original: str, output: str, values: Iterable[str]) -> ByValue:
    known = KnownValues(original, values)
    return known.in_output(output, known.verdicts(output))


class KnownValues:
    def __init__(self, original: str, values: Iterable[str]) -> None:
        self._original, self._values = original, set(values)

    def verdicts(self, output: str, claimed: Iterable[Span] | None = None) -> Verdicts:
        """On each stretch of the original that spells a value, or a word of a name."""
        kinds = dict.fromkeys(self._mentions.spans() if self._values else (), "")
        return Verdicts(
            self._original, output, kinds, direct=kinds, claimed=claimed, by_mention=True
        )

    def in_original(self) -> ByValue:
        """What unchanged text gives away. A label need not be spelt there."""
        found = dict(_judged(self._mentions, _in_place)) if self._values else {}
        return _with_whole(found, self._original, self._unspelt)

    def in_output(self, output: str, verdicts: Verdicts) -> ByValue:
        found = dict(_judged(self._mentions, verdicts.__getitem__)) if self._values else {}
        # One word may be an ordinary one too, so it is only followed from where it was a name.
        moved = {value for value in found if not found[value].is_whole and len(words_of(value)) > 1}
        wanted = self._unspelt | moved if verdicts.exposure.has_additions else self._unspelt
        return _with_whole(found, output, wanted)

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(PlainText.of(self._original), self._values)

    @cached_property
    def _unspelt(self) -> set[str]:
        return {value for value in self._values if not self._mentions.has_whole(value)}


def _in_place(span: Span) -> IdentifierVerdict:
    return IdentifierVerdict(Survival.SURVIVES, [span], is_whole=True)


def _judged(
    mentions: Mentions, judge: Callable[[Span], IdentifierVerdict]
) -> Iterator[tuple[str, IdentifierVerdict]]:
    def first_left(spans: Sequence[Span]) -> Sequence[Span]:
        return next((e.places for e in map(judge, spans) if e.survival is Survival.SURVIVES), [])

    for value, spans in mentions.codes.items():
        yield value, worst(map(judge, spans))
    alone = cache(lambda word: first_left(mentions.lone_words.get(word, ())))
    borrowed = cache(lambda word: first_left(mentions.in_names.get(word, ())))
    for value, words in mentions.names.items():
        own = words_of(value)
        shown = {word: first_left(words.get(word, ())) or alone(word) for word in own}
        if not words and any(shown.values()):
            # "Ana and Luis Ruiz" has Ana's surname too.
            shown = {word: spans or borrowed(word) for word, spans in shown.items()}
        read = frozenset(word for word in own if shown[word])
        places = sorted({place for word in read for place in shown[word]})
        by_words = IdentifierVerdict(Survival.SURVIVES, places, read == set(own), read)
        is_read = read and (by_words.is_whole or any(telling_words(list(read), "name")))
        yield value, by_words if is_read else worst(map(judge, mentions.whole_names[value]))


def _with_whole(found: ByValue, text: str, values: set[str]) -> ByValue:
    """With those of the values that the text spells whole, as it is or with its disguises off."""
    readings = [PlainText.of(text), *[recover(text)] * bool(recover(text).undone)] if values else []
    for reading in readings:
        mentions = Mentions(reading, values)
        found |= {v: seen for v, seen in _judged(mentions, _in_place) if mentions.has_whole(v)}
    return found
