"""Words that point to a value on their own: "scalpel", "Oktoberfest", "insulin"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from adversaries.offline.knowledge.tables import key_of

# The value of a term that only looks like a hint: "credit union".
DECOY = "none"
_WORD = re.compile(r"[^\W_]+|[$£€₹¥?]")


def words_of(text: str) -> list[str]:
    """In lower case, without accents or apostrophes, and with no plural "s"."""
    words = _WORD.findall(key_of(text).replace("'", ""))
    return [word[:-1] if len(word) > 4 and word[-1] == "s" != word[-2] else word for word in words]


@dataclass(frozen=True, slots=True)
class Term:
    words: tuple[str, ...]
    tag: str
    value: str
    # From 0 to 1: how seldom it means anything else.
    weight: float


class Terms:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._by_first_word: defaultdict[str, list[Term]] = defaultdict(list)
        for term in sorted(terms, key=lambda term: -len(term.words)):
            self._by_first_word[term.words[0]].append(term)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, Term]]:
        """Each term with its start. Within a tag, "New Mexico" hides "Mexico"."""
        taken: dict[str, tuple[int, int]] = {}
        for start, word in enumerate(words):
            for term in self._by_first_word.get(word, ()):
                span = start, start + len(term.words)
                last = taken.get(term.tag, (0, 0))
                if (start >= last[1] or span == last) and tuple(words[slice(*span)]) == term.words:
                    taken[term.tag] = span
                    yield start, term
