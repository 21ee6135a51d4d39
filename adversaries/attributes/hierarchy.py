"""Values from broad to narrow, each with its wordings.

A file in `hierarchies/` has one value a line, its wordings parted by commas. A line is a kind of
the less indented line above it. A value that is a kind of two things stands under both.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files

from adversaries.attributes.wording import content_words, phrases

Terms = frozenset[str]
Spell = Callable[[list[str]], Sequence[str]]


class Hierarchy:
    def __init__(self, name: str, spell: Spell = content_words) -> None:
        """`spell` brings the file's wordings to the form in which values will be looked up."""
        self._values: dict[str, str] = {}
        self._parents: dict[str, set[str]] = {}
        path: list[str] = []
        text = files(__package__).joinpath(f"hierarchies/{name}.txt").read_text(encoding="utf-8")
        for line in text.splitlines():
            if line.startswith("#"):
                continue
            wordings = [" ".join(spell(wording.split())) for wording in line.split(",")]
            value = self._values.get(wordings[0], wordings[0])
            self._values |= {new: value for new in wordings if new not in self._values}
            depth = (len(line) - len(line.lstrip())) // 2
            path[depth:] = [value]
            self._parents.setdefault(value, set()).update(path[-2:-1])
        self._longest = max(len(wording.split()) for wording in self._values)

    def __contains__(self, term: str) -> bool:
        return term in self._parents

    def value_of(self, words: Sequence[str]) -> str | None:
        return self._values.get(" ".join(words))

    def terms(self, words: Sequence[str]) -> list[str]:
        """In order: the values that the words name, and the words that name none."""
        return list(phrases(words, self._values.get, self._longest))

    def above(self, terms: Iterable[str]) -> Terms:
        """Every value that one of the terms is a kind of."""
        parents = frozenset(parent for term in terms for parent in self._parents.get(term, ()))
        return parents | self.above(parents) if parents else parents

    def narrowest(self, terms: Iterable[str]) -> Terms:
        """Without those that another implies: "Sunni Muslim" says Sunni."""
        named = frozenset(terms)
        return named - self.above(named)


hierarchy = cache(Hierarchy)
