"""What an e-mail address tells: a name, an employer, a country."""

from adversaries.lexicon.countries import country_name
from adversaries.offline.clues.text_context import TextContext
from adversaries.offline.knowledge.handles import name_in_handle
from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.places import country_of_domain
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import split_glued
from adversaries.offline.people.discourse import Discourse
from adversaries.offline.people.naming import add_name, joined_name
from adversaries.offline.people.person import Clue, Person

_SUFFIXES = frozenset({"com", "co", "org", "net", "ac", "edu", "gov", "govt", "kiwi", "nhs"})


def read_address(discourse: Discourse, person: Person, address: Clue, context: TextContext) -> None:
    mailbox, _, domain = address.value.lower().partition("@")
    certainty = min(3, address.certainty)
    is_own = not person.value("NAME") or is_address_of(person, address.value)
    if is_own and mailbox not in word_set("shared mailbox"):
        add_name(discourse, person, Clue(name_in_handle(mailbox), certainty, address.evidence))
    if country := country_of_domain(domain):
        context.countries.vote(country, 2, address.evidence)
        person.add("LOCATION", country_name(country), certainty, address.evidence)
    labels = [label for label in domain.split(".")[:-1] if label not in _SUFFIXES]
    if labels and labels[-1] not in word_set("free mail"):
        person.add("AFFILIATION", _firm(labels[-1]), min(2, certainty), address.evidence)


def is_address_of(person: Person, address: str) -> bool:
    """Whether the address has the person's name in it, or their initial."""
    return bool(joined_name(person.value("NAME"), name_in_handle(address.partition("@")[0])))


def _firm(label: str) -> str:
    if "-" in label or is_listed(label):
        return label.replace("-", " ").title()
    return " ".join(split_glued(label)).title()
