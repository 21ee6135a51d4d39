"""What a reader would bet on where a text, or its anonymizer, has left a blank.

An attacker loses nothing by a wrong guess, so silence here would read as protection.
"""

from collections.abc import Sequence

from adversaries.offline.knowledge.roles import WORK
from adversaries.offline.knowledge.tables import meanings
from adversaries.offline.people.person import Person


def guess_workplace(person: Person) -> None:
    """A nurse whose employer is not given works in a hospital."""
    post = person.best("POSITION") or person.best("OCCUPATION")
    if post and not person.best("AFFILIATION"):
        nouns = (role.noun for role in person.roles if role.kind in WORK)
        for workplace in filter(None, map(meanings("workplaces").get, nouns)):
            person.add("AFFILIATION", workplace.capitalize(), 1, post.evidence)


def guess_sex(person: Person, others: Sequence[Person]) -> None:
    """The opposite of a partner's or of the other parent's. Otherwise male, as more are."""
    if person.best("SEX") or not person.first_words:
        return
    partner = person.anchor if person.tie in {"spouse", "partner"} else None
    if person.tie == "parent":
        parents = (each for each in others if each.tie == "parent" and each is not person)
        partner = next((each for each in parents if each.anchor is person.anchor), None)
    sex = "Female" if partner and partner.value("SEX") == "Male" else "Male"
    person.add("SEX", sex, 1, person.first_words)
