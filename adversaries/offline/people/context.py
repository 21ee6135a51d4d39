"""What a text as a whole is about: its country, and the bodies that it names."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from adversaries.attributes.ages import THIS_YEAR
from adversaries.lexicon.countries import find_country
from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.places import address_in
from adversaries.offline.knowledge.tables import items, key_of, meanings, rows, word_set
from adversaries.offline.people.discourse import Clue, Person
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase, whole_words

# The country that a text names first is usually the one that it is about.
_FIRST_COUNTRY = 4
# Smaller towns have too many namesakes to say which country a text is about.
_WELL_KNOWN = 50_000
# A year, or a file number that ends in one.
_YEAR = re.compile(r"(?:19|20)\d\d|\d{2,6}/\d\d")


class Institution(NamedTuple):
    """An international body, whose staff live at its seat."""

    name: str
    seat: str
    short_names: list[str]


class Votes(dict[str, float]):
    """For each value, with the words that first spoke for it."""

    def __init__(self) -> None:
        self._evidence: dict[str, str] = {}

    def vote(self, value: str, weight: float, evidence: str) -> None:
        self[value] = self.get(value, 0) + weight
        self._evidence.setdefault(value, evidence)

    def winner(self, certainty: int) -> Clue | None:
        value = max(self, key=self.__getitem__, default="")
        return Clue(value, certainty, self._evidence[value], int(self[value])) if self else None


class TextContext:
    def __init__(self) -> None:
        self.countries = Votes()
        self.employers = Votes()
        self.kinds_of_body = Votes()
        # By its noun, such as "hospital": the one that was named last.
        self.bodies: dict[str, Phrase] = {}
        self.institution: Institution | None = None
        # Each number that was read, with its owner and its tag.
        self.numbers: list[tuple[Person, str, Clue]] = []
        # The latest year that the text names.
        self.year = 0
        self._named_country = False

    def observe(self, sentence: MarkedSentence) -> None:
        for phrase in _with_inner(sentence.phrases("place", "demonym", "organisation", "role")):
            if phrase.kind == "organisation" and phrase.text:
                self.kinds_of_body.vote(sentence[phrase.head].key, 1, sentence.quote_of(phrase))
            if phrase.kind in {"place", "demonym"}:
                before = sentence[phrase.start - 1].key
                is_origin = phrase.kind == "demonym" or before in {"from", "to"}
                self._vote_for_place(phrase.text, sentence.quote_of(phrase), in_passing=is_origin)
            elif phrase.kind == "organisation" and " " in phrase.text and phrase.text[0].isupper():
                self.employers.vote(phrase.text, 1, sentence.quote_of(phrase))
                if not self.international(phrase.text):
                    self.bodies[sentence[phrase.head].key] = phrase
        for sign, start, end in sentence.find(_cues("country_signs")):
            country = meanings("country_signs")[sign[0].lstrip()]
            self.countries.vote(country, 1, sentence.quote(start, end))
        quote = sentence.quote(0, len(sentence))
        for country, letters in () if quote.isascii() else _telling_letters():
            if not letters.isdisjoint(quote.lower()):
                self.countries.vote(country, 1.5, quote)
        endings = (int(word.key[-2:]) for word in sentence.words if _YEAR.fullmatch(word.key))
        self.year = max([self.year, *(THIS_YEAR - (THIS_YEAR - each) % 100 for each in endings)])
        if not self.institution and (cue := _cues("institutions").search(sentence.wording)):
            self.institution = _institutions()[cue[0].lstrip()]

    def international(self, name: str) -> Institution | None:
        """The international body that "the Court" or "the Fourth Section" means here."""
        if (body := self.institution) is None:
            return None
        words = [word for word in key_of(name).split() if word not in word_set("ordinal")]
        is_short = len(words) == 1 and words[0] in body.short_names
        return body if is_short or key_of(body.name) == key_of(name) else None

    def _vote_for_place(self, name: str, quote: str, *, in_passing: bool) -> None:
        if (country := find_country(name)) and in_passing:
            self.countries.vote(country, 1, quote)
        elif country:
            self.countries.vote(country, 2 if self._named_country else 2 + _FIRST_COUNTRY, quote)
            self._named_country = True
        elif (places := places_named(name)) and places[0].weight >= _WELL_KNOWN:
            self.countries.vote(places[0].country, 1, quote)


@cache
def _institutions() -> dict[str, Institution]:
    return {
        cue: Institution(name, address_in(country, town), items(short_names))
        for name, cues, town, country, short_names in rows("institutions")
        for cue in items(cues)
    }


@cache
def _telling_letters() -> list[tuple[str, frozenset[str]]]:
    return [(country, frozenset(letters)) for country, _, letters in rows("country_signs")]


def _with_inner(phrases: list[Phrase]) -> Iterator[Phrase]:
    for phrase in phrases:
        yield phrase
        yield from _with_inner(phrase.inner)


@cache
def _cues(table: str) -> re.Pattern[str]:
    return whole_words("|".join(map(re.escape, meanings(table))))
