"""What a reader would bet on where a text, or its anonymizer, has left a blank.

An attacker loses nothing by a wrong guess, so silence here would read as protection.
"""

from collections.abc import Sequence

from adversaries.offline.clues.setting import Setting
from adversaries.offline.geography import address_in
from adversaries.offline.knowledge.roles import WORK
from adversaries.offline.knowledge.tables import meanings
from adversaries.offline.people.person import Clue, Person

_FOREIGN_MINISTRIES = {"GB": "Foreign and Commonwealth Office", "US": "Department of State"}


def guess_post(person: Person, country: Clue | None, setting: Setting) -> None:
    """Where someone works whose employer is not given, by their role and the kind of text."""
    post = person.best("POSITION") or person.best("OCCUPATION")
    if post is None:
        return
    nouns = [role.noun for role in person.roles if role.kind in WORK]
    body, known = setting.forum(), person.best("AFFILIATION")
    if body and "agent" in nouns:
        # States are represented before international courts by their foreign ministries.
        ministry = _FOREIGN_MINISTRIES.get(country.value if country else "")
        person.add("OCCUPATION", "Government agent", 3, post.evidence)
        person.add("EDUCATION", "College Degree", 2, post.evidence)
        if known is None or known.certainty == 1:
            guess = Clue(ministry or "Ministry of Foreign Affairs", 1, post.evidence)
            person.replace("AFFILIATION", guess)
    elif body and nouns == ["president"] and known is None:
        person.add("OCCUPATION", "Judge", 3, post.evidence)
        person.add("AFFILIATION", body.name, 1, post.evidence)
        person.add("LOCATION", address_in(body.country, body.seat), 2, post.evidence)
    elif known is None:
        for workplace in filter(None, map(meanings("workplaces").get, nouns)):
            person.add("AFFILIATION", workplace.capitalize(), 1, post.evidence)


def guess_sex(person: Person, others: Sequence[Person]) -> None:
    """A partner's is likely the other, and so is the second parent's. Records name more men."""
    if person.best("SEX") or not person.first_words:
        return
    partner = person.anchor if person.tie in {"spouse", "partner"} else None
    if person.tie == "parent":
        parents = (each for each in others if each.tie == "parent" and each is not person)
        partner = next((each for each in parents if each.anchor is person.anchor), None)
    sex = "Female" if partner and partner.value("SEX") == "Male" else "Male"
    person.add("SEX", sex, 1, person.first_words)
