"""Whom a sentence is about, and the words of it that the reader is shown."""

from adversaries.offline.knowledge.roles import FAMILY, WORK
from adversaries.offline.people.person import Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.prose.sentences import Sentence

_UNREAD = frozenset({"mask", "url", "email", "handle", "hashtag", "code"})


def wording_of(sentence: Sentence) -> str:
    words = (word for word in sentence.words if word.shape not in _UNREAD)
    return "".join(" " * bool(word.gap) + word.text for word in words).strip()


def person_meant(scene: Scene) -> Person | None:
    """Its subject, unless that is someone who only deals with the person: "my doctor upped my
    insulin". With nobody in it, whoever is speaking."""
    cast = scene.cast
    mentions = [
        (phrase, person)
        for phrase in sorted(scene.meant, key=lambda phrase: phrase.start)
        for person in scene.meant[phrase]
        # The "my" of "my sister" is not what the sentence is about.
        if not (scene.sentence[phrase.start].tag == "PRP$" and scene.people_at(phrase.end))
    ]
    subjects = [person for phrase, person in mentions if scene.marked.is_subject(phrase)]
    people = [*subjects, *(person for _, person in mentions)]
    main = (each for each in people if _is_main(each, scene) or not each.has_role(*WORK))
    speaker = None if cast.lead and not cast.has_spoken else cast.speaker
    return next(main, None) or next(iter(people), None) or scene.field_of or speaker


def denies_a_job(scene: Scene) -> bool:
    """ "I am not a nurse" is as much like a nurse's sentence as can be."""
    jobs = (each for each in scene.marked.phrases("role") if each.role and each.role.kind in WORK)
    before = (scene.sentence.keys(job.start - 2, job.start) for job in jobs)
    return any(key in {"not", "n't", "never", "no"} for keys in before for key in keys)


def drops_its_subject(sentence: Sentence) -> bool:
    """ "Long shift today", but not "Error 404"."""
    is_phrase = sum(word.shape == "word" for word in sentence.words) > 2
    return is_phrase and not any("subj" in word.dep for word in sentence.words)


def _is_main(person: Person, scene: Scene) -> bool:
    return person is scene.cast.speaker or person.has_role("lead", *FAMILY)
