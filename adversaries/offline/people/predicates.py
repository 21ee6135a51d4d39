"""Roles that say what someone is ("she is a nurse", "as a nurse") rather than point at someone."""

from adversaries.offline.people.person import Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.phrase import Phrase
from adversaries.offline.prose.sentences import HASHTAG

_NEGATIONS = frozenset({"not", "n't", "never", "no"})
_POSTS = frozenset({"position", "post", "role", "job", "rank"})


def is_predicate(scene: Scene, role: Phrase) -> bool:
    sentence = scene.sentence
    if sentence.label == HASHTAG or (scene.field_of and role.start <= 1):
        return True
    if sentence[role.end].key == "'s":
        return False
    if _follows_marker(scene, role) or _is_the_author(scene, role):
        return True
    word = sentence[scene.marked.root(role.start, role.end)]
    while word.dep == "conj" and word.pos != "VERB" and sentence[word.head] is not word:
        if sentence[word.head].pos in {"VERB", "AUX"} or _follows_as(scene, word.head):
            return True
        word = sentence[word.head]
    is_owned = sentence[role.start - 1].tag == "PRP$"
    is_fragment = word.dep == "ROOT" and word.pos != "VERB" and not is_owned
    counts_children = sentence[role.end].key == "of" and sentence[role.end + 1].pos == "NUM"
    return word.dep in {"attr", "oprd", "acomp"} or is_fragment or counts_children


def described_by(scene: Scene, role: Phrase) -> list[Person]:
    """Whom the role is said of."""
    if _NEGATIONS.intersection(scene.sentence.keys(role.start - 2, role.start)):
        return []
    if _is_the_author(scene, role):
        return [scene.cast.author()]
    nearest = scene.people_before(role.start, 6)
    if role.plural and not nearest:
        return []
    if subject := _before_copula(scene, role):
        return subject
    # "They appointed Ana as judge": the subject is not the judge.
    if _follows_marker(scene, role) and _follows_object(scene, role):
        return nearest
    people = scene.owners(scene.marked.root(role.start, role.end), skip=role)
    # "Being a mother is hard."
    return people or ([scene.cast.topic()] if scene.sentence[0].key == "being" else [])


def _before_copula(scene: Scene, role: Phrase) -> list[Person]:
    """The parser often trips on placeholders, but "X is a nurse" needs no parser."""
    sentence = scene.sentence
    at = role.start - 1 - (sentence[role.start - 1].pos == "DET")
    is_copula = sentence[at].key in {"is", "was", "am", "'m"}
    subject = scene.marked.at(at - 1)
    if not (is_copula and subject) or sentence[subject.start - 1].pos == "ADP":
        return []
    return scene.people_at(at - 1)


def _follows_as(scene: Scene, index: int) -> bool:
    return scene.sentence[scene.sentence[index].head].key == "as"


def _follows_marker(scene: Scene, role: Phrase) -> bool:
    sentence = scene.sentence
    at = role.start - 1 - (sentence[role.start - 1].pos == "DET")
    marker, before = sentence[at].key, sentence[at - 1].key
    if marker == "as":
        return before not in {"such", "well"}
    return (
        marker == "being"
        or (marker, before) == ("to", "promoted")
        or (marker == "of" and before in _POSTS)
    )


def _follows_object(scene: Scene, role: Phrase) -> bool:
    sentence = scene.sentence
    return any(
        scene.people_at(at) and sentence[at].dep in {"dobj", "dative", "nsubj", "nsubjpass"}
        for at in range(role.start - 6, role.start)
    )


def _is_the_author(scene: Scene, role: Phrase) -> bool:
    """ "This tired dad", "fellow nurses", or the line under a signature."""
    sentence = scene.sentence
    before = sentence[role.start - 1].key
    if scene.cast.signed and role.start == 0:
        return True
    is_posting = scene.cast.speaker is not None and scene.cast.lead is None
    is_self = before == "this" and is_posting and role.start < role.head
    return is_self or "fellow" in (before, sentence[role.start].key)
