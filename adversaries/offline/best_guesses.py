"""What a reader would bet on where a text, or its anonymizer, has left a blank.

An attacker loses nothing by a wrong guess, so silence here would read as protection.
"""

from collections.abc import Sequence

from adversaries.offline.clues.employers import add_trade
from adversaries.offline.clues.jobs import as_value
from adversaries.offline.clues.text_context import TextContext
from adversaries.offline.geography import address_in
from adversaries.offline.knowledge.roles import WORK
from adversaries.offline.knowledge.tables import meanings
from adversaries.offline.people.person import Clue, Person


def guess_workplace(person: Person, context: TextContext) -> None:
    """A nurse works in a hospital, and "the President" heads the body that the text is about."""
    post, known = person.best("POSITION") or person.best("OCCUPATION"), person.best("AFFILIATION")
    if post is None or (known and known.certainty > 1):
        return
    nouns = [role.noun for role in person.roles if role.kind in WORK]
    if nouns == ["president"] and not known and (kind := context.kinds_of_body.winner(1)):
        add_trade(person, kind.value, post.evidence)
        if body := context.institution:
            person.add("AFFILIATION", body.name, 1, post.evidence)
            person.add("LOCATION", address_in(body.country, body.seat), 2, post.evidence)
    jobs = (*nouns, person.value("OCCUPATION").lower())
    for workplace in filter(None, map(meanings("workplaces").get, jobs)):
        person.replace("AFFILIATION", known or Clue(as_value(workplace), 1, post.evidence))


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
