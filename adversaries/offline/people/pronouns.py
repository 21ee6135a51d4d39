"""Whom "I", "you", "he" and "she" mean."""

from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.phrases.marking import FIRST_PERSON, SECOND_PERSON, SEX_OF_PRONOUN
from adversaries.offline.phrases.phrase import Phrase


def link_pronoun(linked: LinkedSentence, pronoun: Phrase) -> None:
    discourse = linked.discourse
    person: Person | None
    if pronoun.text in FIRST_PERSON:
        person = _quoted_speaker(linked, pronoun) or discourse.author()
        discourse.has_spoken |= person is discourse.speaker
    elif pronoun.text in SECOND_PERSON:
        person = discourse.addressee
    else:
        person = _he_or_she(linked, pronoun)
    if person:
        linked.meant[pronoun] = [person]
        person.mentions += 1


def _quoted_speaker(linked: LinkedSentence, pronoun: Phrase) -> Person | None:
    """In a report on others, a quoted "I" is not the report's author."""
    is_quoted = (
        linked.sentence.keys(0, pronoun.start).count('"') % 2 or linked.discourse.in_quotation
    )
    if not is_quoted or linked.discourse.speaker:
        return None
    return next(reversed(linked.discourse.in_focus), None)


def _he_or_she(linked: LinkedSentence, pronoun: Phrase) -> Person | None:
    sex, discourse = SEX_OF_PRONOUN[pronoun.text], linked.discourse
    barred = _own_subject(linked, pronoun)
    if discourse.speaker and discourse.speaker not in (discourse.lead, discourse.presumed_author()):
        barred.append(discourse.speaker)
    here = _earlier_in_sentence(linked, pronoun)
    candidates = [
        person
        for person in dict.fromkeys((*here, *reversed(discourse.in_focus)))
        if person.may_be(sex) and person not in barred
    ]
    # "In her reply, the judge ..." is about someone yet to come.
    looks_ahead = pronoun.start == 1 and linked.sentence[0].pos == "ADP"
    if (
        linked.sentence[pronoun.start].tag == "PRP$"
        and discourse.people
        and (looks_ahead or not candidates)
    ):
        return None
    person = candidates[0] if candidates else discourse.new(linked.marked.quote(pronoun))
    certainty = 4 if len(candidates) < 2 or person is discourse.lead else 3
    person.add("SEX", sex, certainty, linked.sentence.quote(pronoun.start, pronoun.end + 2))
    return person


def _own_subject(linked: LinkedSentence, pronoun: Phrase) -> list[Person]:
    """In "Sam told her", she is not Sam."""
    word = linked.sentence[pronoun.start]
    if word.dep not in {"dobj", "dative", "pobj"} or "self" in pronoun.text:
        return []
    verb = linked.sentence[word.head].head if word.dep == "pobj" else word.head
    return [
        person
        for at, other in enumerate(linked.sentence.words)
        if other.head == verb and other.dep == "nsubj"
        for person in linked.people_at(at)
    ]


def _earlier_in_sentence(linked: LinkedSentence, pronoun: Phrase) -> list[Person]:
    """Subjects first, and then the nearest."""
    earlier = [
        phrase
        for phrase, people in linked.meant.items()
        if phrase.start < pronoun.start and len(people) == 1
    ]
    earlier.sort(key=lambda phrase: (not linked.marked.is_subject(phrase), -phrase.start))
    return [linked.meant[phrase][0] for phrase in earlier]
