"""A phrase, and a sentence with its phrases marked."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

from adversaries.offline.knowledge.roles import Role, Title
from adversaries.offline.prose.sentences import Sentence

# "proper" is a name of something, or a placeholder, that only its context can explain.
Kind = Literal["name", "handle", "role", "pronoun", "organisation", "place", "demonym", "proper"]
NO_ROLE = Role("", "")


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
    role: Role = NO_ROLE
    plural: bool = False
    # The words of a role that say what kind of work it is: "civil engineer".
    job: str = ""
    # Places, organisations and demonyms within it: "Izmir" in "Izmir Public Prosecutor".
    inner: list["Phrase"] = field(default_factory=list)


class MarkedSentence(Sentence):
    """A sentence with its phrases, which do not overlap."""

    def __init__(self, parsed: Sentence) -> None:
        words = parsed.words
        super().__init__(words, parsed.source, parsed.label, parsed.label_words, parsed.recased)
        self._at: dict[int, Phrase] = {}
        self._free = set(range(len(words)))
        self._phrases: list[Phrase] = []
        # In lower case, with a space before each word, for regular expressions.
        self.wording = "".join(f" {word.key}" for word in words)
        self._starts = list(accumulate((len(word.key) + 1 for word in words), initial=0))

    def add(self, phrase: Phrase) -> None:
        """It takes in the phrases that it covers."""
        span = range(phrase.start, phrase.end)
        phrase.inner += dict.fromkeys(self._at[index] for index in span if index in self._at)
        self._at.update(dict.fromkeys(span, phrase))
        self._free.difference_update(span)
        self._phrases = sorted(dict.fromkeys(self._at.values()), key=lambda each: each.start)

    def at(self, index: int, *kinds: Kind) -> Phrase | None:
        phrase = self._at.get(index)
        return phrase if phrase and (not kinds or phrase.kind in kinds) else None

    def is_free(self, index: int) -> bool:
        return index in self._free

    def end_of(self, index: int) -> int:
        """Of the phrase that the word is in, or else of the word."""
        return self._at[index].end if index in self._at else index + 1

    def phrases(self, *kinds: Kind) -> list[Phrase]:
        return [phrase for phrase in self._phrases if phrase.kind in kinds]

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], int, int]]:
        """Each match of `whole_words`, with its first word and the word after its last."""
        for match in pattern.finditer(self.wording):
            start = bisect_right(self._starts, match.start()) - 1
            yield match, start, bisect_right(self._starts, match.end() - 1)

    def root(self, start: int, end: int) -> int:
        """The last word of a stretch whose head lies outside it."""
        for index in reversed(range(start, end)):
            if self[index].head == index or not start <= self[index].head < end:
                return index
        return end - 1

    def dependents(self, head: int, dep: str) -> list[int]:
        return [at for at, word in enumerate(self.words) if word.head == head and word.dep == dep]

    def is_subject(self, phrase: Phrase) -> bool:
        return self[self.root(phrase.start, phrase.end)].dep.startswith("nsubj")

    def quote_of(self, phrase: Phrase) -> str:
        return self.quote(phrase.start, phrase.end)


def whole_words(pattern: str) -> re.Pattern[str]:
    """A match takes in the space before it, which is twice as quick as looking behind for one."""
    return re.compile(rf" (?:{pattern.replace('^', '(?<=^ )')})(?!\S)")
