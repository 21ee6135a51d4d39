"""What an e-mail address tells: a name, an employer, a country."""

from adversaries.countries import country_name
from adversaries.offline.clues.setting import Setting
from adversaries.offline.knowledge.handles import name_in_handle
from adversaries.offline.knowledge.names import is_listed, is_surname
from adversaries.offline.knowledge.places import country_of_domain
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import split_glued
from adversaries.offline.people.cast import Cast, name_words
from adversaries.offline.people.naming import add_name
from adversaries.offline.people.person import Guess, Person

_SUFFIXES = frozenset({"com", "co", "org", "net", "ac", "edu", "gov", "govt", "kiwi", "nhs"})


def read_address(cast: Cast, person: Person, address: Guess, setting: Setting) -> None:
    mailbox, _, domain = address.value.lower().partition("@")
    certainty = min(3, address.certainty)
    if mailbox not in word_set("shared mailbox"):
        name = _fuller_name(person.value("NAME"), name_in_handle(mailbox))
        add_name(cast, person, Guess(name, certainty, address.evidence))
    if country := country_of_domain(domain):
        setting.countries.vote(country, 2, address.evidence)
        person.add("LOCATION", country_name(country), certainty, address.evidence)
    labels = [label for label in domain.split(".")[:-1] if label not in _SUFFIXES]
    if labels and labels[-1] not in word_set("free mail"):
        person.add("AFFILIATION", _firm(labels[-1]), min(2, certainty), address.evidence)


def is_address_of(person: Person, address: str) -> bool:
    """Whether the address has the person's name in it, or their initial."""
    known, in_address = person.value("NAME"), name_in_handle(address.partition("@")[0])
    shared = set(name_words(known)) & set(name_words(in_address))
    return bool(known) and bool(
        _fuller_name(known, in_address) or max(map(len, shared), default=0) > 1
    )


def _fuller_name(known: str, in_address: str) -> str:
    """ "Jamie" and "J. Okafor" make "Jamie Okafor". Another person's name adds nothing."""
    old, new = name_words(known), name_words(in_address)
    if not old or set(old) <= set(new):
        return in_address
    if len(old) == 1 and len(new) == 2 and new[0] == old[0][0]:
        return f"{known} {in_address.split()[-1]}"
    return ""


def _firm(label: str) -> str:
    if "-" in label or is_listed(label):
        return label.replace("-", " ").title()
    for cut in range(3, len(label) - 2):
        if is_surname(label[:cut]) and is_surname(label[cut:]):
            return f"{label[:cut]} {label[cut:]}".title()
    return " ".join(split_glued(label)).title()
