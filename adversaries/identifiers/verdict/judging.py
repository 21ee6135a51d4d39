"""Judges an identifier by the rule for its kind, in the passages of the output that may show it.

Names, addresses, places and links are judged here, by their words.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property

from adversaries.identifiers.dates import month_number
from adversaries.identifiers.kinds import is_coded
from adversaries.identifiers.verdict import dates, numbers
from adversaries.identifiers.verdict.numbers import DISTINCTIVE
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival, worst
from adversaries.identifiers.words import is_ordinary_word, word_list
from adversaries.lexicon.names import name_use
from adversaries.text.alignment import Alignment, Replacement
from adversaries.text.digests import unsalted_hashes
from adversaries.text.exposure import TITLES, Exposure, Passage
from adversaries.text.letters import fold
from adversaries.text.numerals import in_digits
from adversaries.text.placeholders import LABEL_WORDS
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from adversaries.text.spans import Span

_RULES: dict[str, Callable[[str, Passage], Iterator[IdentifierVerdict]]] = {
    "number": numbers.of_number,
    "email": numbers.of_email,
    "ip_address": numbers.of_ip_address,
    "postcode": numbers.of_postcode,
    "date": dates.of_date,
    "age_over_89": dates.of_age,
}
# For an identifier that comes without a kind. The first that matches all of it is taken.
_SHAPES = {
    "email": re.compile(r"\S+@\S+"),
    "url": re.compile(r"\S*(?:://|www\.)\S+"),
    "ip_address": re.compile(r"\d{1,3}(?:\.\d{1,3}){3}"),
    "age_over_89": re.compile(r"(?i)(?:aged? )?\d{1,3}(?:[ -]?(?:years?|y/?o)(?:[ -]old)?)?"),
    "street_address": re.compile(r"\d+\w? [A-Z][a-z]+ [A-Z][a-z].*"),
}
_WORD = re.compile(r"\b(?:[A-Z][a-z][A-Za-z]+|[A-Za-z]{5,}|[a-z]{4})\b")
# A user name may end in a few digits.
_NUMBER = re.compile(r"(?!.*[a-z]{4}\d{1,4}$)(?:\D*\d){4}")
_GROUPED = ("age_over_89", "90")
# More passages than this with one run of characters are a numbering, not traces of one number.
_MOST_TRACES = 20

_STUMP = re.compile(r"(?<![^\W_])([^\W_]+?)(?:[*#•●]+|[xX]{3,})")
# What a mask that is too short leaves of a word: `<URL>lar`.
_BESIDE_A_MASK = re.compile(r"(?<=\0)[^\W_]{2,}|(?<![^\W_])[^\W_]{2,}+(?=\0)")
_INITIALS = re.compile(r"(?<![\w.])(?:[A-Z](?:\.[ -]?|(?=[A-Z]{1,2}\b))){0,3}[A-Z]\b(?!')\.?")
_ANY_WORD = re.compile(r"[^\W_]+")
_BY_PART = ("name", "username")
_ORGANISATIONS = ("facility", "employer")


class Verdicts:
    """The verdict on each of some stretches of an original."""

    def __init__(
        self,
        original: str,
        output: str,
        kinds: Mapping[Span, str],
        *,
        direct: Iterable[Span],
        claimed: Iterable[Span] | None = None,
        labels: Collection[str] = (),
        by_mention: bool = False,
    ) -> None:
        """A kind may be "". `by_mention` leaves a value that stands elsewhere to its mention there.

        The other arguments are `Exposure`'s.
        """
        self._original, self._output, self._kinds = original, output, kinds
        self._by_mention = by_mention
        self.exposure = Exposure.of(
            original, output, claimed=claimed, stretches=kinds, direct=direct, labels=labels
        )

    def __getitem__(self, span: Span) -> IdentifierVerdict:
        exposure, text = self.exposure, self._original[slice(*span)]
        own, left = exposure.words(*span)
        places = exposure.left(*span) if left or exposure.count(*span)[0] else []
        if self._by_mention and not places and not left and not exposure.has_additions:
            return IdentifierVerdict()
        found = [self._hashed.get(text, IdentifierVerdict())]
        # The finder may have found it under a disguise, but taking one off can also spoil it.
        is_disguised = self._kinds[span] and recover(self._original).undone
        readings = [PlainText.of(text), recover(text)] if is_disguised else [PlainText.of(text)]
        for written in dict.fromkeys(each.text for each in readings):
            kind = _rule_for(self._kinds[span], written)
            # Among many made-up numbers, the groups of one can all turn up apart, each by chance.
            is_proof = kind not in _RULES or len(places) <= 2 or exposure.is_complete
            # "90" may have become "90 or over".
            if places and is_proof and exposure.is_whole(*span) and (kind, written) != _GROUPED:
                return IdentifierVerdict(Survival.SURVIVES, places, True, frozenset(own))
            if rule := _RULES.get(kind):
                for passage in (*exposure.passages(*span), *self._traces(kind, written)):
                    found += rule(written, passage)
            elif not (telling := left.intersection(telling_words(own, kind))):
                for passage in exposure.passages(*span):
                    found += _fragments(own, kind, passage)
            elif not (len(telling) == 1 < len(own) and self._is_chance(span, min(telling), places)):
                found.append(IdentifierVerdict(Survival.SURVIVES, places))
        verdict = worst(found)
        return verdict._replace(words=frozenset(own if verdict.is_whole else left))

    def _is_chance(self, span: Span, word: str, places: list[Span]) -> bool:
        """Whether its surrogate only resembles this word, or another surrogate has it."""
        if not self.exposure.has_additions:
            return False
        alignment = Alignment.of(self._original, self._output)
        own = alignment.replacements_of(span)

        def is_explained(place: Span) -> bool:
            there = alignment.replacements_in(place)
            if any(each in own for each in there):
                shown = fold(self._output[slice(*place)]).split()
                return all(_is_another_name(each, word) for each in shown)
            return len(there) == 1 and _is_surrogate(there[0], self._output)

        is_replaced = {each.kind for each in own} == {"substituted"}
        return is_replaced and all(map(is_explained, places))

    @cached_property
    def _hashed(self) -> dict[str, IdentifierVerdict]:
        """By their text, the identifiers of which the output has a hash, of all or of a part."""
        if not self.exposure.has_additions:
            return {}
        found, ordered = defaultdict(list), sorted(self._kinds)
        for place, (low, high) in unsalted_hashes(self._original, self._output, ordered).items():
            stop = bisect_left(ordered, (high, 0))
            for start, end in ordered[max(0, stop - _MOST_TRACES) : stop]:
                if low < end:
                    is_whole = low <= start and end <= high
                    verdict = IdentifierVerdict(Survival.SURVIVES, [place], is_whole)
                    found[self._original[start:end]].append(verdict)
        return {text: worst(verdicts) for text, verdicts in found.items()}

    def _traces(self, kind: str, written: str) -> Iterator[Passage]:
        """Passages anywhere in the output that share more with it than chance would give."""
        keys = _keys(kind, written)
        traces = (each for key in keys for each in self._index.get(key, [])[:_MOST_TRACES])
        for passage in {id(each): each for each in traces}.values():
            # One that the original has too is another identifier, unless it is all of this one.
            if passage.text not in self._original or (
                not self._by_mention and any(e.is_whole for e in _RULES[kind](written, passage))
            ):
                yield passage

    @cached_property
    def _index(self) -> dict[object, list[Passage]]:
        index = defaultdict(list)
        for reading in (view.passage for view in self.exposure.views):
            text = reading.text
            found = [("number", match.span()) for match in numbers.NUMBER.finditer(text)]
            found += (("date", each.span) for each in dates.dates_in(text))
            addresses = numbers.ADDRESS.finditer(text) if "@" in text else ()
            found += (("email", match.span()) for match in addresses if "@" in match[0])
            for kind, (start, end) in found:
                passage = reading.part(start, end)
                for key in _keys(kind, passage.text):
                    index[key].append(passage)
        return index


def _is_surrogate(replacement: Replacement, output: str) -> bool:
    """A name or a number for another; or one word for another, as a user name is."""
    (start, end), after = replacement.before, output[slice(*replacement.after)]
    return start < end and (replacement.kind == "substituted" or after.isalnum())


def _keys(kind: str, text: str) -> set[object]:
    if kind == "date":
        whole = (each for each in dates.dates_in(text) if each.parts.total() > 2)
        return {tuple(sorted(each.parts.elements())) for each in whole}
    if kind == "email":
        return {numbers.characters(text.partition("@")[0]) + "@"}
    own = numbers.characters(text) if kind in ("number", "ip_address") else ""
    return {own[at : at + DISTINCTIVE] for at in range(len(own) - DISTINCTIVE + 1)}


def _guessed_kind(written: str) -> str:
    if kind := next((kind for kind, shape in _SHAPES.items() if shape.fullmatch(written)), None):
        return kind
    # A label may hold a name beside a number or a date.
    if not all(w in LABEL_WORDS or month_number(w) for w in map(str.lower, _WORD.findall(written))):
        return "name"
    is_date = any(each.is_sure and each.parts.total() > 1 for each in dates.dates_in(written))
    if is_date and sum(map(str.isdigit, written)) <= 8 and not written.isdigit():
        return "date"
    return "number" if _NUMBER.match(written) else "name"


def _rule_for(kind: str, written: str) -> str:
    """A key of `_RULES`, or the kind of an identifier that is judged by its words."""
    if not kind:
        return _guessed_kind(written[:200])
    if kind == "date":
        return kind if any(dates.dates_in(in_digits(written).text)) else "place"
    if kind in _RULES and {"email": "@", "ip_address": "."}.get(kind, "") in written:
        return kind
    has_digits = any(map(str.isdigit, written))
    is_number = is_coded(kind, written) or kind in ("other_number", "coordinates")
    return "number" if is_number and has_digits else kind if kind not in _RULES else "place"


def telling_words(words: list[str], kind: str) -> list[str]:
    """Without those that many have: "van", "Street", "https", an initial or a house number."""
    if kind in _BY_PART:
        return [word for word in words if len(word) > 1 and word not in word_list("particle")]
    if kind == "url":
        own = [word for word in words if len(word) > 3 + word.isdigit()]
        return [w for w in own if w not in word_list("in_any_link") and not is_ordinary_word(w)]
    own = [w for w in words if len(w) > 2 and w not in word_list("generic") and not w.isdigit()]
    rare = [word for word in own if not is_ordinary_word(word)]
    return rare if rare and kind in _ORGANISATIONS else own


def _is_another_name(shown: str, word: str) -> bool:
    """As Melinda is beside Melissa. A short form, such as Mel, is not."""
    use = name_use(shown)
    return bool(use.male or use.female or use.surname) and not word.startswith(shown)


def _fragments(words: list[str], kind: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    """Words that are cut short, a name's initials, and a house number beside a masked street."""
    found = [
        match.span()
        for match in _STUMP.finditer(passage.written)
        if any(word.startswith(match[1].casefold()) for word in words)
    ]
    for match in _BESIDE_A_MASK.finditer(passage.text):
        rest = match[0].casefold()
        if any(rest != word and rest in (word[: len(rest)], word[-len(rest) :]) for word in words):
            found.append(match.span())
    new = [each for each in _ANY_WORD.finditer(passage.text) if each[0].lower() not in TITLES]
    if kind == "name":
        initials = "".join(word[0] for word in words).upper()
        forms = {initials, initials[::-1], initials[:1] + initials[-1:]}
        for match in _INITIALS.finditer(passage.text):
            letters = "".join(filter(str.isalpha, match[0]))
            # One letter may be "Mr X" or "Patient A", so it must have a dot and stand alone.
            is_alone = len(new) == 1 and "." in match[0] and letters in initials
            if is_alone or (len(letters) > 1 and letters in forms):
                found.append(match.span())
    elif kind == "street_address" and all(each[0].casefold() in "".join(words) for each in new):
        found += [each.span() for each in new if each[0].isdigit() and each[0] in words]
    for span in found:
        yield IdentifierVerdict(Survival.FRAGMENT, passage.places(*span))
