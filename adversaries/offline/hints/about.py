"""Whom a sentence is about, and the words of it that the reader is shown."""

from adversaries.offline.knowledge.roles import FAMILY, WORK
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.people.predicates import is_denied
from adversaries.offline.prose.sentences import HASHTAG, Sentence

_UNREAD = frozenset({"mask", "url", "email", "handle", "hashtag", "code"})


def wording_of(sentence: Sentence) -> str:
    words = (word for word in sentence.words if word.shape not in _UNREAD)
    return "".join(" " * bool(word.gap) + word.text for word in words).strip()


def person_meant(linked: LinkedSentence) -> Person | None:
    """Whom the sentence is about: its subject, but not the doctor of "my doctor upped my insulin".
    If it mentions nobody, the speaker."""
    discourse = linked.discourse
    mentions = [
        (phrase, person)
        for phrase in sorted(linked.meant, key=lambda phrase: phrase.start)
        for person in linked.meant[phrase]
        # The "my" of "my sister" is not what the sentence is about.
        if not (linked.sentence[phrase.start].tag == "PRP$" and linked.people_at(phrase.end))
    ]
    subjects = [person for phrase, person in mentions if linked.marked.is_subject(phrase)]
    people = [*subjects, *(person for _, person in mentions)]
    main = (each for each in people if _is_main(each, linked) or not each.has_role(*WORK))
    speaker = None if discourse.lead and not discourse.has_spoken else discourse.speaker
    return next(main, None) or next(iter(people), None) or linked.field_of or speaker


def denies_a_job(linked: LinkedSentence) -> bool:
    """ "I am not a nurse" would otherwise read as a hint at nursing."""
    jobs = (each for each in linked.marked.phrases("role") if each.role and each.role.kind in WORK)
    return any(is_denied(linked, job) for job in jobs)


def drops_its_subject(sentence: Sentence) -> bool:
    """ "Long shift today", but not "Error 404"."""
    is_phrase = sum(word.shape == "word" for word in sentence.words) > 2
    return is_phrase and not any("subj" in word.dep for word in sentence.words)


def is_asserted(linked: LinkedSentence) -> bool:
    """Whether the sentence can state a fact of someone. A headline or a hashtag names a topic."""
    sentence = linked.sentence
    if sentence.label == HASHTAG:
        return False
    if linked.field_of or linked.marked.phrases("pronoun", "name", "role"):
        return True
    if any(word.key in {"they", "their", "them", "us"} for word in sentence.words):
        return True
    # Notes and messages leave their subject out, and headlines come with a link.
    return not any(word.shape == "url" for word in sentence.words)


def _is_main(person: Person, linked: LinkedSentence) -> bool:
    return person is linked.discourse.speaker or person.has_role("lead", *FAMILY)
