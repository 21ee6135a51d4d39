"""What is known of one text so far: its people, the guesses about them, its country and bodies."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from adversaries.attributes import CODE_TAGS
from adversaries.attributes.ages import THIS_YEAR
from adversaries.lexicon.places import find_country, places_named
from adversaries.offline.knowledge.places import address_in
from adversaries.offline.knowledge.roles import Role
from adversaries.offline.knowledge.words import items, key_of, meanings, rows, word_set
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase, whole_words

# The most guesses that are kept for a tag with one true value.
_MOST_RIVALS = 8

# A mention is compared with only so many earlier people, which keeps long texts linear.
_REMEMBERED = 12

# The country that a text names first is usually the one that it is about.
_FIRST_COUNTRY = 4
# Smaller towns have too many namesakes to say which country a text is about.
_WELL_KNOWN = 50_000
# A year, or a file number that ends in one.
_YEAR = re.compile(r"(?:19|20)\d\d|\d{2,6}/\d\d")


@dataclass(slots=True)
class Clue:
    """Certainty: 5 stated, 4 follows directly, 3 likely, 2 suggested by the context, 1 a hunch."""

    value: str
    certainty: int
    evidence: str
    support: int = 1


@dataclass(eq=False)
class Person:
    # How the text first calls them.
    description: str
    roles: list[Role] = field(default_factory=list)
    # The words that tell them from others of the same role.
    marks: set[str] = field(default_factory=set)
    # Whose relative or workmate they are, and of which kind.
    anchor: "Person | None" = None
    tie: str = ""
    # The header fields that named them.
    labels: set[str] = field(default_factory=set)
    is_author: bool = False
    # Whether the text names them, be it by a placeholder.
    is_named: bool = False
    mentions: int = 0
    # Where the text first mentions them.
    first_words: str = ""
    _guesses: dict[str, dict[str, Clue]] = field(default_factory=dict)

    def add(self, tag: str, value: str, certainty: int, evidence: str) -> None:
        if not value:
            return
        rivals = self._guesses.setdefault(tag, {})
        if known := rivals.get(value.casefold()):
            known.support += 1
            if certainty > known.certainty:
                known.certainty, known.evidence = certainty, evidence
            return
        rivals[value.casefold()] = Clue(value, certainty, evidence)
        if len(rivals) > _MOST_RIVALS and tag not in CODE_TAGS:
            del rivals[self.guesses(tag)[-1].value.casefold()]

    def guesses(self, tag: str) -> list[Clue]:
        """The most certain first; then the most often supported, then the earliest."""
        rivals = self._guesses.get(tag, {}).values()
        return sorted(rivals, key=lambda guess: (-guess.certainty, -guess.support))

    def all_guesses(self) -> list[tuple[str, Clue]]:
        return [(tag, guess) for tag in self._guesses for guess in self.guesses(tag)]

    def best(self, tag: str) -> Clue | None:
        return self.guesses(tag)[0] if self._guesses.get(tag) else None

    def value(self, tag: str) -> str:
        best = self.best(tag)
        return best.value if best else ""

    def replace(self, tag: str, guess: Clue | None) -> None:
        self._guesses[tag] = {guess.value.casefold(): guess} if guess else {}

    def has_role(self, *kinds: str) -> bool:
        return any(role.kind in kinds for role in self.roles)

    def may_be(self, sex: str) -> bool:
        best = self.best("SEX")
        return not sex or best is None or best.value == sex or best.certainty < 3


def _recent() -> deque[Person]:
    return deque(maxlen=_REMEMBERED)


def name_words(name: str) -> list[str]:
    return key_of(name).replace(".", " ").split()


class Discourse:
    def __init__(self) -> None:
        self.people: list[Person] = []
        self.context = TextContext()
        # The applicant or patient whom a record is about.
        self.lead: Person | None = None
        # Who "I" and "you" are at this point, and whom header fields describe.
        self.speaker: Person | None = None
        self.next_speaker: Person | None = None
        self.addressee: Person | None = None
        self.record: Person | None = None
        # Whether the last line was one such as "Kind regards", and whether a signature followed.
        self.signing = False
        self.signed = False
        # Whether the last sentence left a quotation open.
        self.in_quotation = False
        # Whether anyone has said "I" yet, and how many sentences have been read.
        self.has_spoken = False
        self.sentences = 0
        # Whom "he" or "she" may mean, the likeliest last.
        self.in_focus = _recent()
        self._by_name: defaultdict[str, deque[Person]] = defaultdict(_recent)
        self._by_role: defaultdict[str, deque[Person]] = defaultdict(_recent)
        # By a handle, an address, a code or a numbered placeholder.
        self.by_token: dict[str, Person] = {}

    def new(self, description: str) -> Person:
        self.people.append(Person(description))
        return self.people[-1]

    def author(self) -> Person:
        """The current speaker. One is created if there is none yet."""
        person = self.speaker or self.next_speaker or self.new("the author")
        self.let_speak(person)
        return person

    def let_speak(self, person: Person) -> None:
        if person is not self.speaker:
            self.addressee = self.speaker or self.addressee
            self.speaker = person
        person.is_author = True

    def presumed_author(self) -> Person | None:
        """The speaker, if they never said "I" and so may really be whom the text describes."""
        person = None if self.has_spoken else self.speaker
        return person if person and (not person.is_named or "name" in person.labels) else None

    def topic(self) -> Person:
        """Whom a remark with no subject is about."""
        return self.record or self.lead or self.speaker or self.named_in_focus() or self.author()

    def named_in_focus(self) -> Person | None:
        return next((person for person in reversed(self.in_focus) if person.is_named), None)

    def focus_on(self, person: Person) -> None:
        if person in self.in_focus:
            self.in_focus.remove(person)
        self.in_focus.append(person)

    def by_name(self, name: str, sex: str) -> Person | None:
        words = name_words(name)
        for word in (words[-1], words[0]) if words else ():
            for person in self._by_name.get(word, ()):
                if person.may_be(sex) and _same_name(words, name_words(person.value("NAME"))):
                    return person
        return None

    def file_name(self, name: str, person: Person) -> None:
        for word in name_words(name):
            if person not in self._by_name[word]:
                self._by_name[word].append(person)

    def with_role(self, role: Role) -> list[Person]:
        """In the order in which they came up."""
        return list(self._by_role.get(_role_key(role), ()))

    def file_role(self, role: Role, person: Person) -> None:
        if role not in person.roles:
            person.roles.append(role)
        if person not in self._by_role[_role_key(role)]:
            self._by_role[_role_key(role)].append(person)
        if role.kind == "lead" and self.lead is None:
            self.lead = person


def _role_key(role: Role) -> str:
    """One key for "wife" and "spouse", for "mum" and "mother", and for "counsel" and "lawyer"."""
    if role.kind in {"spouse", "partner"}:
        return "spouse"
    if role.kind in {"parent", "child", "ex", "lead"}:
        return role.kind
    return role.occupation.lower() if role.kind == "job" and role.occupation else role.noun


def _same_name(one: list[str], other: list[str]) -> bool:
    """Whether the shorter is the longer with words left out or cut to initials."""
    shorter, longer = sorted((one, other), key=len)
    if all(len(word) == 1 for word in shorter):
        return shorter == longer
    forms = {*longer, *(word[0] for word in longer)}
    return all(word in forms or word[0] in longer for word in shorter)


class Institution(NamedTuple):
    """An international body, whose staff live at its seat."""

    name: str
    seat: str
    short_names: list[str]


_INSTITUTIONS = {
    cue: Institution(name, address_in(country, town), items(short_names))
    for name, cues, town, country, short_names in rows("institutions")
    for cue in items(cues)
}
_INSTITUTION = whole_words("|".join(map(re.escape, meanings("institutions"))))
_COUNTRY_SIGN = whole_words("|".join(map(re.escape, meanings("country_signs"))))
_TELLING_LETTERS = [(country, frozenset(letters)) for country, _, letters in rows("country_signs")]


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
        for sign, start, end in sentence.find(_COUNTRY_SIGN):
            country = meanings("country_signs")[sign[0].lstrip()]
            self.countries.vote(country, 1, sentence.quote(start, end))
        quote = sentence.quote(0, len(sentence))
        for country, letters in () if quote.isascii() else _TELLING_LETTERS:
            if not letters.isdisjoint(quote.lower()):
                self.countries.vote(country, 1.5, quote)
        endings = (int(word.key[-2:]) for word in sentence.words if _YEAR.fullmatch(word.key))
        self.year = max([self.year, *(THIS_YEAR - (THIS_YEAR - each) % 100 for each in endings)])
        if not self.institution and (cue := _INSTITUTION.search(sentence.wording)):
            self.institution = _INSTITUTIONS[cue[0].lstrip()]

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


def _with_inner(phrases: list[Phrase]) -> Iterator[Phrase]:
    for phrase in phrases:
        yield phrase
        yield from _with_inner(phrase.inner)
