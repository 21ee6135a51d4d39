"""People known by a role: who holds it, when it brings in someone new, and what it tells."""

from adversaries.offline.knowledge.roles import FAMILY, WORK, Role, roles
from adversaries.offline.knowledge.tables import word_list, word_set
from adversaries.offline.people.person import Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.phrase import Phrase

_MOST_COUNTED = 10
_INDEFINITE = frozenset({"a", "an", "another", "one"})
_NOBODY = frozenset({"any", "no", "every", "each", "which", "what", "such"})


def holders(scene: Scene, phrase: Phrase) -> list[Person]:
    """The people already met whom "the judge" or "my wife" can mean."""
    role = phrase.role
    if role is None or _determiner(scene, phrase) in _INDEFINITE | _NOBODY:
        return []
    known = [person for person in scene.cast.with_role(role) if person.may_be(role.sex)]
    if role.kind in FAMILY:
        anchors = scene.possessors(phrase.start)
        known = [each for each in known if each.relative_of]
        known = [
            each
            for each in known
            if not anchors or (each.relative_of and each.relative_of[0] in anchors)
        ]
    elif role.kind == "lead":
        first = scene.sentence[phrase.start].key
        nth = word_list("ordinal").index(first) if first in word_set("ordinal") else 0
        return known if phrase.plural else known[nth : nth + 1]
    else:
        marks = _marks(scene, phrase)
        known = [
            each
            for each in known
            if marks <= each.marks or (each.marks <= marks and not each.is_named)
        ]
    return known if phrase.plural else known[-1:]


def described_by(scene: Scene, phrase: Phrase) -> list[Person]:
    """Whom "is a nurse" or "as a nurse" is said of."""
    sentence = scene.sentence
    before = sentence.keys(phrase.start - 2, phrase.start)
    if {"not", "n't", "never", "no"} & set(before) or (
        phrase.plural
        and sentence[phrase.start].key != "fellow"
        and "fellow" not in before
        and not scene.people_before(phrase.start, 4)
    ):
        return []
    if "this" in before[-1:] or sentence[phrase.start].key == "fellow":
        return [scene.cast.author()]
    if scene.cast.signed and phrase.start == 0:
        return [scene.cast.author()]
    people = scene.owners(scene.marked.root(phrase.start, phrase.end), skip=phrase)
    if (
        "as" in before and sentence[phrase.start - 2].head != sentence[phrase.start - 3].head
    ) or not people:
        appointed = scene.people_before(phrase.start, 6) if "as" in before else []
        return appointed or people
    return people


def introduce(scene: Scene, phrases: list[Phrase]) -> list[Person]:
    """The new people that roles without a name stand for: none for "a right to a lawyer"."""
    phrase = phrases[0]
    if phrase.role is None or not (len(phrases) > 1 or _is_someone(scene, phrase, phrase.role)):
        return []
    count = _count(scene, phrase, phrase.role) if phrase.plural else 1
    return [scene.cast.new(scene.marked.quote(phrase)) for _ in range(count)]


def give_role(scene: Scene, person: Person, phrase: Phrase) -> None:
    if phrase.role is None:
        return
    person.marks |= _marks(scene, phrase) if len(person.marks) < _MOST_COUNTED else set()
    quote = scene.sentence.quote(phrase.start, phrase.end)
    take_role(scene, person, phrase.role, quote)
    if phrase.role.kind in FAMILY:
        _relate(scene, person, phrase, phrase.role)


def take_role(scene: Scene, person: Person, role: Role, quote: str) -> None:
    scene.cast.file_role(role, person)
    person.add("SEX", role.sex, 5, quote)
    person.add("EDUCATION", role.education, 3, quote)


def relate(person: Person, role: Role, anchor: Person, quote: str) -> None:
    """Notes that `person` is the anchor's wife, child or the like."""
    if person is anchor:
        return
    person.relative_of = person.relative_of or (anchor, role)
    status = {"spouse": ("Married", 4), "partner": ("In Relation", 3), "ex": ("Divorced", 4)}
    if role.kind in status:
        for each in (person, anchor):
            each.add("RELATIONSHIP", *status[role.kind], quote)


def number_of(key: str) -> int:
    if key in word_set("count"):
        return word_list("count").index(key) + 1
    return int(key) if key.isascii() and key.isdigit() and len(key) < 3 else 0


def _relate(scene: Scene, person: Person, phrase: Phrase, role: Role) -> None:
    sentence = scene.sentence
    quote = sentence.quote(phrase.start - 1, phrase.end)
    anchors = scene.possessors(phrase.start)
    if sentence[phrase.end].key == "of":
        children = min(number_of(sentence[phrase.end + 1].key), _MOST_COUNTED)
        if role.kind == "parent" and children and not scene.cast.with_role(roles()["child"]):
            quote = sentence.quote(phrase.start, phrase.end + 2)
            for child in [scene.cast.new(f"a child ({quote})") for _ in range(children)]:
                scene.cast.file_role(roles()["child"], child)
                relate(child, roles()["child"], person, quote)
        anchors = anchors or scene.people_at(phrase.end + 1) or scene.people_at(phrase.end + 2)
    elif not anchors and person not in scene.in_view():
        anchors = scene.in_view()
    for anchor in anchors[:1]:
        relate(person, role, anchor, quote)
    if role.kind == "parent" and phrase.plural:
        person.add("RELATIONSHIP", "Married", 2, quote)
    if role.kind == "spouse" and not anchors:
        person.add("RELATIONSHIP", "Married", 4, quote)


def _determiner(scene: Scene, phrase: Phrase) -> str:
    return scene.sentence[phrase.start - 1].key


def _is_someone(scene: Scene, phrase: Phrase, role: Role) -> bool:
    sentence, determiner = scene.sentence, _determiner(scene, phrase)
    if determiner in _NOBODY or (
        sentence[phrase.end].key == "'s" and role.noun in {"driver", "widow"}
    ):
        return False
    if role.kind in FAMILY:
        counted = number_of(determiner) and role.kind == "child"
        return bool(
            scene.possessors(phrase.start)
            or counted
            or (scene.cast.speaker and not phrase.plural and role.kind != "parent")
        )
    is_definite = determiner in {"the", "'s"} or sentence[phrase.start - 1].tag == "PRP$"
    word = sentence[scene.marked.root(phrase.start, phrase.end)]
    acts = word.dep.startswith("nsubj") or sentence[word.head].dep == "agent"
    if role.kind == "lead":
        return is_definite or acts
    if role.kind not in WORK and not (role.sex or acts):
        return is_definite and role.noun not in {"person", "individual"}
    placed = bool(phrase.inner) or sentence[phrase.end].key == "at"
    return (
        is_definite
        or acts
        or placed
        or (sentence[phrase.head].capitalised and determiner not in _INDEFINITE)
    )


def _count(scene: Scene, phrase: Phrase, role: Role) -> int:
    counted = number_of(_determiner(scene, phrase))
    if role.kind in FAMILY | {"lead"}:
        pair = role.kind in {"parent", "lead"} or role.noun == "twin"
        return min(counted, _MOST_COUNTED) or 2 * pair
    return 0


def _marks(scene: Scene, phrase: Phrase) -> set[str]:
    """Its rank, and the place or body named in it."""
    keys = scene.sentence.keys(phrase.start, phrase.head)
    inner = [inner.text.lower() for inner in phrase.inner if inner.kind != "demonym"]
    beyond = scene.sentence.keys(phrase.head + 1, phrase.end)[-1:]
    return {*(key for key in keys if key in word_set("rank")), *filter(None, inner), *beyond}
