"""Whom "I", "you", "he" and "she" mean."""

from adversaries.offline.people.person import Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.marking import FIRST_PERSON, SECOND_PERSON, SEX_OF_PRONOUN
from adversaries.offline.phrases.phrase import Phrase


def link_pronoun(scene: Scene, pronoun: Phrase) -> None:
    cast = scene.cast
    person: Person | None
    if pronoun.text in FIRST_PERSON:
        person = _quoted_speaker(scene, pronoun) or cast.author()
        cast.has_spoken |= person is cast.speaker
    elif pronoun.text in SECOND_PERSON:
        person = cast.addressee
    else:
        person = _he_or_she(scene, pronoun)
    if person:
        scene.meant[pronoun] = [person]
        person.mentions += 1


def _quoted_speaker(scene: Scene, pronoun: Phrase) -> Person | None:
    """In a report on others, a quoted "I" is not the report's author."""
    is_quoted = scene.sentence.keys(0, pronoun.start).count('"') % 2 or scene.cast.in_quotation
    if not is_quoted or scene.cast.speaker:
        return None
    return next(reversed(scene.cast.in_focus), None)


def _he_or_she(scene: Scene, pronoun: Phrase) -> Person | None:
    sex, cast = SEX_OF_PRONOUN[pronoun.text], scene.cast
    barred = _own_subject(scene, pronoun)
    if cast.speaker and cast.speaker not in (cast.lead, cast.presumed_author()):
        barred.append(cast.speaker)
    here = _earlier_in_sentence(scene, pronoun)
    candidates = [
        person
        for person in dict.fromkeys((*here, *reversed(cast.in_focus)))
        if person.may_be(sex) and person not in barred
    ]
    # "In her reply, the judge ..." is about someone yet to come.
    looks_ahead = pronoun.start == 1 and scene.sentence[0].pos == "ADP"
    if (
        scene.sentence[pronoun.start].tag == "PRP$"
        and cast.people
        and (looks_ahead or not candidates)
    ):
        return None
    person = _likeliest(scene, candidates, here, sex) or cast.new(scene.marked.quote(pronoun))
    rivals = [each for each in candidates[:3] if each is not person]
    certainty = 4 if not rivals or person is cast.lead else 3
    person.add("SEX", sex, certainty, scene.sentence.quote(pronoun.start, pronoun.end + 2))
    return person


def _likeliest(
    scene: Scene, candidates: list[Person], here: list[Person], sex: str
) -> Person | None:
    nearest, lead = next(iter(candidates), None), scene.cast.lead
    if nearest is None or nearest.value("SEX") == sex:
        return nearest
    if nearest.is_named:
        surer = (
            each for each in candidates[:2] if each.value("SEX") == sex and nearest not in here
        )
        return next(surer, nearest)
    # Whom a record is about stays in view while officials come and go.
    return lead if lead in candidates and (lead in here or not here) else nearest


def _own_subject(scene: Scene, pronoun: Phrase) -> list[Person]:
    """In "Sam told her", she is not Sam."""
    word = scene.sentence[pronoun.start]
    if word.dep not in {"dobj", "dative", "pobj"} or "self" in pronoun.text:
        return []
    verb = scene.sentence[word.head].head if word.dep == "pobj" else word.head
    return [
        person
        for at, other in enumerate(scene.sentence.words)
        if other.head == verb and other.dep == "nsubj"
        for person in scene.people_at(at)
    ]


def _earlier_in_sentence(scene: Scene, pronoun: Phrase) -> list[Person]:
    """Subjects first, and then the nearest."""
    earlier = [
        phrase
        for phrase, people in scene.meant.items()
        if phrase.start < pronoun.start and len(people) == 1
    ]
    earlier.sort(key=lambda phrase: (not scene.marked.is_subject(phrase), -phrase.start))
    return [scene.meant[phrase][0] for phrase in earlier]
