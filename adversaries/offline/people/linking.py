"""Decides whom each mention in a sentence means: someone already met, someone new, or nobody."""

from adversaries.offline.knowledge.roles import FAMILY
from adversaries.offline.people.apposition import Apposition, group_mentions
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.naming import (
    add_name,
    give_name,
    known_by_name,
    sex_by_title,
)
from adversaries.offline.people.person import Clue, Person
from adversaries.offline.people.predicates import described_by, is_predicate
from adversaries.offline.people.pronouns import link_pronoun
from adversaries.offline.people.relatives import relate
from adversaries.offline.people.role_holders import give_role, holders, introduce, take_role
from adversaries.offline.phrases.phrase import Phrase

_ANNOUNCING = (["name", "is"], ["name", "'s"], ["name", "was"], ["call", "me"], ["go", "by"])


def link_mentions(linked: LinkedSentence) -> list[Apposition]:
    groups = group_mentions(linked)
    steps: list[tuple[int, Apposition | Phrase]] = [
        *((pronoun.start, pronoun) for pronoun in linked.marked.phrases("pronoun")),
        *((group.phrases[0].start, group) for group in groups),
    ]
    predicates = []
    for _, step in sorted(steps, key=lambda step: step[0]):
        if isinstance(step, Phrase):
            link_pronoun(linked, step)
        elif step.name is None and is_predicate(linked, step.roles[0]):
            predicates.append(step)
        else:
            _settle(linked, step, _people_of(linked, step))
    for group in predicates:
        role = group.roles[0]
        _settle(linked, group, described_by(linked, role) or holders(linked, role))
    for group in groups:
        _give_roles(linked, group)
    _shift_focus(linked)
    return groups


def _people_of(linked: LinkedSentence, group: Apposition) -> list[Person]:
    name = group.name
    if name is None:
        known = next(filter(None, (holders(linked, role) for role in group.roles)), None)
        return known or introduce(linked, group.roles)
    if name in linked.meant:
        return linked.meant[name]
    person = known_by_name(linked, name)
    if person is linked.discourse.speaker and _is_a_relative(person, group, name):
        person = None
    person = person or _introduced(linked, name) or _by_role(linked, group, name)
    person = person or linked.discourse.new(linked.marked.quote(name))
    give_name(linked, person, name)
    _share_surname(linked, person, group)
    return [person]


def _is_a_relative(author: Person | None, group: Apposition, name: Phrase) -> bool:
    """Whoever posts as "ruiz_84" and mentions "Ana Ruiz" is talking of someone else."""
    known = author.value("NAME").lower() if author else ""
    return bool(group.implied) or name.text.lower().endswith(f" {known}")


def _introduced(linked: LinkedSentence, name: Phrase) -> Person | None:
    """ "I'm Ana", "her name is Ana", "Hi, this is Ana", "Ana here"."""
    sentence = linked.sentence
    before = sentence.keys(name.start - 2, name.start)
    if sentence[name.end].key == "'s":
        return None
    if before in (["i", "'m"], ["i", "am"]) or before in _ANNOUNCING:
        return next(iter(linked.people_before(name.start, 4)), None)
    announced = before in (["this", "is"], ["it", "'s"]) or sentence[name.end].key == "here"
    announced = announced or before in (["i", ","], ["statement", "of"]) or "its" in before[-1:]
    speaker = linked.discourse.speaker
    return linked.discourse.author() if announced and not (speaker and speaker.is_named) else None


def _by_role(linked: LinkedSentence, group: Apposition, name: Phrase) -> Person | None:
    """Someone who was so far known only by one of the roles beside the name."""
    for role in (role for role in group.roles if not role.plural):
        for person in holders(linked, role):
            if not (person.is_named and name.text) and person.may_be(sex_by_title(name)):
                return person
    return None


def _share_surname(linked: LinkedSentence, person: Person, group: Apposition) -> None:
    """ "Omar and Lena Haddad"."""
    name, other = group.name, group.followed_by
    if not (name and other) or name.titles or name.kind != "name" or other.start != name.end + 1:
        return
    given, full = name.text.split(), other.text.split()
    if len(given) == 1 and len(full) == 2 and linked.sentence[name.end].key != ",":
        quote = linked.sentence.quote(name.start, other.end)
        add_name(linked.discourse, person, Clue(f"{name.text} {full[1]}", 4, quote))


def _settle(linked: LinkedSentence, group: Apposition, people: list[Person]) -> None:
    for phrase in group.phrases:
        known = linked.meant.get(phrase, [])
        linked.meant[phrase] = known + [person for person in people if person not in known]
    for person in people:
        person.mentions += 1


def _give_roles(linked: LinkedSentence, group: Apposition) -> None:
    for person in linked.meant[group.name or group.roles[0]]:
        for phrase in group.roles:
            give_role(linked, person, phrase)
        if group.name:
            _give_implied_roles(linked, person, group, group.name)


def _give_implied_roles(
    linked: LinkedSentence, person: Person, group: Apposition, name: Phrase
) -> None:
    """Those of "Dr Ito", "represented by Ito" and "married to Ito"."""
    quote = linked.sentence.quote(name.start - 2 * bool(group.implied), name.end)
    for role in filter(None, (group.implied, *(title.role for title in name.titles))):
        if role.kind in FAMILY:
            anchors = linked.owners(name.start - 1, skip=name) or linked.in_view()
            relate(person, role, next(iter(anchors), None), quote)
        elif group.roles and role is group.implied:
            continue
        else:
            person.add("OCCUPATION", role.occupation or role.noun.capitalize(), 3, quote)
        take_role(linked, person, role, quote)


def _shift_focus(linked: LinkedSentence) -> None:
    """A pronoun most often means the last subject, or else whoever a sentence opened with."""

    def salience(phrase: Phrase) -> tuple[bool, int]:
        return linked.marked.is_subject(phrase), -phrase.start

    for phrase in sorted(linked.meant, key=salience):
        for person in linked.meant[phrase]:
            if person is not linked.discourse.speaker or linked.field_of:
                linked.discourse.focus_on(person)
