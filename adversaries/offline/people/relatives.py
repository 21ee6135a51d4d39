"""Ties a wife, a son or "our two kids" to the person whose relatives they are."""

from adversaries.offline.knowledge.roles import Role, roles
from adversaries.offline.knowledge.tables import word_list, word_set
from adversaries.offline.people.person import Person
from adversaries.offline.people.scene import Scene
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


def relate_by_phrase(scene: Scene, person: Person, phrase: Phrase, role: Role) -> None:
    sentence = scene.sentence
    quote = sentence.quote(phrase.start - 1, phrase.end)
    anchors = scene.possessors(phrase.start)
    if sentence[phrase.end].key == "of":
        anchors = anchors or scene.people_at(phrase.end + 1) or scene.people_at(phrase.end + 2)
        if role.kind == "parent":
            _add_children(scene, person, phrase)
    elif person not in scene.in_view():
        anchors = anchors or scene.in_view()
    relate(person, role, next(iter(anchors), None), quote)
    if role.kind == "parent" and phrase.plural:
        person.add("RELATIONSHIP", "Married", 2, quote)


def _add_children(scene: Scene, parent: Person, phrase: Phrase) -> None:
    """ "A mother of three"."""
    child = roles()["child"]
    count = min(number_of(scene.sentence[phrase.end + 1].key), MOST_COUNTED)
    quote = scene.sentence.quote(phrase.start, phrase.end + 2)
    known = sum(each.anchor is parent for each in scene.cast.with_role(child))
    for _ in range(count - known):
        person = scene.cast.new(f"a child ({quote})")
        scene.cast.file_role(child, person)
        relate(person, child, parent, quote)
