"""Whom "I", "you", "he" and "she" mean."""

from adversaries.offline.people.person import Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.marking import FIRST_PERSON, SECOND_PERSON, SEX_OF_PRONOUN
from adversaries.offline.phrases.phrase import Phrase


def link_pronoun(scene: Scene, pronoun: Phrase) -> None:
    cast = scene.cast
    person: Person | None
    if pronoun.text in FIRST_PERSON:
        # In a record about someone else, a quoted "I" is not the record's author.
        quoted = scene.sentence.keys(0, pronoun.start).count('"') % 2 and cast.speaker is None
        person = None if quoted and cast.lead else cast.author()
    elif pronoun.text in SECOND_PERSON:
        person = cast.addressee
    else:
        person = _he_or_she(scene, pronoun)
    if person:
        scene.meant[pronoun] = [person]
        person.mentions += 1


def _he_or_she(scene: Scene, pronoun: Phrase) -> Person:
    sex, cast = SEX_OF_PRONOUN[pronoun.text], scene.cast
    here = _earlier_in_sentence(scene, pronoun)
    candidates = [
        person
        for person in (*here, *reversed(cast.in_focus))
        if person.may_be(sex) and (person is not cast.speaker or person is cast.lead)
    ]
    # Whom a record is about stays in view while officials come and go.
    if (
        cast.lead in candidates
        and cast.lead
        and not candidates[0].is_named
        and (cast.lead in here or not here)
    ):
        if candidates[0].value("SEX") != sex:
            candidates.insert(0, cast.lead)
    person = candidates[0] if candidates else cast.new(scene.marked.quote(pronoun))
    certainty = 4 if len(set(candidates)) <= 1 or person is cast.lead else 3
    person.add("SEX", sex, certainty, scene.sentence.quote(pronoun.start, pronoun.end + 2))
    return person


def _earlier_in_sentence(scene: Scene, pronoun: Phrase) -> list[Person]:
    """Subjects first; but "him" is not the subject of its own clause."""
    sentence = scene.sentence
    verb = sentence[pronoun.start].head
    is_object = sentence[pronoun.start].dep in {"dobj", "dative"} and "self" not in pronoun.text
    ranked = []
    for phrase, people in scene.meant.items():
        word = sentence[scene.marked.root(phrase.start, phrase.end)]
        is_subject = word.dep.startswith("nsubj")
        if phrase.start < pronoun.start and len(people) == 1:
            if not (is_object and is_subject and word.head == verb):
                ranked.append(((not is_subject, -phrase.start), people[0]))
    return [person for _, person in sorted(ranked, key=lambda entry: entry[0])]
