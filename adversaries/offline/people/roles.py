"""People known by a role: who holds it, whom it describes, and whose relatives they are."""

import re

from adversaries.offline.knowledge.roles import FAMILY, ROLES, WORK, Role
from adversaries.offline.knowledge.words import word_list, word_set
from adversaries.offline.people.apposition import Apposition
from adversaries.offline.people.discourse import Person
from adversaries.offline.people.linked_sentence import NEGATIONS, LinkedSentence
from adversaries.offline.phrases.phrase import Phrase
from adversaries.offline.prose.sentences import HASHTAG

_INDEFINITE = frozenset({"a", "an", "another", "one"})
_NOBODY = frozenset({"any", "no", "every", "each", "which", "what", "such"})

_MOST_COUNTED = 10
_STATUS = {"spouse": ("Married", 4), "partner": ("In Relation", 3), "ex": ("Divorced", 4)}

_ROLE_PLAY = re.compile(
    r"(?:^|: |you (?:to|will) |please )(?:act as|be|pretend|play|respond as)(?: \S+){0,3}$"
    r"|(?:^|: )(?:imagine )?you (?:are|'re)(?: now)? an?$|(?:if|wish) i were an?$"
)
_ARGUMENTS = frozenset({"dobj", "dative", "nsubj", "nsubjpass"})
_POSTS = frozenset({"position", "post", "role", "job", "rank"})


def holders(sentence: LinkedSentence, phrase: Phrase) -> list[Person]:
    """The people already met whom "the judge" or "my wife" can mean."""
    role, discourse, determiner = phrase.role, sentence.discourse, sentence[phrase.start - 1].key
    if determiner in _INDEFINITE | _NOBODY:
        return []
    known = [person for person in discourse.with_role(role) if person.may_be(role.sex)]
    if role.kind == "lead":
        known = known or _take_the_lead(sentence, phrase)
        first = sentence[phrase.start].key
        nth = word_list("ordinal").index(first) if first in word_set("ordinal") else 0
        return known if phrase.plural else known[nth : nth + 1]
    if role.sex and role.kind == "other" and determiner in {"the", "this"}:
        # "This pleasant lady" is the woman just named.
        others = (each for each in discourse.in_focus if each is not discourse.speaker)
        known = known or [one for one in others if one.is_named and one.value("SEX") == role.sex]
    elif role.kind in FAMILY:
        anchors = sentence.possessors(phrase.start)
        known = [each for each in known if each.anchor and (each.anchor in anchors or not anchors)]
    else:
        marks = _marks(sentence, phrase)
        known = [each for each in known if _fits(marks, each)]
    return known if phrase.plural else known[-1:]


def introduce(sentence: LinkedSentence, phrases: list[Phrase]) -> list[Person]:
    """The new people that roles without a name stand for: none for "a right to a lawyer"."""
    phrase = phrases[0]
    if len(phrases) == 1 and not _is_someone(sentence, phrase):
        return []
    count = _count(sentence, phrase) if phrase.plural else 1
    has_determiner = sentence[phrase.start - 1].tag in {"DT", "PRP$", "CD"}
    description = sentence.quote(phrase.start - has_determiner, phrase.end)
    return [sentence.discourse.new(description) for _ in range(count)]


def give_roles(sentence: LinkedSentence, person: Person, group: Apposition) -> None:
    """Those that are written, and those of "Dr Ito", "represented by Ito" and "married to Ito"."""
    for phrase in group.roles:
        quote = sentence.quote_of(phrase)
        if len(person.marks) < _MOST_COUNTED:
            person.marks |= _marks(sentence, phrase)
        take_role(sentence, person, phrase.role, quote)
        if phrase.role.kind in FAMILY:
            _relate_by_phrase(sentence, person, phrase)
        elif phrase.role.noun in word_set("workmate"):
            _relate(person, "workmate", sentence.possessors(phrase.start), quote)
    if (name := group.name) is None:
        return
    quote = sentence.quote(name.start - 2 * bool(group.implied), name.end)
    for role in filter(None, (group.implied, *(title.role for title in name.titles))):
        if role.kind in FAMILY:
            anchors = sentence.owners(name.start - 1, skip=name) or sentence.in_view()
            _relate(person, role.kind, anchors, quote)
        elif group.roles and role is group.implied:
            continue
        else:
            person.add("OCCUPATION", role.occupation or role.noun.capitalize(), 3, quote)
        take_role(sentence, person, role, quote)


