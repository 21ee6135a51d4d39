"""Occupations and positions, the bodies that people belong to, and what those tell of them."""

import re

from adversaries.lexicon.places import country_name, find_country
from adversaries.offline.clues.places import address_at
from adversaries.offline.clues.statements import is_meant
from adversaries.offline.hints.heads import heads
from adversaries.offline.knowledge.names import is_surname
from adversaries.offline.knowledge.roles import WORK
from adversaries.offline.knowledge.words import items, key_of, meanings, rows, word_set
from adversaries.offline.people.apposition import Apposition
from adversaries.offline.people.discourse import Person
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.phrase import Phrase, whole_words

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

# The occupation and education of a body's officers, by a word of its name.
_TRADES = {word: trade for words, *trade in rows("employers") for word in items(words)}
_LONGEST_FIELD = 4
_LOOSE_ENDS = re.compile(r"^(?:[ ,.&-]|and\b)+|(?:[ ,.&-]|\band){1,9}$")
_WORKS_IN = whole_words(r"(?:works?|working|job|career|employed) in")


def read_work(sentence: LinkedSentence, groups: list[Apposition]) -> None:
    _read_jobs(sentence, groups)
    for group in groups:
        for person in sentence.meant[group.phrases[0]]:
            for phrase in group.phrases:
                _read_inside(sentence, person, phrase)
                _read_after(sentence, person, phrase)
            for phrase in group.roles if person.has_role(*WORK) else ():
                _read_principal(sentence, person, phrase)
                # A nurse works at the hospital that was named last.
                body = sentence.context.bodies.get(meanings("workplaces").get(phrase.role.noun, ""))
                if body and not person.best("AFFILIATION"):
                    _add_body(person, body, 2, sentence.quote_of(phrase))
    spoken_for = {_read_employment(sentence, *span) for _, *span in sentence.find(_EMPLOYED)}
    discourse = sentence.discourse
    if discourse.speaker and (discourse.signed or not discourse.lead):
        for body in sentence.phrases("organisation", "proper"):
            if body not in spoken_for:
                _read_passing_mention(sentence, discourse.speaker, body)


def _read_inside(sentence: LinkedSentence, person: Person, phrase: Phrase) -> None:
    """ "The Leeds coroner", "a District Court judge"."""
    if phrase.role.noun == "minister" and phrase.text != phrase.job:
        ministry = "Ministry" + phrase.text.removeprefix(phrase.job)
        person.add("AFFILIATION", ministry, 3, sentence.quote_of(phrase))
    for inner in phrase.inner if phrase.kind == "role" else ():
        if inner.kind == "organisation" and _belongs_somewhere(person):
            _affiliate(sentence, person, inner, 4, sentence.quote_of(phrase))
        elif inner.kind == "place":
            person.add("LOCATION", inner.text, 3, sentence.quote_of(phrase))


def _read_after(sentence: LinkedSentence, person: Person, phrase: Phrase) -> None:
    """ "... of the Legal Department at the Ministry, Oslo"."""
    works, at = _belongs_somewhere(person), phrase.end
    while True:
        start = at
        while sentence[at].key in _LEADS_ON and at - start < _LONGEST_JOINT:
            at += 1
        joint = sentence.keys(start, at)
        found = sentence.at(at, "organisation", "place", "proper")
        if not found or not _ties(joint, found, works=works):
            return
        quote = sentence.quote(phrase.start, found.end)
        if found.kind == "place" or (found.kind == "proper" and joint[-1:] == ["in"]):
            person.add("LOCATION", address_at(sentence, at)[0], 4 if works else 3, quote)
            return
        _affiliate(sentence, person, found, 4, quote)
        at = found.end


def _read_principal(sentence: LinkedSentence, person: Person, phrase: Phrase) -> None:
    """ "The bank's lawyer", "the union sent its delegate"."""
    before = sentence[phrase.start - 1].key
    body = sentence.at(phrase.start - 2, "organisation", "proper") if before == "'s" else None
    if before in {"their", "its"}:
        earlier = (each for each in sentence.phrases("organisation") if each.start < phrase.start)
        body = next((each for each in earlier if each.text), None)
    if body is None:
        return
    quote, noun = sentence.quote(body.start, phrase.end), sentence[body.head].key
    if phrase.role.noun in word_set("deputy") and noun in word_set("organisation"):
        person.add("OCCUPATION", f"{noun.capitalize()} {phrase.role.noun}", 3, quote)
        add_trade(person, noun, quote)
    if " " in body.text or noun not in word_set("organisation"):
        _affiliate(sentence, person, body, 2, quote)
    for code in filter(None, (find_country(inner.text) for inner in body.inner)):
        person.add("NATIONALITY", country_name(code), 3, quote)


def _read_employment(sentence: LinkedSentence, start: int, end: int) -> Phrase | None:
    """ "Works for Boots in Hull". One can also work for a person, or in a town."""
    verb, link = sentence[start].key, sentence[end - 1 - (sentence[end - 1].key == "the")].key
    body = sentence.at(end, "organisation")
    if link in {"at", "for", "by", "joined"} or verb in {"been", "now"}:
        body = body or sentence.at(end, "proper")
    if link == "at" or verb == "been":
        body = body or sentence.at(end, "name")
    if body is None or body.titles:
        return None
    if sentence.denies(start, body.end):
        return body  # So that it is not read again as a passing mention.
    for person in (people := sentence.owners(start) or sentence.in_view()):
        _affiliate(sentence, person, body, 4, sentence.quote(start, body.end))
        if sentence[body.end].key == "in":
            town, stop = address_at(sentence, body.end + 1)
            person.add("LOCATION", town, 4, sentence.quote(start, stop))
    return body if people else None


