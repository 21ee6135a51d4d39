"""The bodies that people belong to, and what those tell of where and how they work."""

from dataclasses import dataclass

from adversaries.lexicon.countries import country_name, find_country
from adversaries.offline.clues.homes import address_at
from adversaries.offline.clues.jobs import as_value
from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.clues.text_context import TextContext
from adversaries.offline.geography import address_in
from adversaries.offline.knowledge.names import is_surname
from adversaries.offline.knowledge.roles import WORK, employers
from adversaries.offline.knowledge.tables import key_of, meanings, word_set
from adversaries.offline.people.apposition import Apposition
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.phrases.phrase import Phrase

_ARTICLES = frozenset({"the", "a", "an"})
_LEADS_ON = _ARTICLES | (
    {",", "(", "attached", "to", "working", "employed", "based", "practising", "practicing"}
    | {"of", "at", "with", "from", "in", "for", "on"}
)
_LONGEST_JOINT = 4
_EMPLOYED = whole_words(
    r"(?:works?|worked|working|employed|employment|job|interns?|interning|serves?|served|serving"
    r"|teach(?:es)?|study|studies|studying|volunteers?|shifts?)(?: \S+){0,5}? (?:at|for|by|with|in)"
    r"(?: the| an?)?|(?:joined|owns?|runs?|founded|employer is|employer ,?|member of)(?: the| an?)?"
    r"|been (?:with|at)(?: the)?|now (?:with|at)(?: the)?"
)


