"""People known by a role: who holds it, and when it brings in someone new."""

from dataclasses import replace

from adversaries.offline.knowledge.roles import FAMILY, WORK, Role
from adversaries.offline.knowledge.tables import word_list, word_set
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.people.relatives import MOST_COUNTED, number_of, relate, relate_by_phrase
from adversaries.offline.phrases.phrase import Phrase

_INDEFINITE = frozenset({"a", "an", "another", "one"})
_NOBODY = frozenset({"any", "no", "every", "each", "which", "what", "such"})


def holders(linked: LinkedSentence, phrase: Phrase) -> list[Person]:
    """The people already met whom "the judge" or "my wife" can mean."""
    role = phrase.role
    if role is None or _determiner(linked, phrase) in _INDEFINITE | _NOBODY:
        return []
    known = [person for person in linked.discourse.with_role(role) if person.may_be(role.sex)]
    if role.kind == "lead":
        known = known or _take_the_lead(linked, phrase)
        first = linked.sentence[phrase.start].key
        nth = word_list("ordinal").index(first) if first in word_set("ordinal") else 0
        return known if phrase.plural else known[nth : nth + 1]
    if role.sex and role.kind == "other" and _determiner(linked, phrase) in {"the", "this"}:
        # "This pleasant lady" is the woman just named.
        others = (
            each for each in linked.discourse.in_focus if each is not linked.discourse.speaker
        )
        known = known or [
            each for each in others if each.is_named and each.value("SEX") == role.sex
        ]
    elif role.kind in FAMILY:
        anchors = linked.possessors(phrase.start)
        known = [each for each in known if each.anchor and (each.anchor in anchors or not anchors)]
    else:
        marks = _marks(linked, phrase)
        known = [each for each in known if _fits(marks, each)]
    return known if phrase.plural else known[-1:]


def introduce(linked: LinkedSentence, phrases: list[Phrase]) -> list[Person]:
    """The new people that roles without a name stand for: none for "a right to a lawyer"."""
    phrase = phrases[0]
    if phrase.role is None or not (len(phrases) > 1 or _is_someone(linked, phrase, phrase.role)):
        return []
    count = _count(linked, phrase, phrase.role) if phrase.plural else 1
    has_determiner = linked.sentence[phrase.start - 1].tag in {"DT", "PRP$", "CD"}
    description = linked.sentence.quote(phrase.start - has_determiner, phrase.end)
    return [linked.discourse.new(description) for _ in range(count)]


def give_role(linked: LinkedSentence, person: Person, phrase: Phrase) -> None:
    if phrase.role is None:
        return
    if len(person.marks) < MOST_COUNTED:
        person.marks |= _marks(linked, phrase)
    take_role(linked, person, phrase.role, linked.marked.quote(phrase))
    if phrase.role.kind in FAMILY:
        relate_by_phrase(linked, person, phrase, phrase.role)
    elif phrase.role.noun in word_set("workmate"):
        anchor = next(iter(linked.possessors(phrase.start)), None)
        relate(person, replace(phrase.role, kind="workmate"), anchor, linked.marked.quote(phrase))


def take_role(linked: LinkedSentence, person: Person, role: Role, quote: str) -> None:
    linked.discourse.file_role(role, person)
    person.add("SEX", role.sex, 5, quote)
    person.add("EDUCATION", role.education, 3, quote)


def _take_the_lead(linked: LinkedSentence, phrase: Phrase) -> list[Person]:
    """The first mention of "the patient" means whoever the text has been about so far."""
    discourse = linked.discourse
    if phrase.plural or discourse.lead or not discourse.people:
        return []
    first = discourse.people[0]
    if first is discourse.presumed_author():
        discourse.speaker, first.is_author = None, False
        first.description = linked.marked.quote(phrase)
        return [first]
    is_free = not (
        first.is_author or first is discourse.addressee or first.has_role(*FAMILY, "office")
    )
    return [first] if is_free and first.is_named and _determiner(linked, phrase) == "the" else []


def _determiner(linked: LinkedSentence, phrase: Phrase) -> str:
    return linked.sentence[phrase.start - 1].key


def _is_one_of(linked: LinkedSentence, phrase: Phrase) -> bool:
    before = " ".join(linked.sentence.keys(phrase.start - 5, phrase.start))
    return "one of " in before and "," not in before


def _is_someone(linked: LinkedSentence, phrase: Phrase, role: Role) -> bool:
    sentence, determiner = linked.sentence, _determiner(linked, phrase)
    is_generic = sentence[phrase.end].key == "'s" and role.noun in {"driver", "widow"}
    is_asked = sentence[0].tag == "VB" or sentence[len(sentence) - 1].key == "?"
    if determiner in _NOBODY or is_generic or (is_asked and determiner in {"a", "an"}):
        return False
    if role.kind in FAMILY:
        is_counted = role.kind == "child" and _counted(linked, phrase)
        is_the_authors = linked.discourse.speaker and not phrase.plural and role.kind != "parent"
        # "A partner should listen", "your other half".
        is_generic = determiner == "your" or (
            determiner == "a" and not linked.people_before(phrase.start, 4)
        )
        is_the_authors = is_the_authors and not is_generic
        return bool(linked.possessors(phrase.start) or is_counted or is_the_authors)
    is_definite = determiner in {"the", "'s"} or sentence[phrase.start - 1].tag == "PRP$"
    word = sentence[linked.marked.root(phrase.start, phrase.end)]
    acts = word.dep.startswith("nsubj") or sentence[word.head].dep == "agent"
    if role.kind not in WORK:
        return is_definite or acts
    is_placed = phrase.inner or sentence[phrase.end].key == "at" or " " in phrase.job
    return bool(is_definite or acts or is_placed)


def _counted(linked: LinkedSentence, phrase: Phrase) -> int:
    """The 3 of "our 3 awesome kids"."""
    return max(map(number_of, linked.sentence.keys(phrase.start - 2, phrase.start + 1)))


def _count(linked: LinkedSentence, phrase: Phrase, role: Role) -> int:
    if _is_one_of(linked, phrase):
        return 1
    if role.kind not in FAMILY:
        return 0
    is_pair = role.kind == "parent" or role.noun == "twin"
    return min(_counted(linked, phrase), MOST_COUNTED) or 2 * is_pair


def _marks(linked: LinkedSentence, phrase: Phrase) -> set[str]:
    """Its rank, and the place or body named in it or after it."""
    sentence = linked.sentence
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
