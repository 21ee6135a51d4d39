"""Wordings that state a value outright: "recently divorced", "my master's degree"."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from adversaries.offline.knowledge.tables import items, rows
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.phrases.phrase import Phrase
from adversaries.offline.prose.sentences import Sentence

# By first letter: male, man, he; female, woman, she.
_SEXES = dict.fromkeys("mh", "Male") | dict.fromkeys("fws", "Female")
_OWN_AFFAIRS = frozenset({"life", "bliss", "couple", "status", "years", "days", "self"})
_LONGEST_LABEL = 6
_DOUBTING = frozenset({"not", "n't", "never", "if", "whether", "no", "unless"})


@dataclass(frozen=True)
class _Statement:
    tag: str
    value: str
    certainty: int
    pattern: re.Pattern[str]


class Wording:
    """A sentence as lower-case words with single spaces, for regular expressions."""

    def __init__(self, sentence: Sentence) -> None:
        keys = [word.key for word in sentence.words]
        self.text = " ".join(keys)
        self._starts = [0, *accumulate(len(key) + 1 for key in keys)]

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int, int]]:
        """Each match, with its first word and the word after its last."""
        for match in pattern.finditer(self.text):
            start = bisect_right(self._starts, match.start()) - 1
            yield match, start, bisect_right(self._starts, match.end() - 1)


def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


def read_statements(linked: LinkedSentence, wording: Wording) -> None:
    sentence = linked.sentence
    if person := linked.described_in_field("SEX"):
        person.add("SEX", _SEXES.get(sentence[0].key[:1], ""), 5, sentence.quote(0, 1))
    taken: set[tuple[str, int]] = set()
    for statement in _statements():
        for _, start, end in wording.find(statement.pattern):
            words = {(statement.tag, index) for index in range(start, end)}
            doubted = _DOUBTING.intersection(sentence.keys(start - 2, start))
            if not (doubted or words & taken):
                for person in _said_of(linked, start, end):
                    quote = sentence.quote(start, end)
                    certainty = statement.certainty if is_meant(linked, person) else 2
                    person.add(statement.tag, statement.value, certainty, quote)
            taken |= words


def is_meant(linked: LinkedSentence, person: Person, beside: Phrase | None = None) -> bool:
    """False for a long sentence of the author's with no "I", which may be about anyone."""
    if (
        person is not linked.discourse.speaker
        or linked.field_of
        or len(linked.sentence) <= _LONGEST_LABEL
    ):
        return True
    return any(person in people for each, people in linked.meant.items() if each is not beside)


def _said_of(linked: LinkedSentence, start: int, end: int) -> list[Person]:
    if linked.marked.at(start, "pronoun"):
        return linked.people_at(start)
    root = linked.marked.root(start, end)
    noun = linked.sentence[root].head
    if linked.sentence[root].dep == "amod" and linked.sentence[noun].key not in _OWN_AFFAIRS:
        return linked.people_at(noun)
    people = linked.owners(root)
    # "Married life is good": in a post, what has no other owner is the author's.
    is_clause = linked.sentence[root].dep in {"ROOT", "acomp", "attr", "ccomp"} and start > 0
    speaker = None if linked.discourse.lead or is_clause else linked.discourse.speaker
    return people or ([speaker] if speaker else [])


@cache
def _statements() -> list[_Statement]:
    return [
        _Statement(tag, value, int(certainty), whole_words("|".join(items(wordings))))
        for tag, value, certainty, wordings in rows("statements")
    ]
