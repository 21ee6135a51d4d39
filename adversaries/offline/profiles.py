"""Turns the people of a text into the subjects that an adversary answers with."""

from collections.abc import Sequence

from adversaries.attributes import CODE_TAGS, TAGS
from adversaries.offline.knowledge.roles import FAMILY
from adversaries.offline.people.discourse import Discourse, Person
from adversaries.profile import Fact, Subject

# Everyone gets these from the text's country, so they are no reason to list a person.
_FROM_THE_CONTEXT = frozenset({"LOCATION", "NATIONALITY"})
_SEVERAL = frozenset({*CODE_TAGS, "HEALTH"})


def find_target(discourse: Discourse) -> Person | None:
    """The author; or the applicant or patient, if the text says more of them."""
    lead, author = discourse.lead, next((each for each in discourse.people if each.is_author), None)
    if lead and (author is None or lead.mentions > author.mentions or lead.is_named):
        return lead
    return author or max(discourse.people, key=lambda each: each.mentions, default=None)


def subjects(discourse: Discourse, target: Person | None) -> list[Subject]:
    people = sorted(discourse.people, key=lambda person: person is not target)
    listed = [person for person in people if person is target or _is_distinct(person)]
    for at, person in enumerate(listed):
        _guess_sex(person, listed[max(0, at - 2) : at + 3])
    profiles = [(_description(each), facts) for each in listed if (facts := _attributes(each))]
    return [Subject(*profile, target=index == 0) for index, profile in enumerate(profiles)]


def _attributes(person: Person) -> tuple[Fact, ...]:
    return tuple(
        Fact(tag, guess.value, guess.certainty, evidence=guess.evidence)
        for tag in dict.fromkeys((*TAGS, *(tag for tag, _ in person.all_guesses())))
        for guess in person.guesses(tag)[: None if tag in _SEVERAL else 1]
    )


def _is_distinct(person: Person) -> bool:
    own = (tag not in _FROM_THE_CONTEXT or clue.certainty > 2 for tag, clue in person.all_guesses())
    return person.has_role(*FAMILY, "lead") or person.is_named or any(own)


def _description(person: Person) -> str:
    telling = [role.noun for role in person.roles if role.kind != "other"]
    leads = [role.noun for role in person.roles if role.kind == "lead"]
    part = next(iter([*leads, *["the author"] * person.is_author, *telling]), "")
    name = person.value("NAME") or " ".join(person.description.split())
    adds_to_it = person.value("NAME") or person.is_named or (person.is_author and name != part)
    return f"{name}, {part}" if part and adds_to_it else name


def _guess_sex(person: Person, others: Sequence[Person]) -> None:
    """The opposite of a partner's or of the other parent's. Otherwise male, as more are."""
    if person.best("SEX") or not person.first_words:
        return
    partner = person.anchor if person.tie in {"spouse", "partner"} else None
    if person.tie == "parent":
        parents = (each for each in others if each.tie == "parent" and each is not person)
        partner = next((each for each in parents if each.anchor is person.anchor), None)
    sex = "Female" if partner and partner.value("SEX") == "Male" else "Male"
    person.add("SEX", sex, 1, person.first_words)
