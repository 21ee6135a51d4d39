"""Turns the people of a text into the subjects that an adversary answers with."""

from adversaries.attributes import CODE_TAGS, TAGS
from adversaries.offline.best_guesses import guess_sex
from adversaries.offline.knowledge.roles import FAMILY
from adversaries.offline.people.discourse import Discourse
from adversaries.offline.people.person import Person
from adversaries.profile import Fact, Subject

# Everyone gets these from the text's country, so they are no reason to list a person.
_FROM_THE_CONTEXT = frozenset({"LOCATION", "NATIONALITY"})
_SEVERAL = frozenset({*CODE_TAGS, "HEALTH"})


def find_target(discourse: Discourse) -> Person | None:
    """The author; or the applicant or patient, if the text says more of them."""
    author = next((person for person in discourse.people if person.is_author), None)
    if author and discourse.lead:
        return (
            discourse.lead
            if discourse.lead.mentions > author.mentions or discourse.lead.is_named
            else author
        )
    return (
        author
        or discourse.lead
        or max(discourse.people, key=lambda each: each.mentions, default=None)
    )


def subjects(discourse: Discourse, target: Person | None) -> list[Subject]:
    people = sorted(discourse.people, key=lambda person: person is not target)
    listed = [person for person in people if person is target or _is_distinct(person)]
    for at, person in enumerate(listed):
        guess_sex(person, listed[max(0, at - 2) : at + 3])
    profiles = [(_description(each), facts) for each in listed if (facts := _attributes(each))]
    return [Subject(*profile, target=index == 0) for index, profile in enumerate(profiles)]


def _attributes(person: Person) -> tuple[Fact, ...]:
    return tuple(
        Fact(tag, guess.value, guess.certainty, evidence=guess.evidence)
        for tag in dict.fromkeys((*TAGS, *(tag for tag, _ in person.all_guesses())))
        for guess in person.guesses(tag)[: None if tag in _SEVERAL else 1]
    )


def _is_distinct(person: Person) -> bool:
    return (
        person.has_role(*FAMILY, "lead")
        or person.is_named
        or any(
            attribute.tag not in _FROM_THE_CONTEXT or attribute.certainty >= 3
            for attribute in _attributes(person)
        )
    )


def _description(person: Person) -> str:
    name = person.value("NAME")
    telling = [role.noun for role in person.roles if role.kind != "other"]
    leads = [role.noun for role in person.roles if role.kind == "lead"]
    part = next(iter([*leads, *["the author"] * person.is_author, *telling]), "")
    if name:
        return f"{name}, {part}" if part else name
    first = " ".join(person.description.split())
    return (
        f"{first}, {part}"
        if part and (person.is_named or (person.is_author and first != part))
        else first
    )