def take_role(sentence: LinkedSentence, person: Person, role: Role, quote: str) -> None:
    sentence.discourse.file_role(role, person)
    person.add("SEX", role.sex, 5, quote)
    person.add("EDUCATION", role.education, 3, quote)


def _take_the_lead(sentence: LinkedSentence, phrase: Phrase) -> list[Person]:
    """The first mention of "the patient" means whoever the text has been about so far."""
    discourse = sentence.discourse
    if phrase.plural or discourse.lead or not discourse.people:
        return []
    first = discourse.people[0]
    if first is discourse.presumed_author():
        discourse.speaker, first.is_author = None, False
        first.description = sentence.quote_of(phrase)
        return [first]
    is_taken = first.is_author or first is discourse.addressee or first.has_role(*FAMILY, "office")
    is_definite = sentence[phrase.start - 1].key == "the"
    return [first] if is_definite and first.is_named and not is_taken else []


def _is_someone(sentence: LinkedSentence, phrase: Phrase) -> bool:
    role, determiner = phrase.role, sentence[phrase.start - 1].key
    is_generic = sentence[phrase.end].key == "'s" and role.noun in {"driver", "widow"}
    is_asked = sentence[0].tag == "VB" or sentence[len(sentence) - 1].key == "?"
    if determiner in _NOBODY or is_generic or (is_asked and determiner in {"a", "an"}):
        return False
    if role.kind in FAMILY:
        is_counted = role.kind == "child" and _counted(sentence, phrase)
        # "A partner should listen" and "your other half" are not the author's.
        is_generic = determiner == "a" and not sentence.people_before(phrase.start, 4)
        is_own = not (is_generic or determiner == "your" or phrase.plural or role.kind == "parent")
        is_the_authors = is_own and sentence.discourse.speaker
        return bool(sentence.possessors(phrase.start) or is_counted or is_the_authors)
    is_definite = determiner in {"the", "'s"} or sentence[phrase.start - 1].tag == "PRP$"
    word = sentence[sentence.root(phrase.start, phrase.end)]
    acts = word.dep.startswith("nsubj") or sentence[word.head].dep == "agent"
    is_placed = bool(phrase.inner) or sentence[phrase.end].key == "at" or " " in phrase.job
    return is_definite or acts or (is_placed and role.kind in WORK)


def _counted(sentence: LinkedSentence, phrase: Phrase) -> int:
    """The 3 of "our 3 awesome kids"."""
    return max(map(_number_of, sentence.keys(phrase.start - 2, phrase.start + 1)))


def _count(sentence: LinkedSentence, phrase: Phrase) -> int:
    before = " ".join(sentence.keys(phrase.start - 5, phrase.start))
    if "one of " in before and "," not in before:
        return 1
    if phrase.role.kind not in FAMILY:
        return 0
    is_pair = phrase.role.kind == "parent" or phrase.role.noun == "twin"
    return min(_counted(sentence, phrase), _MOST_COUNTED) or 2 * is_pair


def _marks(sentence: LinkedSentence, phrase: Phrase) -> set[str]:
    """Its rank, and the place or body named in it or after it."""
    ranks = word_set("rank", "branch").intersection(sentence.keys(phrase.start, phrase.head))
    inner = [inner.text.lower() for inner in phrase.inner if inner.kind != "demonym"]
    subject = sentence.keys(phrase.head + 1, phrase.end)[-1:]
    return {*ranks, *filter(None, inner), *subject}


def _fits(marks: set[str], person: Person) -> bool:
    """ "The judge" may be "the Leeds judge", but "the chief judge" is not "the judge"."""
    if marks <= person.marks:
        return True
    same_rank = word_set("rank").isdisjoint(marks - person.marks)
    return person.marks <= marks and same_rank and not person.is_named


def _number_of(key: str) -> int:
    """A small number in words or digits, or 0."""
    if key in word_set("count"):
        return word_list("count").index(key) + 1
    return int(key) if key.isascii() and key.isdigit() and len(key) < 3 else 0


def _relate(person: Person, tie: str, anchors: list[Person], quote: str) -> None:
    """Notes that `person` is the first anchor's spouse, child or the like."""
    if anchors and anchors[0] is not person and person.anchor is None:
        person.anchor, person.tie = anchors[0], tie
    for each in (person, *anchors[:1]) if tie in _STATUS else ():
        each.add("RELATIONSHIP", *_STATUS[tie], quote)