def _read_passing_mention(sentence: LinkedSentence, author: Person, body: Phrase) -> None:
    """ "A long day at Hale-Ito": those who name a firm in passing often work there."""
    before = body.start - 1 - (sentence[body.start - 1].key in {"the", "our", "my"})
    is_at, is_named = sentence[before].key == "at", sentence[body.start].capitalised
    is_partnership = "-" in body.text and all(map(is_surname, key_of(body.text).split("-")))
    if is_at or is_partnership or (is_named and body.kind == "organisation"):
        at_work = not word_set("at work").isdisjoint(word.key for word in sentence.words)
        in_signature = sentence.discourse.signed and body.start == 0
        certainty = 4 if in_signature else 1 + is_named * (is_at + at_work)
        _affiliate(sentence, author, body, certainty, sentence.quote(body.start - is_at, body.end))


def _affiliate(
    sentence: LinkedSentence, person: Person, body: Phrase, certainty: int, quote: str
) -> None:
    if known := sentence.context.international(body.text):
        person.add("AFFILIATION", known.name, certainty, quote)
        person.add("LOCATION", known.seat, 3, quote)
    else:
        _add_body(person, body, certainty - (sentence[body.head].key in word_set("unit")), quote)
    add_trade(person, known.name if known else body.text, quote)


def add_trade(person: Person, body: str, quote: str) -> None:
    """Who holds an office in a court is a judge."""
    trades = filter(None, map(_TRADES.get, reversed(key_of(body).split())))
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
        is_bracketed = joint == ["("] and found.kind == "organisation"
        return is_bracketed or "from" in links or ("of" in links and not is_vague)
    if links <= {",", "("}:
        return "the" not in joint and not (is_vague and links)
    return not is_vague or "at" in links or not {"on", "with", "the"}.intersection(joint)


def _add_body(person: Person, body: Phrase, certainty: int, quote: str) -> None:
    person.add("AFFILIATION", as_value(body.text), max(1, certainty), quote)
    for place in (inner for inner in body.inner if inner.kind == "place"):
        person.add("LOCATION", place.text, max(1, min(3, certainty - 1)), quote)


def _read_jobs(sentence: LinkedSentence, groups: list[Apposition]) -> None:
    for group in groups:
        held = [phrase for phrase in group.roles if phrase.role.kind in WORK]
        for person in sentence.meant[group.phrases[0]] if held else ():
            for phrase in held:
                _add_occupation(sentence, person, phrase)
            _add_position(sentence, person, held)
    for _, start, end in sentence.find(_WORKS_IN):  # "Works in marketing"
        for stop in range(end + 3, end, -1):
            if job := _job_in(" ".join(sentence.keys(end, stop))):
                sentence.tell(sentence.owners(start), "OCCUPATION", job, 3, (start, stop))
                break
    for tag in ("OCCUPATION", "POSITION", "AFFILIATION"):
        if workers := sentence.described_in_field(tag):
            end = first.end if (first := sentence.at(0)) else _LONGEST_FIELD
            sentence.tell(workers, tag, as_value(sentence.text(0, end)), 5, (0, end))


def as_value(text: str) -> str:
    """With a capital, and without the loose ends that a placeholder leaves."""
    text = _LOOSE_ENDS.sub("", text.removeprefix("'s "))
    return text[:1].upper() + text[1:]


def _job_in(field: str) -> str:
    usual = (title for title, job in heads().jobs.items() if job.field == field)
    return meanings("industries").get(field) or next(usual, "")


def _add_occupation(sentence: LinkedSentence, person: Person, phrase: Phrase) -> None:
    role, quote, as_written = phrase.role, sentence.quote_of(phrase), as_value(phrase.job)
    if not is_meant(sentence, person, beside=phrase):
        # "Mostly admin these days", but also "as a nurse, nights are hard".
        is_own = "as" in sentence.keys(phrase.start - 2, phrase.start)
        person.add("OCCUPATION", role.occupation or as_written, 4 if is_own else 2, quote)
    elif role.kind == "job":
        person.add("OCCUPATION", role.occupation or as_written, 5, quote)
    elif role.noun == "owner" and " " in phrase.job:
        person.add("OCCUPATION", as_written, 5, quote)
    else:
        # "President" says little of someone's trade, unless the body is known.
        person.add("OCCUPATION", role.occupation, 4, quote)
        person.add("OCCUPATION", as_written, 2, quote)


def _add_position(sentence: LinkedSentence, person: Person, held: list[Phrase]) -> None:
    """Posts held together are one position: "Agent, Head of the Legal Department"."""
    is_office = any(phrase.role.kind == "office" for phrase in held)
    has_rank = not word_set("rank").isdisjoint(held[0].job.lower().split())
    position = ", ".join(dict.fromkeys(as_value(phrase.text) for phrase in held))
    quote = sentence.quote(min(each.start for each in held), max(each.end for each in held))
    person.add("POSITION", position, 4 if is_office or has_rank else 2, quote)
