"""What a text as a whole is about: its country, and the bodies that it names."""

import re
from collections import deque
from collections.abc import Iterator

from adversaries.attributes.ages import THIS_YEAR
from adversaries.lexicon.countries import find_country
from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import country_by_letters
from adversaries.offline.knowledge.places import (
    Institution,
    countries_by_currency,
    institutions,
)
from adversaries.offline.knowledge.tables import find_cues, key_of, meanings, word_set
from adversaries.offline.people.person import Clue, Person
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import Sentence

# The country that a text names first is usually the one that it is about.
_FIRST_COUNTRY = 4
# Smaller towns have too many namesakes to say which country a text is about.
_WELL_KNOWN = 50_000
_REMEMBERED = 30
# A placeholder such as <US_SSN> names the country whose format the number had.
_NATIONAL_MASK = re.compile(r"\W?(us|uk|au|in|es|it|sg|pl|fi|kr)_")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Votes:
    """Votes for values, each with the words that first spoke for it."""

    def __init__(self) -> None:
        self.votes: dict[str, float] = {}
        self._evidence: dict[str, str] = {}

    def vote(self, value: str, weight: float, evidence: str) -> None:
        self.votes[value] = self.votes.get(value, 0) + weight
        self._evidence.setdefault(value, evidence)

    def winner(self, certainty: int) -> Clue | None:
        if not self.votes:
            return None
        value = max(self.votes, key=self.votes.__getitem__)
        return Clue(value, certainty, self._evidence[value], int(self.votes[value]))


class TextContext:
    def __init__(self) -> None:
        self.countries = Votes()
        self.employers = Votes()
        self.institution: Institution | None = None
        # The kind of number that the last sentence asked for.
        self.asked_for = ""
        # Each number that was read, with its owner and its tag.
        self.numbers: list[tuple[Person, str, Clue]] = []
        # The latest year that the text names.
        self.year = 0
        self._named_country = False
        self._bodies: deque[tuple[str, Phrase]] = deque(maxlen=_REMEMBERED)

    def observe(self, marked: MarkedSentence) -> None:
        sentence = marked.sentence
        for phrase in _with_inner(marked.phrases("place", "demonym", "organisation", "role")):
            if phrase.kind in {"place", "demonym"}:
                is_origin = phrase.kind == "demonym" or sentence[phrase.start - 1].key in {
                    "from",
                    "to",
                }
                self._vote_for_place(phrase.text, marked.quote(phrase), in_passing=is_origin)
            elif phrase.kind == "organisation" and phrase.end - phrase.start > 1:
                self._bodies.append((sentence[phrase.head].key, phrase))
                if sentence[phrase.start].capitalised and " " in phrase.text:
                    self.employers.vote(phrase.text, 1, marked.quote(phrase))
        for cue, quote in _cues(sentence, "country_signs"):
            self.countries.vote(meanings("country_signs")[cue], 1, quote)
        self._observe_words(sentence)
        if self.institution is None:
            named = (meanings("institutions")[cue] for cue, _ in _cues(sentence, "institutions"))
            self.institution = institutions().get(next(named, ""))

    def international(self, name: str) -> Institution | None:
        """The international body that "the Court" or "the Fourth Section" means here."""
        words = [word for word in key_of(name).split() if word not in word_set("ordinal")]
        body = self.institution
        if body and (
            key_of(body.name) == key_of(name) or (len(words) == 1 and words[0] in body.short_names)
        ):
            return body
        return None

    def in_full(self, noun: str, phrase: Phrase) -> Phrase:
        """ "the Leeds Crown Court" for a later "the Crown Court"."""
        words = set(key_of(phrase.text).split())
        for known_noun, known in reversed(self._bodies):
            if known_noun == noun and words < set(key_of(known.text).split()):
                return known
        return phrase

    def latest(self, noun: str) -> Phrase | None:
        """The court or hospital named last."""
        named = (phrase for known, phrase in reversed(self._bodies) if known == noun)
        return next((phrase for phrase in named if not self.international(phrase.text)), None)

    def _observe_words(self, sentence: Sentence) -> None:
        for at, word in enumerate(sentence.words):
            country, weight = None, 1.0
            if word.shape == "mask":
                if national := _NATIONAL_MASK.match(word.key):
                    country, weight = national[1].upper().replace("UK", "GB"), 0.1
            elif _YEAR.fullmatch(word.key) and int(word.key) <= THIS_YEAR:
                self.year = max(self.year, int(word.key))
            elif len(word.text) == 3 and word.text.isupper() and not sentence.recased:
                beside = sentence[at - 1], sentence[at + 1]
                if any(each.shape in {"number", "mask"} or each.key == ")" for each in beside):
                    country = countries_by_currency().get(word.text)
            elif not (written := sentence.source[word.start : word.end]).isascii():
                country, weight = country_by_letters(written), 1.5
            if country:
                self.countries.vote(country, weight, sentence.quote(at, at + 1))

    def _vote_for_place(self, name: str, quote: str, *, in_passing: bool) -> None:
        if (country := find_country(name)) and in_passing:
            self.countries.vote(country, 1, quote)
        elif country:
            self.countries.vote(country, 2 if self._named_country else 2 + _FIRST_COUNTRY, quote)
            self._named_country = True
        elif (places := places_named(name)) and places[0].weight >= _WELL_KNOWN:
            self.countries.vote(places[0].country, 1, quote)


def _with_inner(phrases: list[Phrase]) -> Iterator[Phrase]:
    for phrase in phrases:
        yield phrase
        yield from _with_inner(phrase.inner)


def _cues(sentence: Sentence, table: str) -> Iterator[tuple[str, str]]:
    for cue, start, end in find_cues(table, [word.key for word in sentence.words]):
        yield cue, sentence.quote(start, end)