def _relate_by_phrase(sentence: LinkedSentence, person: Person, phrase: Phrase) -> None:
    role, quote = phrase.role, sentence.quote(phrase.start - 1, phrase.end)
    anchors, after = sentence.possessors(phrase.start), phrase.end
    if sentence[after].key == "of":
        anchors = anchors or sentence.people_at(after + 1) or sentence.people_at(after + 2)
        if role.kind == "parent":
            _add_children(sentence, person, phrase)
    elif person not in sentence.in_view():
        anchors = anchors or sentence.in_view()
    _relate(person, role.kind, anchors, quote)
    if role.kind == "parent" and phrase.plural:
        person.add("RELATIONSHIP", "Married", 2, quote)


def _add_children(sentence: LinkedSentence, parent: Person, phrase: Phrase) -> None:
    """ "A mother of three"."""
    child = ROLES["child"]
    count = min(_number_of(sentence[phrase.end + 1].key), _MOST_COUNTED)
    quote = sentence.quote(phrase.start, phrase.end + 2)
    known = sum(each.anchor is parent for each in sentence.discourse.with_role(child))
    for _ in range(count - known):
        person = sentence.discourse.new(f"a child ({quote})")
        sentence.discourse.file_role(child, person)
        _relate(person, child.kind, [parent], quote)


def is_predicate(sentence: LinkedSentence, role: Phrase) -> bool:
    if sentence.label == HASHTAG or (sentence.field_of and role.start <= 1):
        return True
    if sentence[role.end].key == "'s":
        return False
    if any(test(sentence, role) for test in (_follows_marker, _is_the_author, is_denied)):
        return True
    word = sentence[sentence.root(role.start, role.end)]
    while word.dep == "conj" and word.pos != "VERB" and sentence[word.head] is not word:
        word = sentence[word.head]
        if word.pos in {"VERB", "AUX"} or sentence[word.head].key == "as":
            return True
    is_owned = sentence[role.start - 1].tag == "PRP$"
    is_fragment = word.dep == "ROOT" and word.pos != "VERB" and not is_owned
    counts_children = sentence[role.end].key == "of" and sentence[role.end + 1].pos == "NUM"
    return word.dep in {"attr", "oprd", "acomp"} or is_fragment or counts_children


def described_by(sentence: LinkedSentence, role: Phrase) -> list[Person]:
    """Whom the role is said of."""
    if is_denied(sentence, role):
        return []
    if _is_the_author(sentence, role):
        return [sentence.discourse.author()]
    nearest = sentence.people_before(role.start, 6)
    if role.plural and not nearest:
        return []
    # "They appointed Ana as judge": the subject is not the judge.
    named = (sentence[at].dep for at in range(role.start - 6, role.start) if sentence.people_at(at))
    if _follows_marker(sentence, role) and not _ARGUMENTS.isdisjoint(named):
        return nearest
    people = sentence.owners(sentence.root(role.start, role.end), skip=role)
    # "Being a mother is hard."
    return people or ([sentence.discourse.topic()] if sentence[0].key == "being" else [])


def is_denied(sentence: LinkedSentence, role: Phrase) -> bool:
    """ "Not a nurse", "if I were a nurse"; or "act as a nurse", said to a chatbot."""
    before = sentence.keys(0, role.start)
    return not NEGATIONS.isdisjoint(before[-2:]) or bool(_ROLE_PLAY.search(" ".join(before)))


def _follows_marker(sentence: LinkedSentence, role: Phrase) -> bool:
    at = role.start - 1 - (sentence[role.start - 1].pos == "DET")
    marker, before = sentence[at].key, sentence[at - 1].key
    if marker == "as":
        return before not in {"such", "well"}
    is_promoted = (before, marker) == ("promoted", "to")
    return marker == "being" or is_promoted or (marker == "of" and before in _POSTS)


def _is_the_author(sentence: LinkedSentence, role: Phrase) -> bool:
    """ "This tired dad", "fellow nurses", or the line under a signature."""
    before = sentence[role.start - 1].key
    if sentence.discourse.signed and role.start == 0:
        return True
    is_posting = sentence.discourse.speaker is not None and sentence.discourse.lead is None
    is_self = before == "this" and is_posting and role.start < role.head
    return is_self or "fellow" in (before, sentence[role.start].key)
