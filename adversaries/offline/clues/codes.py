"""Whose a phone number, an identity number or an e-mail address is, and what it tells."""

import re

from adversaries.lexicon.places import COUNTRIES, country_name
from adversaries.offline.knowledge.handles import name_in_handle
from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.places import address_in, country_of_domain, place_of_phone
from adversaries.offline.knowledge.roles import ROLES
from adversaries.offline.knowledge.words import split_glued, word_set
from adversaries.offline.people.discourse import Clue, Person, TextContext
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.linking import add_name, joined_name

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

_SUFFIXES = frozenset({"com", "co", "org", "net", "ac", "edu", "gov", "govt", "kiwi", "nhs"})


def read_codes(sentence: LinkedSentence) -> None:
    by_token = sentence.discourse.by_token
    for at, word in enumerate(sentence.words):
        is_code = word.shape in {"email", "code"} and word.found_as in _TAGS
        if not is_code or sentence.people_at(at):
            continue
        (tag, certainty), quote = _tag_of(sentence, at), sentence.quote(at, at + 1)
        known = by_token.get(word.text.lower())
        for person, most in [(known, 2)] if known else _owners(sentence, at, tag, quote):
            code = Clue(word.text, min(certainty, most), quote)
            by_token.setdefault(word.text.lower(), person)
            person.add(tag, code.value, code.certainty, quote)
            if word.shape == "email":
                _read_address(sentence, person, code)
            else:
                sentence.context.numbers.append((person, tag, code))
    _read_stubs(sentence)


def _tag_of(sentence: LinkedSentence, index: int) -> tuple[str, int]:
    """The finder has no kind for a passport, and some phone numbers pass an id's check digit."""
    word = sentence[index]
    tag, certainty = _TAGS[word.found_as]
    label = _LABEL.search(sentence.source[max(0, word.start - 50) : word.start].lower())
    if label and tag == "IDENTIFICATION_NUMBER":
        return ("PASSPORT_NUMBER" if label["passport"] else "PHONE_NUMBER"), 4
    return tag, certainty


def _read_stubs(sentence: LinkedSentence) -> None:
    """ "IE-DL-<NUMBER>" and "+353 <NUMBER>" have lost their digits, and kept their country."""
    for at, word in enumerate(sentence.words):
        if word.shape != "mask" or at < 2:
            continue
        stub, tag = sentence.text(at - 2, at), "IDENTIFICATION_NUMBER"
        if stub[:1] == "+" and stub[1:].isdigit():
            stub, tag = f"{stub} 00", "PHONE_NUMBER"
        elif word.gap or not _STUB.fullmatch(stub):
            continue
        quote = sentence.quote(at - 2, at + 1)
        for person, most in _owners(sentence, at - 2, tag, quote):
            sentence.context.numbers.append((person, tag, Clue(stub, most, quote)))


def _owners(sentence: LinkedSentence, index: int, tag: str, quote: str) -> list[tuple[Person, int]]:
    """Whose it is, and how certainly. One that the text gives to nobody may be the author's."""
    discourse = sentence.discourse
    if sentence.field_of:
        return [(next(iter(sentence.people_before(index, 3)), sentence.field_of), 5)]
    for at in reversed(range(max(0, index - _REACH), index)):
        if (people := sentence.people_at(at)) and _is_holder(sentence, at, index):
            return [(people[0], 5 if index - at <= _CLOSE else 3)]
    is_contact = tag in {"PHONE_NUMBER", "EMAIL_ADDRESS"}
    if person := _likely_owner(sentence, index, tag):
        # Whoever is named beside an identity number may only be dealing with it.
        if is_contact or person is discourse.lead:
            return [(person, 3)]
        return [(person, 3), (discourse.new(f"the person with {quote}"), 2)]
    if discourse.signed or (discourse.record and sentence.label and len(sentence) <= _REACH):
        return [(discourse.topic(), 4)]
    stranger = discourse.new(f"the {_noun_before(sentence, index)} with {quote}")
    hunch = 2 if is_contact else 1
    return [(stranger, 4), *([(discourse.speaker, hunch)] if discourse.speaker else [])]


def _likely_owner(sentence: LinkedSentence, index: int, tag: str) -> Person | None:
    """Whoever an address spells out, or was last named, or whom a report is about."""
    discourse = sentence.discourse
    if tag == "EMAIL_ADDRESS":
        for person in filter(None, (discourse.speaker, *reversed(discourse.in_focus))):
            if _is_address_of(person, sentence[index].key):
                return person
    named = [name for name in sentence.phrases("name") if name.start < index]
    for person in sentence.meant.get(named[-1], []) if named else ():
        if person is not discourse.speaker:
            return person
    return None if discourse.speaker else discourse.lead or discourse.named_in_focus()


def _is_holder(sentence: LinkedSentence, mention: int, code: int) -> bool:
    """ "My number is ..." and "she is on ...", but not "I saw ..." or "our logs show ..."."""
    word = sentence[mention]
    if word.pos == "PRON" and word.dep.startswith("nsubj"):
        return sentence[code - 1].key in {"on", "at"}
    return word.key not in {"our", "we"} and "it" not in sentence.keys(mention, code)


def _noun_before(sentence: LinkedSentence, index: int) -> str:
    """The "patient" of "patient ID 12345"."""
    keys = reversed(sentence.keys(index - _REACH, index))
    found = filter(None, (ROLES.get(key) for key in keys if key != "national"))
    return next((role.noun for role in found if role.kind in {"lead", "other"}), "person")


def read_origins(context: TextContext) -> None:
    """A phone's prefix, or the country code that an identity number starts with.

    Runs last, since a number with no country code needs the text's country.
    """
    for person, tag, code in context.numbers:
        country, town, certainty = "", "", 3
        if tag == "PHONE_NUMBER":
            likely = context.countries.winner(0)
            country, town, certainty = place_of_phone(code.value, likely.value if likely else None)
        elif _SOCIAL_SECURITY.fullmatch(code.value):
            country = "US"
        elif code.value[2:3] == "-" and code.value[:2].upper() not in {"ID", "NO"}:
            country = code.value[:2].upper()
        if country in COUNTRIES:
            context.countries.vote(country, certainty - 1, code.evidence)
            certainty = min(certainty, code.certainty)
            person.add("LOCATION", address_in(country, town), certainty, code.evidence)


def _read_address(sentence: LinkedSentence, person: Person, address: Clue) -> None:
    """An e-mail address may tell a name, a country and an employer."""
    mailbox, _, domain = address.value.lower().partition("@")
    certainty, quote = min(3, address.certainty), address.evidence
    is_own = not person.value("NAME") or _is_address_of(person, address.value)
    if is_own and mailbox not in word_set("shared mailbox"):
        add_name(sentence.discourse, person, Clue(name_in_handle(mailbox), certainty, quote))
    if country := country_of_domain(domain):
        sentence.context.countries.vote(country, 2, quote)
        person.add("LOCATION", country_name(country), certainty, quote)
    labels = [label for label in domain.split(".")[:-1] if label not in _SUFFIXES]
    if labels and (firm := labels[-1]) not in word_set("free mail"):
        words = firm.split("-") if "-" in firm or is_listed(firm) else split_glued(firm)
        person.add("AFFILIATION", " ".join(words).title(), min(2, certainty), quote)


def _is_address_of(person: Person, address: str) -> bool:
    """Whether the address has the person's name in it, or their initial."""
    return bool(joined_name(person.value("NAME"), name_in_handle(address.partition("@")[0])))
