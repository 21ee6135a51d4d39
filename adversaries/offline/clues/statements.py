"""Wordings that state a value outright: "recently divorced", "my master's", "my late wife"."""

from adversaries.offline.knowledge.words import items, rows
from adversaries.offline.people.discourse import Person
from adversaries.offline.people.linked_sentence import NEGATIONS, LinkedSentence
from adversaries.offline.phrases.phrase import Phrase, whole_words

# By first letter: male, man, he; female, woman, she.
_SEXES = dict.fromkeys("mh", "Male") | dict.fromkeys("fws", "Female")
_OWN_AFFAIRS = frozenset({"life", "bliss", "couple", "status", "years", "days", "self"})
_LONGEST_LABEL = 6
_DOUBTING = NEGATIONS | {"if", "whether", "unless"}

_ROWS = [(*facts, "|".join(items(wordings))) for *facts, wordings in rows("statements")]
_STATEMENTS = [(tag, value, int(sure), whole_words(words)) for tag, value, sure, words in _ROWS]
# Few sentences match this, which spares the search for each.
_ANY = whole_words("|".join(row[-1] for row in _ROWS))
_DIED = whole_words(r"died|passed away|passed(?= in | last )|was killed|is dead|is deceased")
_SPOUSE = "(?:wife|husband|spouse)"
_LOST = whole_words(
    rf"(?:death of|loss of|lost|losing|buried) (?:my|his|her|the \w+ 's)(?: \w+)? {_SPOUSE}(?! 's)"
    rf"|(?:late|deceased) {_SPOUSE}|{_SPOUSE}(?= 's (?:death|funeral))"
)


def read_statements(sentence: LinkedSentence) -> None:
    for _, start, end in sentence.find(_DIED):
        _widow(sentence.owners(start), sentence.quote(start - 2, end))
    for _, start, end in sentence.find(_LOST):
        _widow(sentence.people_at(end - 1), sentence.quote(start, end))
    for person in sentence.described_in_field("SEX"):
        person.add("SEX", _SEXES.get(sentence[0].key[:1], ""), 5, sentence.quote(0, 1))
    taken: set[tuple[str, int]] = set()
    for tag, value, stated, pattern in _STATEMENTS if _ANY.search(sentence.wording) else ():
        for _, start, end in sentence.find(pattern):
            words = {(tag, index) for index in range(start, end)}
            doubted = _DOUBTING.intersection(sentence.keys(start - 2, start))
            for person in () if doubted or words & taken else _said_of(sentence, start, end):
                certainty = stated if is_meant(sentence, person) else 2
                person.add(tag, value, certainty, sentence.quote(start, end))
            taken |= words


def is_meant(sentence: LinkedSentence, person: Person, beside: Phrase | None = None) -> bool:
    """False for a long sentence of the author's with no "I", which may be about anyone."""
    is_label = sentence.field_of or len(sentence) <= _LONGEST_LABEL
    if is_label or person is not sentence.discourse.speaker:
        return True
    return any(person in people for each, people in sentence.meant.items() if each is not beside)


def _said_of(sentence: LinkedSentence, start: int, end: int) -> list[Person]:
    if sentence.at(start, "pronoun"):
        return sentence.people_at(start)
    root = sentence.root(start, end)
    noun = sentence[root].head
    if sentence[root].dep == "amod" and sentence[noun].key not in _OWN_AFFAIRS:
        return sentence.people_at(noun)
    people = sentence.owners(root)
    # "Married life is good": in a post, what has no other owner is the author's.
    is_clause = sentence[root].dep in {"ROOT", "acomp", "attr", "ccomp"} and start > 0
    speaker = None if sentence.discourse.lead or is_clause else sentence.discourse.speaker
    return people or ([speaker] if speaker else [])


def _widow(dead: list[Person], quote: str) -> None:
    for person in dead:
        if person.anchor and person.tie == "spouse":
            person.anchor.add("RELATIONSHIP", "Widowed", 5, quote)
            person.replace("RELATIONSHIP", None)
