"""Ties a wife, a son or "our two kids" to the person whose relatives they are."""

from adversaries.offline.knowledge.roles import Role, roles
from adversaries.offline.knowledge.tables import word_list, word_set
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.phrases.phrase import Phrase

MOST_COUNTED = 10
_STATUS = {"spouse": ("Married", 4), "partner": ("In Relation", 3), "ex": ("Divorced", 4)}


def number_of(key: str) -> int:
    """A small number in words or digits, or 0."""
    if key in word_set("count"):
        return word_list("count").index(key) + 1
    return int(key) if key.isascii() and key.isdigit() and len(key) < 3 else 0


def relate(person: Person, role: Role, anchor: Person | None, quote: str) -> None:
    """Notes that `person` is the anchor's wife, child or the like."""
    if anchor and anchor is not person and person.anchor is None:
        person.anchor, person.tie = anchor, role.kind
    if role.kind in _STATUS:
        for each in filter(None, (person, anchor)):
            each.add("RELATIONSHIP", *_STATUS[role.kind], quote)


def relate_by_phrase(linked: LinkedSentence, person: Person, phrase: Phrase, role: Role) -> None:
    sentence = linked.sentence
    quote = sentence.quote(phrase.start - 1, phrase.end)
    anchors = linked.possessors(phrase.start)
    if sentence[phrase.end].key == "of":
        anchors = anchors or linked.people_at(phrase.end + 1) or linked.people_at(phrase.end + 2)
        if role.kind == "parent":
            _add_children(linked, person, phrase)
    elif person not in linked.in_view():
        anchors = anchors or linked.in_view()
    relate(person, role, next(iter(anchors), None), quote)
    if role.kind == "parent" and phrase.plural:
        person.add("RELATIONSHIP", "Married", 2, quote)


def _add_children(linked: LinkedSentence, parent: Person, phrase: Phrase) -> None:
    """ "A mother of three"."""
    child = roles()["child"]
    count = min(number_of(linked.sentence[phrase.end + 1].key), MOST_COUNTED)
    quote = linked.sentence.quote(phrase.start, phrase.end + 2)
    known = sum(each.anchor is parent for each in linked.discourse.with_role(child))
    for _ in range(count - known):
        person = linked.discourse.new(f"a child ({quote})")
        linked.discourse.file_role(child, person)
        relate(person, child, parent, quote)
