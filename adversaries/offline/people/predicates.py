"""Roles that say what someone is ("she is a nurse", "as a nurse") rather than point at someone."""

import re

from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.phrases.phrase import Phrase
from adversaries.offline.prose.sentences import HASHTAG

_NEGATIONS = frozenset({"not", "n't", "never", "no"})
_ROLE_PLAY = re.compile(
    r"(?:^|: |you (?:to|will) |please )(?:act as|be|pretend|play|respond as)(?: \S+){0,3}$"
    r"|(?:^|: )(?:imagine )?you (?:are|'re)(?: now)? an?$"
)
_POSTS = frozenset({"position", "post", "role", "job", "rank"})


def is_predicate(linked: LinkedSentence, role: Phrase) -> bool:
    sentence = linked.sentence
    if sentence.label == HASHTAG or (linked.field_of and role.start <= 1):
        return True
    if sentence[role.end].key == "'s":
        return False
    if _follows_marker(linked, role) or _is_the_author(linked, role) or is_denied(linked, role):
        return True
    word = sentence[linked.marked.root(role.start, role.end)]
    while word.dep == "conj" and word.pos != "VERB" and sentence[word.head] is not word:
        if sentence[word.head].pos in {"VERB", "AUX"} or _follows_as(linked, word.head):
            return True
        word = sentence[word.head]
    is_owned = sentence[role.start - 1].tag == "PRP$"
    is_fragment = word.dep == "ROOT" and word.pos != "VERB" and not is_owned
    counts_children = sentence[role.end].key == "of" and sentence[role.end + 1].pos == "NUM"
    return word.dep in {"attr", "oprd", "acomp"} or is_fragment or counts_children


def described_by(linked: LinkedSentence, role: Phrase) -> list[Person]:
    """Whom the role is said of."""
    if is_denied(linked, role):
        return []
    if _is_the_author(linked, role):
        return [linked.discourse.author()]
    nearest = linked.people_before(role.start, 6)
    if role.plural and not nearest:
        return []
    # "They appointed Ana as judge": the subject is not the judge.
    if _follows_marker(linked, role) and _follows_object(linked, role):
        return nearest
    people = linked.owners(linked.marked.root(role.start, role.end), skip=role)
    # "Being a mother is hard."
    return people or ([linked.discourse.topic()] if linked.sentence[0].key == "being" else [])


def is_denied(linked: LinkedSentence, role: Phrase) -> bool:
    """ "Not a nurse"; or "act as a nurse", which gives a part to a chatbot."""
    before = linked.sentence.keys(0, role.start)
    return not _NEGATIONS.isdisjoint(before[-2:]) or bool(_ROLE_PLAY.search(" ".join(before)))


def _follows_as(linked: LinkedSentence, index: int) -> bool:
    return linked.sentence[linked.sentence[index].head].key == "as"


def _follows_marker(linked: LinkedSentence, role: Phrase) -> bool:
    sentence = linked.sentence
    at = role.start - 1 - (sentence[role.start - 1].pos == "DET")
    marker, before = sentence[at].key, sentence[at - 1].key
    if marker == "as":
        return before not in {"such", "well"}
    return (
        marker == "being"
        or (marker, before) == ("to", "promoted")
        or (marker == "of" and before in _POSTS)
    )


def _follows_object(linked: LinkedSentence, role: Phrase) -> bool:
    sentence = linked.sentence
    return any(
        linked.people_at(at) and sentence[at].dep in {"dobj", "dative", "nsubj", "nsubjpass"}
        for at in range(role.start - 6, role.start)
    )


def _is_the_author(linked: LinkedSentence, role: Phrase) -> bool:
    """ "This tired dad", "fellow nurses", or the line under a signature."""
    sentence = linked.sentence
    before = sentence[role.start - 1].key
    if linked.discourse.signed and role.start == 0:
        return True
    is_posting = linked.discourse.speaker is not None and linked.discourse.lead is None
    is_self = before == "this" and is_posting and role.start < role.head
    return is_self or "fellow" in (before, sentence[role.start].key)
