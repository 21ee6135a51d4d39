"""One sentence while it is read: its phrases, whom they mean, and whose each word is."""

from dataclasses import dataclass, field

from adversaries.offline.knowledge.tables import meanings
from adversaries.offline.people.discourse import Discourse
from adversaries.offline.people.person import Person
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import HASHTAG, Sentence

_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "expl"})
_DEEPEST = 12


@dataclass
class LinkedSentence:
    marked: MarkedSentence
    discourse: Discourse
    meant: dict[Phrase, list[Person]] = field(default_factory=dict)
    # Whom the sentence describes if it is a header field.
    field_of: Person | None = None

    @property
    def sentence(self) -> Sentence:
        return self.marked.sentence

    def described_in_field(self, meaning: str) -> Person | None:
        """Whom the sentence describes, if it is a header field with that meaning."""
        return self.field_of if meanings("fields").get(self.sentence.label) == meaning else None

    def people_at(self, index: int) -> list[Person]:
        phrase = self.marked.at(index)
        return self.meant.get(phrase, []) if phrase else []

    def people_before(self, index: int, reach: int) -> list[Person]:
        """The nearest mention within so many words."""
        found = (self.people_at(at) for at in range(index - 1, index - 1 - reach, -1))
        return next(filter(None, found), [])

    def possessors(self, start: int) -> list[Person]:
        """Of "her ..." or "Ana's ...", given where the rest starts."""
        sentence = self.sentence
        while sentence[start - 1].pos in {"NUM", "ADJ", "ADV"} and self.marked.is_free(start - 1):
            start -= 1
        if sentence[start - 1].key in {"'s", "'"}:
            return self.people_at(start - 2)
        if sentence[start - 1].key == "their":
            return self.people_before(start, start) or self.in_view()
        return self.people_at(start - 1) if self.marked.at(start - 1, "pronoun") else []

    def owners(self, index: int, *, skip: Phrase | None = None) -> list[Person]:
        """Whom a word is said of, by the parse. With no subject, it is said of the topic."""
        sentence = self.sentence
        if sentence.label == HASHTAG:
            return [self.discourse.author()]
        for _ in range(_DEEPEST):
            if self.marked.at(index) is not skip and (people := self.people_at(index)):
                return people
            is_skipped = skip is not None and self.marked.at(index) is skip
            found = None if is_skipped else self._owners_among_children(index)
            if found is not None:
                return found
            if sentence[index].head == index:
                return self.people_before(index, 3) or [self.field_of or self.discourse.topic()]
            index = sentence[index].head
        return []

    def in_view(self) -> list[Person]:
        """The main person, if there is one yet."""
        person = self.discourse.lead or self.discourse.speaker or self.discourse.record
        return [person] if person else []

    def _owners_among_children(self, index: int) -> list[Person] | None:
        sentence = self.sentence
        for at, word in enumerate(sentence.words):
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
            return self._coordinated(at)
        return None

    def _coordinated(self, subject: int) -> list[Person]:
        words = enumerate(self.sentence.words)
        others = [at for at, word in words if word.head == subject and word.dep == "conj"]
        return [person for at in (subject, *others) for person in self.people_at(at)]
