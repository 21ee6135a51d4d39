"""One sentence while it is read: its phrases, whom they mean, and whose each word is."""

from adversaries.offline.knowledge.words import meanings
from adversaries.offline.people.discourse import Discourse, Person
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import HASHTAG, Sentence
from adversaries.text.spans import Span

_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "expl"})
_DEEPEST = 12
NEGATIONS = frozenset({"not", "n't", "never", "no"})
_AFTER_A_CLAUSE = frozenset({"", ",", ".", ";", "!", "but"})


class LinkedSentence(MarkedSentence):
    def __init__(self, parsed: Sentence, discourse: Discourse) -> None:
        super().__init__(parsed)
        self.discourse, self.context = discourse, discourse.context
        self.meant: dict[Phrase, list[Person]] = {}
        # Whom the sentence describes if it is a header field.
        self.field_of: Person | None = None

    def tell(self, people: list[Person], tag: str, value: str, certainty: int, words: Span) -> None:
        """Notes that these words give a value of each of the people."""
        for person in () if self.denies(*words) else people:
            person.add(tag, value, certainty, self.quote(*words))

    def denies(self, start: int, end: int) -> bool:
        """Only at the end of a clause: "not lived in Hull long" tells of Hull."""
        return self[start - 1].key in NEGATIONS and self[end].key in _AFTER_A_CLAUSE

    def described_in_field(self, meaning: str) -> list[Person]:
        """Whom the sentence describes, if it is a header field with that meaning."""
        is_meant = meanings("fields").get(self.label) == meaning
        return [self.field_of] if self.field_of and is_meant else []

    def people_at(self, index: int) -> list[Person]:
        phrase = self.at(index)
        return self.meant.get(phrase, []) if phrase else []

    def people_before(self, index: int, reach: int) -> list[Person]:
        """The nearest mention within so many words."""
        found = (self.people_at(at) for at in range(index - 1, index - 1 - reach, -1))
        return next(filter(None, found), [])

    def subjects_of(self, verb: int) -> list[Person]:
        return [person for at in self.dependents(verb, "nsubj") for person in self.people_at(at)]

    def possessors(self, start: int) -> list[Person]:
        """Of "her ..." or "Ana's ...", given where the rest starts."""
        while self[start - 1].pos in {"NUM", "ADJ", "ADV"} and self.is_free(start - 1):
            start -= 1
        if self[start - 1].key in {"'s", "'"}:
            return self.people_at(start - 2)
        if self[start - 1].key == "their":
            return self.people_before(start, start) or self.in_view()
        return self.people_at(start - 1) if self.at(start - 1, "pronoun") else []

    def owners(self, index: int, *, skip: Phrase | None = None) -> list[Person]:
        """Whom a word is said of, by the parse. With no subject, it is said of the topic."""
        if self.label == HASHTAG:
            return [self.discourse.author()]
        for _ in range(_DEEPEST):
            if self.at(index) is not skip and (people := self.people_at(index)):
                return people
            is_skipped = skip is not None and self.at(index) is skip
            found = None if is_skipped else self._owners_among_children(index)
            if found is not None:
                return found
            if self[index].head == index:
                return self.people_before(index, 3) or [self.field_of or self.discourse.topic()]
            index = self[index].head
        return []

    def in_view(self) -> list[Person]:
        """The main person, if there is one yet."""
        person = self.discourse.lead or self.discourse.speaker or self.discourse.record
        return [person] if person else []

    def _owners_among_children(self, index: int) -> list[Person] | None:
        for at, word in enumerate(self.words):
            if word.head != index or at == index:
                continue
            if word.dep == "poss" and (people := self.people_at(at)):
                return people
            if word.dep not in _SUBJECTS:
                continue
            if word.key in {"who", "whom"}:
                return self.people_before(at, 8)
            if word.key == "they":
                return list(self.discourse.in_focus)[-2:]
            subjects = (at, *self.dependents(at, "conj"))
            return [person for subject in subjects for person in self.people_at(subject)]
        return None