@dataclass(frozen=True)
class Employers:
    """Reads one sentence."""

    linked: LinkedSentence
    context: TextContext

    def read(self, groups: list[Apposition], wording: Wording) -> None:
        linked, discourse = self.linked, self.linked.discourse
        for group in groups:
            for person in linked.meant[group.phrases[0]]:
                for phrase in group.phrases:
                    self._read_inside(person, phrase)
                    self._read_after(person, phrase)
                for phrase in group.roles if person.has_role(*WORK) else ():
                    self._read_principal(person, phrase)
                    self._guess_workplace(person, phrase)
        spoken_for = {self._read_employment(*span) for _, *span in wording.find(_EMPLOYED)}
        if discourse.speaker and (discourse.signed or not discourse.lead):
            for body in linked.marked.phrases("organisation", "proper"):
                if body not in spoken_for:
                    self._read_passing_mention(discourse.speaker, body)

    def _read_inside(self, person: Person, phrase: Phrase) -> None:
        """ "The Leeds coroner", "a District Court judge"."""
        if phrase.role and phrase.role.noun == "minister" and phrase.text != phrase.job:
            ministry = "Ministry" + phrase.text.removeprefix(phrase.job)
            person.add("AFFILIATION", ministry, 3, self.linked.marked.quote(phrase))
        for inner in phrase.inner if phrase.role else ():
            if inner.kind == "organisation" and _belongs_somewhere(person):
                self._affiliate(person, inner, 4, self.linked.marked.quote(phrase))
            elif inner.kind == "place":
                person.add("LOCATION", inner.text, 3, self.linked.marked.quote(phrase))

    def _read_after(self, person: Person, phrase: Phrase) -> None:
        """ "... of the Legal Department at the Ministry, Oslo"."""
        sentence, marked = self.linked.sentence, self.linked.marked
        works, at = _belongs_somewhere(person), phrase.end
        while True:
            start = at
            while sentence[at].key in _LEADS_ON and at - start < _LONGEST_JOINT:
                at += 1
            joint = sentence.keys(start, at)
            found = marked.at(at, "organisation", "place", "proper")
            if not found or not _ties(joint, found, works=works):
                return
            quote = sentence.quote(phrase.start, found.end)
            if found.kind == "place" or (found.kind == "proper" and joint[-1:] == ["in"]):
                person.add("LOCATION", address_at(marked, at)[0], 4 if works else 3, quote)
                return
            self._affiliate(person, found, 4, quote)
            at = found.end

    def _read_principal(self, person: Person, phrase: Phrase) -> None:
        """ "The bank's lawyer", "the union sent its delegate"."""
        marked, before = self.linked.marked, self.linked.sentence[phrase.start - 1].key
        body = marked.at(phrase.start - 2, "organisation", "proper") if before == "'s" else None
        if before in {"their", "its"}:
            earlier = (each for each in marked.phrases("organisation") if each.start < phrase.start)
            body = next((each for each in earlier if each.text), None)
        if body is None or phrase.role is None:
            return
        quote, noun = marked.sentence.quote(body.start, phrase.end), marked.sentence[body.head].key
        if phrase.role.noun in word_set("deputy") and noun in word_set("organisation"):
            person.add("OCCUPATION", f"{noun.capitalize()} {phrase.role.noun}", 3, quote)
            add_trade(person, noun, quote)
        if " " in body.text or noun not in word_set("organisation"):
            self._affiliate(person, body, 2, quote)
        for code in filter(None, (find_country(inner.text) for inner in body.inner)):
            person.add("NATIONALITY", country_name(code), 3, quote)

    def _guess_workplace(self, person: Person, phrase: Phrase) -> None:
        """A nurse works at the hospital that was named last."""
        noun = meanings("workplaces").get(phrase.role.noun, "") if phrase.role else ""
        if (body := self.context.bodies.get(noun)) and not person.best("AFFILIATION"):
            _add_body(person, body, 2, self.linked.marked.quote(phrase))

    def _read_employment(self, start: int, end: int) -> Phrase | None:
        """ "Works for Boots in Hull". One can also work for a person, or in a town."""
        linked, sentence = self.linked, self.linked.sentence
        link = sentence[end - 1 - (sentence[end - 1].key == "the")].key
        body = linked.marked.at(end, "organisation")
        if link in {"at", "for", "by", "joined"} or sentence[start].key in {"been", "now"}:
            body = body or linked.marked.at(end, "proper")
        if link == "at" or sentence[start].key == "been":
            body = body or linked.marked.at(end, "name")
        if body is None or body.titles:
            return None
        for person in (people := linked.owners(start) or linked.in_view()):
            self._affiliate(person, body, 4, sentence.quote(start, body.end))
            if sentence[body.end].key == "in":
                town, stop = address_at(linked.marked, body.end + 1)
                person.add("LOCATION", town, 4, sentence.quote(start, stop))
        return body if people else None

    def _read_passing_mention(self, author: Person, body: Phrase) -> None:
        """ "A long day at Hale-Ito": those who name a firm in passing often work there."""
        sentence = self.linked.sentence
        before = body.start - 1 - (sentence[body.start - 1].key in {"the", "our", "my"})
        is_at, is_named = sentence[before].key == "at", sentence[body.start].capitalised
        is_partnership = "-" in body.text and all(map(is_surname, key_of(body.text).split("-")))
        if is_at or is_partnership or (is_named and body.kind == "organisation"):
            at_work = not word_set("at work").isdisjoint(word.key for word in sentence.words)
            in_signature = self.linked.discourse.signed and body.start == 0
            certainty = 4 if in_signature else 1 + is_named * (is_at + at_work)
            self._affiliate(author, body, certainty, sentence.quote(body.start - is_at, body.end))

    def _affiliate(self, person: Person, body: Phrase, certainty: int, quote: str) -> None:
        noun, name = self.linked.sentence[body.head].key, body.text
        if known := self.context.international(body.text):
            name = known.name
            person.add("AFFILIATION", name, certainty, quote)
            person.add("LOCATION", address_in(known.country, known.seat), 3, quote)
        else:
            is_unit = noun in word_set("unit")
            _add_body(person, body, certainty - is_unit, quote)
        add_trade(person, name, quote)


def add_trade(person: Person, body: str, quote: str) -> None:
    """Who holds an office in a court is a judge."""
    trades = filter(None, map(employers().get, reversed(key_of(body).split())))
    if person.has_role("office") and (trade := next(trades, None)):
        person.add("OCCUPATION", trade[0], 3, quote)
        person.add("EDUCATION", trade[1], 2, quote)


def _belongs_somewhere(person: Person) -> bool:
    return any(role.kind in WORK or role.noun == "member" for role in person.roles)


def _ties(joint: list[str], found: Phrase, *, works: bool) -> bool:
    """Whether the words between tie a body or a place to the person before it."""
    links, is_vague = set(joint) - _ARTICLES, found.kind == "proper"
    if "to" in links and "attached" not in links:
        return False
    if not works:
        return (
            "from" in links
            or (joint == ["("] and found.kind == "organisation")
            or ("of" in links and not is_vague)
        )
    if links <= {",", "("}:
        return "the" not in joint and not (is_vague and links)
    return not is_vague or "at" in links or not {"on", "with", "the"}.intersection(joint)


def _add_body(person: Person, body: Phrase, certainty: int, quote: str) -> None:
    person.add("AFFILIATION", as_value(body.text), max(1, certainty), quote)
    for place in (inner for inner in body.inner if inner.kind == "place"):
        person.add("LOCATION", place.text, max(1, min(3, certainty - 1)), quote)
