"""Whose a phone number, an identity number or an e-mail address is, and where it is from."""

import re

from adversaries.lexicon.countries import is_country_code
from adversaries.offline.clues.emails import is_address_of, read_address
from adversaries.offline.clues.text_context import TextContext
from adversaries.offline.geography import address_in
from adversaries.offline.knowledge.phones import place_of_phone
from adversaries.offline.knowledge.roles import roles
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Clue, Person
from adversaries.offline.prose.sentences import Sentence

# In words: how far a label or an owner may stand from a number, and how near leaves no doubt.
_REACH, _CLOSE = 7, 5
_IDENTITY = "IDENTIFICATION_NUMBER", 4
# By the finder's kind: the tag, and how certain it is.
_TAGS = {
    "email": ("EMAIL_ADDRESS", 5),
    **dict.fromkeys(("phone", "fax"), ("PHONE_NUMBER", 4)),
    "licence_number": ("DRIVER_LICENSE_NUMBER", 4),
    **dict.fromkeys(("national_id", "card", "iban", "labelled_number"), _IDENTITY),
    **dict.fromkeys(("record_number", "plan_number", "account_number"), _IDENTITY),
    "code": ("IDENTIFICATION_NUMBER", 1),
}
_LABEL = re.compile(r"(?P<passport>passport)\D*$|(?:phone|mobile)(?: number)?(?: is|:)? $")
_SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_STUB = re.compile(r"[A-Z]{2}-(?:[A-Z]{1,4}-)?")


def read_codes(linked: LinkedSentence, context: TextContext) -> None:
    sentence = linked.sentence
    for index, word in enumerate(sentence.words):
        if word.shape not in {"email", "code"} or word.found_as not in _TAGS:
            continue
        if linked.people_at(index):
            continue
        tag, certainty = _tag_of(sentence, index)
        value, quote = word.text, sentence.quote(index, index + 1)
        known = linked.discourse.by_token(value.lower())
        for person, most in [(known, 2)] if known else _owners(linked, index, tag, quote):
            code = Clue(value, min(certainty, most), quote)
            linked.discourse.file_token(value.lower(), person)
            person.add(tag, code.value, code.certainty, code.evidence)
            if word.shape == "email":
                read_address(linked.discourse, person, code, context)
            else:
                context.numbers.append((person, tag, code))
    _read_stubs(linked, context)


def _tag_of(sentence: Sentence, index: int) -> tuple[str, int]:
    """The finder has no kind for a passport, and some phone numbers pass an id's check digit."""
    word = sentence[index]
    tag, certainty = _TAGS[word.found_as]
    label = _LABEL.search(sentence.source[max(0, word.start - 50) : word.start].lower())
    if label and tag == "IDENTIFICATION_NUMBER":
        return ("PASSPORT_NUMBER" if label["passport"] else "PHONE_NUMBER"), 4
    return tag, certainty


def _read_stubs(linked: LinkedSentence, context: TextContext) -> None:
    """ "IE-DL-<NUMBER>" and "+353 <NUMBER>" have lost their digits, and kept their country."""
    sentence = linked.sentence
    for at, word in enumerate(sentence.words):
        if word.shape != "mask" or at < 2:
            continue
        stub, tag = sentence.text(at - 2, at), "IDENTIFICATION_NUMBER"
        if stub[:1] == "+" and stub[1:].isdigit():
            stub, tag = f"{stub} 00", "PHONE_NUMBER"
        elif word.gap or not _STUB.fullmatch(stub):
            continue
        quote = sentence.quote(at - 2, at + 1)
        for person, most in _owners(linked, at - 2, tag, quote):
            context.numbers.append((person, tag, Clue(stub, most, quote)))


def _owners(linked: LinkedSentence, index: int, tag: str, quote: str) -> list[tuple[Person, int]]:
    """Whose it is, and how certainly. One that the text gives to nobody may be the author's."""
    sentence, discourse = linked.sentence, linked.discourse
    if linked.field_of:
        return [(next(iter(linked.people_before(index, 3)), linked.field_of), 5)]
    for at in reversed(range(max(0, index - _REACH), index)):
        if (people := linked.people_at(at)) and _is_holder(linked, at, index):
            return [(people[0], 5 if index - at <= _CLOSE else 3)]
    is_contact = tag in {"PHONE_NUMBER", "EMAIL_ADDRESS"}
    if person := _likely_owner(linked, index, tag):
        # Whoever is named beside an identity number may only be dealing with it.
        is_doubtful = not is_contact and person is not discourse.lead
        return [
            (person, 3),
            *([(discourse.new(f"the person with {quote}"), 2)] if is_doubtful else []),
        ]
    if discourse.signed or (discourse.record and sentence.label and len(sentence) <= _REACH):
        return [(discourse.topic(), 4)]
    stranger = discourse.new(f"the {_noun_before(linked, index)} with {quote}")
    hunch = 2 if is_contact else 1
    return [(stranger, 4), *([(discourse.speaker, hunch)] if discourse.speaker else [])]


def _likely_owner(linked: LinkedSentence, index: int, tag: str) -> Person | None:
    """Whoever an address spells out, or was last named, or whom a report is about."""
    discourse = linked.discourse
    if tag == "EMAIL_ADDRESS":
        for person in filter(None, (discourse.speaker, *reversed(discourse.in_focus))):
            if is_address_of(person, linked.sentence[index].key):
                return person
    named = [name for name in linked.marked.phrases("name") if name.start < index]
    for person in linked.meant.get(named[-1], []) if named else ():
        if person is not discourse.speaker:
            return person
    return None if discourse.speaker else discourse.lead or discourse.named_in_focus()


def _is_holder(linked: LinkedSentence, mention: int, code: int) -> bool:
    """ "My number is ..." and "she is on ...", but not "I saw ..." or "our logs show ..."."""
    word = linked.sentence[mention]
    if word.pos == "PRON" and word.dep.startswith("nsubj"):
        return linked.sentence[code - 1].key in {"on", "at"}
    return word.key not in {"our", "we"} and "it" not in linked.sentence.keys(mention, code)


def _noun_before(linked: LinkedSentence, index: int) -> str:
    """The "patient" of "patient ID 12345"."""
    keys = reversed(linked.sentence.keys(index - _REACH, index))
    found = filter(None, (roles().get(key) for key in keys if key != "national"))
    return next((role.noun for role in found if role.kind in {"lead", "other"}), "person")


def read_origins(context: TextContext) -> None:
    """Runs last, since a number with no country code needs the text's country."""
    for person, tag, code in context.numbers:
        _read_origin(person, tag, code, context)


def _read_origin(person: Person, tag: str, code: Clue, context: TextContext) -> None:
    """A phone's prefix, or the country code that an identity number starts with."""
    country, town, certainty = "", "", 3
    if tag == "PHONE_NUMBER":
        likely = context.countries.winner(0)
        country, town, certainty = place_of_phone(code.value, likely.value if likely else None)
    elif _SOCIAL_SECURITY.fullmatch(code.value):
        country = "US"
    elif code.value[2:3] == "-" and code.value[:2].upper() not in {"ID", "NO"}:
        country = code.value[:2].upper()
    if is_country_code(country):
        context.countries.vote(country, certainty - 1, code.evidence)
        certainty = min(certainty, code.certainty)
        person.add("LOCATION", address_in(country, town), certainty, code.evidence)
