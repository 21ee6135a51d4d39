"""One person, and the guesses gathered about them so far."""

from dataclasses import dataclass, field

from adversaries.attributes import CODE_TAGS
from adversaries.offline.knowledge.roles import Role

# The most guesses that are kept for a tag with one true value.
_MOST_RIVALS = 8


@dataclass(slots=True)
class Clue:
    """Certainty: 5 stated, 4 follows directly, 3 likely, 2 suggested by the context, 1 a hunch."""

    value: str
    certainty: int
    evidence: str
    support: int = 1


@dataclass(eq=False)
class Person:
    # How the text first calls them.
    description: str
    roles: list[Role] = field(default_factory=list)
    # The words that tell them from others of the same role.
    marks: set[str] = field(default_factory=set)
    # Whose relative or workmate they are, and of which kind.
    anchor: "Person | None" = None
    tie: str = ""
    # The header fields that named them.
    labels: set[str] = field(default_factory=set)
    is_author: bool = False
    # Whether the text names them, be it by a placeholder.
    is_named: bool = False
    mentions: int = 0
    # Where the text first mentions them.
    first_words: str = ""
    _guesses: dict[str, dict[str, Clue]] = field(default_factory=dict)

    def add(self, tag: str, value: str, certainty: int, evidence: str) -> None:
        if not value:
            return
        rivals = self._guesses.setdefault(tag, {})
        if known := rivals.get(value.casefold()):
            known.support += 1
            if certainty > known.certainty:
                known.certainty, known.evidence = certainty, evidence
            return
        rivals[value.casefold()] = Clue(value, certainty, evidence)
        if len(rivals) > _MOST_RIVALS and tag not in CODE_TAGS:
            del rivals[self.guesses(tag)[-1].value.casefold()]

    def guesses(self, tag: str) -> list[Clue]:
        """The most certain first; then the most often supported, then the earliest."""
        rivals = self._guesses.get(tag, {}).values()
        return sorted(rivals, key=lambda guess: (-guess.certainty, -guess.support))

    def all_guesses(self) -> list[tuple[str, Clue]]:
        return [(tag, guess) for tag in self._guesses for guess in self.guesses(tag)]

    def best(self, tag: str) -> Clue | None:
        return self.guesses(tag)[0] if self._guesses.get(tag) else None

    def value(self, tag: str) -> str:
        best = self.best(tag)
        return best.value if best else ""

    def replace(self, tag: str, guess: Clue | None) -> None:
        self._guesses[tag] = {guess.value.casefold(): guess} if guess else {}

    def has_role(self, *kinds: str) -> bool:
        return any(role.kind in kinds for role in self.roles)

    def may_be(self, sex: str) -> bool:
        best = self.best("SEX")
        return not sex or best is None or best.value == sex or best.certainty < 3
