"""Finds the person behind a name, a handle or a placeholder, and notes what the name tells."""

from adversaries.offline.knowledge.handles import name_in_handle, words_in_handle
from adversaries.offline.knowledge.names import is_given_name, is_surname, sex_of
from adversaries.offline.knowledge.roles import roles
from adversaries.offline.people.discourse import Clue, Discourse, Person, name_words
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.phrase import Phrase


def known_by_name(sentence: LinkedSentence, phrase: Phrase) -> Person | None:
    discourse = sentence.discourse
    if token := _token_of(sentence, phrase):
        return discourse.by_token.get(token) or discourse.by_name(name_in_handle(phrase.text), "")
    return discourse.by_name(phrase.text, sex_by_title(phrase))


def sex_by_title(phrase: Phrase) -> str:
    return next((title.sex for title in phrase.titles if title.sex), "")


def give_name(sentence: LinkedSentence, person: Person, phrase: Phrase) -> None:
    quote = sentence.quote_of(phrase)
    person.is_named = True
    if token := _token_of(sentence, phrase):
        sentence.discourse.by_token.setdefault(token, person)
    person.add("SEX", sex_by_title(phrase), 5, quote)
    if sentence[phrase.start].key in {"mrs", "mrs."}:
        person.add("RELATIONSHIP", "Married", 2, quote)
    if phrase.kind == "handle":
        add_name(sentence.discourse, person, Clue(name_in_handle(phrase.text), 3, quote))
        for role in filter(None, map(roles().get, words_in_handle(phrase.text))):
            person.add("SEX", role.sex, 3, quote)
            if role.kind == "job":
                person.add("OCCUPATION", role.noun.capitalize(), 2, quote)
    else:
        name = Clue(phrase.text, 5, quote)
        add_name(sentence.discourse, person, name, titled=bool(phrase.titles))


def add_name(discourse: Discourse, person: Person, name: Clue, *, titled: bool = False) -> None:
    """A fuller form of the name replaces a shorter one."""
    words = name_words(name.value)
    if not words:
        return
    known = person.best("NAME")
    fullest = joined_name(known.value, name.value) if known else ""
    if known is None or (not fullest and name.certainty > known.certainty):
        person.replace("NAME", name)
    elif fullest and (fullest != known.value or name.certainty > known.certainty):
        certainty = max(3, min(known.certainty, name.certainty))
        is_whole = fullest == name.value
        person.replace("NAME", name if is_whole else Clue(fullest, certainty, name.evidence))
    discourse.file_name(name.value, person)
    alone = len(words) == 1
    is_last = alone and (titled or (is_surname(words[0]) and not is_given_name(words[0])))
    if len(words[0]) > 1 and not is_last and (sex := sex_of(words[0])):
        doubt = alone and name.certainty < 5 and is_surname(words[0])
        person.add("SEX", sex[0], max(1, sex[1] - doubt), name.evidence)


def joined_name(one: str, other: str) -> str:
    """The fullest form of two forms of a name, or "" if they are different names.

    "Jamie" and "J. Okafor" make "Jamie Okafor".
    """
    short, long = sorted((other, one), key=lambda name: len(name_words(name)))
    few, many = name_words(short), name_words(long)
    if len(few) == 1 and len(many) == 2 and few[0][0] == many[0] and few[0] != many[1]:
        return f"{short} {long.split()[-1]}"
    shared = [word for word in few if word in many and len(word) > 1]
    return max((one, other), key=_fullness) if shared else ""


def _fullness(name: str) -> tuple[int, int]:
    words = name_words(name)
    return sum(len(word) > 1 for word in words), len(words)


def _token_of(sentence: LinkedSentence, phrase: Phrase) -> str:
    """What identifies a handle, or a numbered placeholder such as `<PERSON_2>`."""
    key = sentence[phrase.end - 1].key
    numbered = not phrase.text and any(map(str.isdigit, key))
    return key.lstrip("@") if phrase.kind == "handle" or numbered else ""
