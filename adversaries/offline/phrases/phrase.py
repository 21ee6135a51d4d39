"""A phrase, and a sentence with its phrases marked."""

from dataclasses import dataclass, field
from typing import Literal

from adversaries.offline.knowledge.roles import Role, Title
from adversaries.offline.prose.sentences import Sentence

# "proper" is a name of something, or a placeholder, that only its context can explain.
Kind = Literal["name", "handle", "role", "pronoun", "organisation", "place", "demonym", "proper"]


@dataclass(eq=False, slots=True)
class Phrase:
    kind: Kind
    start: int
    end: int
    # The word by which it hangs in the parse; of a role or an organisation, its noun.
    head: int
    # Empty where a placeholder has taken it.
    text: str
    titles: tuple[Title, ...] = ()
    role: Role | None = None
    plural: bool = False
    # The words of a role that say what kind of work it is: "civil engineer".
    job: str = ""
    # Places, organisations and demonyms within it: "Izmir" in "Izmir Public Prosecutor".
    inner: list["Phrase"] = field(default_factory=list)


class MarkedSentence:
    """A sentence whose phrases do not overlap."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self._at: dict[int, Phrase] = {}

    def add(self, phrase: Phrase) -> None:
        """It takes in the phrases that it covers."""
        span = range(phrase.start, phrase.end)
        phrase.inner += dict.fromkeys(self._at[index] for index in span if index in self._at)
        self._at.update(dict.fromkeys(span, phrase))

    def at(self, index: int, *kinds: Kind) -> Phrase | None:
        phrase = self._at.get(index)
        return phrase if phrase and (not kinds or phrase.kind in kinds) else None

    def is_free(self, index: int) -> bool:
        return 0 <= index < len(self.sentence) and index not in self._at

    def phrases(self, *kinds: Kind) -> list[Phrase]:
        found = (phrase for phrase in dict.fromkeys(self._at.values()) if phrase.kind in kinds)
        return sorted(found, key=lambda phrase: phrase.start)

    def root(self, start: int, end: int) -> int:
        """The last word of a stretch whose head lies outside it."""
        words = self.sentence
        outward = (
            index
            for index in reversed(range(start, end))
            if words[index].head == index or not start <= words[index].head < end
        )
        return next(outward, end - 1)

    def is_subject(self, phrase: Phrase) -> bool:
        return self.sentence[self.root(phrase.start, phrase.end)].dep.startswith("nsubj")

    def quote(self, phrase: Phrase) -> str:
        return self.sentence.quote(phrase.start, phrase.end)
