"""Groups the phrases that stand side by side for one person: "their Agent, Ms Ito, a lawyer"."""

import re
from itertools import pairwise

from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.roles import FAMILY, ROLES, Role
from adversaries.offline.knowledge.words import is_ordinary, meanings, word_set
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase

_FILLERS = frozenset(
    {"a", "an", "the", "my", "our", "his", "her", "their", "your", '"', "'", "both", "all", "also"}
    | {"then", "now", "later"}
    | {"two", "three", "four", "five"}
)
_TURNS = frozenset({"-", "–", "—", ":"})
_JOINTS = _TURNS | frozenset({",", "(", "named", "called", ") ,", ", namely"})
_AND = frozenset({"and", "&", ", and", ","})


class Apposition:
    """At most one name, and the roles that go with it."""

    def __init__(self, sentence: MarkedSentence, first: Phrase) -> None:
        self.name = None if first.kind == "role" else first
        self.roles = [] if self.name else [first]
        # A role that only the words before the name give: "married to", "represented by".
        self.implied = _implied_role(sentence, first) if self.name else None
        # The name that follows it in a list.
        self.followed_by: Phrase | None = None

    @property
    def phrases(self) -> list[Phrase]:
        phrases = [self.name, *self.roles] if self.name else self.roles
        return sorted(phrases, key=lambda phrase: phrase.start)


def group_mentions(sentence: LinkedSentence) -> list[Apposition]:
    _promote_names(sentence)
    phrases = sentence.phrases("name", "handle", "role")
    groups = {phrase: Apposition(sentence, phrase) for phrase in phrases}
    shared = []
    for left, right in pairwise(phrases):
        one, other = groups[left], groups[right]
        if one.name and other.name:
            one.followed_by = right if _gap(sentence, left, right) in _AND else None
        elif _are_apposed(sentence, left, right):
            if left.plural or right.plural:
                shared.append((left, right))
            else:
                one.name, one.implied = one.name or other.name, one.implied or other.implied
                one.roles += other.roles
                groups[right] = one
    listed = list(dict.fromkeys(groups.values()))
    for left, right in shared:
        plural, member = (left, right) if left.plural else (right, left)
        if groups[member].name and groups[plural] in listed:
            listed.remove(groups[plural])
            for group in _list_around(groups[member], listed):
                group.roles.append(plural)
    return listed


def _implied_role(sentence: MarkedSentence, phrase: Phrase) -> Role | None:
    end = phrase.start
    while sentence[end - 1].key in _FILLERS or sentence[end - 1].dep == "amod":
        end -= 1
    cues = (" ".join(sentence.keys(end - size, end)) for size in (3, 2, 1))
    noun = next(filter(None, map(meanings("implied_roles").get, cues)), None)
    return ROLES[noun] if noun else None


def _promote_names(sentence: LinkedSentence) -> None:
    """An unknown name or a bare placeholder is a person's where only a person could stand."""
    for phrase in sentence.phrases("proper", "place"):
        is_thing = sentence[phrase.start - 1].key in {"the", "in", "at"}
        is_met = not is_thing and sentence.discourse.by_name(phrase.text, "")
        if is_met or (_could_be_name(phrase) and _stands_for_person(sentence, phrase)):
            phrase.kind = "name"


def _could_be_name(phrase: Phrase) -> bool:
    """The finder may miss a name that is rare, or is also a word or a town."""
    words = phrase.text.split()
    if not words:
        return phrase.kind == "proper"
    return is_listed(words[0]) or (len(words) > 1 and not any(map(is_ordinary, words)))


def _stands_for_person(sentence: MarkedSentence, phrase: Phrase) -> bool:
    if _implied_role(sentence, phrase):
        return True
    before, after = sentence[phrase.start - 1].key, sentence[phrase.end]
    role = sentence.at(phrase.start - 1 - (before in {",", "(", "named", "called"}), "role")
    if role and (phrase.kind == "proper" or role.role.kind in FAMILY):
        return role.end == role.head + 1 and after.pos != "NOUN"
    if phrase.kind == "place":
        return False
    for joint, step in ((phrase.start - 1, -1), (phrase.end, 1)):
        if sentence[joint].key in {"and", "&"} and sentence.at(joint + step, "name"):
            return True
    role = next(filter(None, (sentence.at(phrase.end + at, "role") for at in range(1, 5))), None)
    is_object = before in {"in", "on", "at", "of", "no.", "the"}
    return bool(role and not (is_object or role.plural) and _are_apposed(sentence, phrase, role))


def _gap(sentence: MarkedSentence, left: Phrase, right: Phrase) -> str:
    end = right.start
    if sentence[end - 1].key == "'s" and end - 2 >= left.end:  # "Ana, the applicant's wife"
        possessor = sentence.at(end - 2)
        end = possessor.start if possessor else end
    return " ".join(key for key in sentence.keys(left.end, end) if key not in _FILLERS)


def _are_apposed(sentence: MarkedSentence, left: Phrase, right: Phrase) -> bool:
    gap, before = _gap(sentence, left, right), sentence[left.start - 1].key
    if left.plural != right.plural and left.kind != "role" and before not in _AND:
        return False
    if not gap:
        return left.kind == "role" and right.kind != "role" and left.end == right.start
    gap = re.sub(r"^(?:, \d+ ,|\( \d+[mf]? \) ,?)$", ",", gap)  # "Ana, 34, a nurse"
    is_possessive = right.kind == "role" and sentence[right.end].key == "'s"
    if gap not in _JOINTS or is_possessive or (gap == "," and _opens_clause(sentence, left, right)):
        return False
    if left.kind == right.kind == "role":
        determiner = sentence[right.start - 1]
        is_listed = gap == "," and (determiner.key == "the" or determiner.tag == "PRP$")
        is_kin = left.role.kind in FAMILY and right.role.kind in FAMILY
        return not (is_listed or is_kin) and left.plural == right.plural
    if gap in _TURNS and right.kind == "role":  # "Ana: head nurse", but not "Ana: my nurse rang".
        is_owned = gap == ":" and sentence[right.start - 1].tag == "PRP$"
        return not (is_owned or sentence.is_subject(right))
    return before not in word_set("greeting")


def _opens_clause(sentence: MarkedSentence, left: Phrase, right: Phrase) -> bool:
    """ "According to the doctor, Ana was ..." has two people."""
    describes = left.start == 0 or (sentence[left.start - 1].key in {"a", "an"} and left.start <= 2)
    has_verb = sentence[right.end].pos in {"VERB", "AUX", "ADV"}
    return sentence.is_subject(right) and has_verb and not describes


def _list_around(member: Apposition, groups: list[Apposition]) -> list[Apposition]:
    named = [group for group in groups if group.name]
    first = last = named.index(member)
    while first and named[first - 1].followed_by is named[first].name:
        first -= 1
    while last + 1 < len(named) and named[last].followed_by is named[last + 1].name:
        last += 1
    return named[first : last + 1]
