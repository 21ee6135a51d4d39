"""The people of one text, the guesses about them, and how a later mention finds them again."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from adversaries.attributes import CODE_TAGS
from adversaries.offline.knowledge.roles import Role
from adversaries.offline.knowledge.tables import key_of

# The most guesses that are kept for a tag with one true value.
_MOST_RIVALS = 8

# A mention is compared with only so many earlier people, which keeps long texts linear.
_REMEMBERED = 12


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


def _recent() -> deque[Person]:
    return deque(maxlen=_REMEMBERED)


def name_words(name: str) -> list[str]:
    return key_of(name).replace(".", " ").split()


class Discourse:
    def __init__(self) -> None:
        self.people: list[Person] = []
        # The applicant or patient whom a record is about.
        self.lead: Person | None = None
        # Who "I" and "you" are at this point, and whom header fields describe.
        self.speaker: Person | None = None
        self.next_speaker: Person | None = None
        self.addressee: Person | None = None
        self.record: Person | None = None
        # Whether the last line was one such as "Kind regards", and whether a signature followed.
        self.signing = False
        self.signed = False
        # Whether the last sentence left a quotation open.
        self.in_quotation = False
        # Whether anyone has said "I" yet, and how many sentences have been read.
        self.has_spoken = False
        self.sentences = 0
        # Whom "he" or "she" may mean, the likeliest last.
        self.in_focus = _recent()
        self._by_name: defaultdict[str, deque[Person]] = defaultdict(_recent)
        self._by_role: defaultdict[str, deque[Person]] = defaultdict(_recent)
        # By a handle, an address, a code or a numbered placeholder.
        self.by_token: dict[str, Person] = {}

    def new(self, description: str) -> Person:
        self.people.append(Person(description))
        return self.people[-1]

    def author(self) -> Person:
        """The current speaker. One is created if there is none yet."""
        person = self.speaker or self.next_speaker or self.new("the author")
        self.let_speak(person)
        return person

    def let_speak(self, person: Person) -> None:
        if person is not self.speaker:
            self.addressee = self.speaker or self.addressee
            self.speaker = person
        person.is_author = True

    def presumed_author(self) -> Person | None:
        """The speaker, if they never said "I" and so may really be whom the text describes."""
        person = None if self.has_spoken else self.speaker
        return person if person and (not person.is_named or "name" in person.labels) else None

    def topic(self) -> Person:
        """Whom a remark with no subject is about."""
        return self.record or self.lead or self.speaker or self.named_in_focus() or self.author()

    def named_in_focus(self) -> Person | None:
        return next((person for person in reversed(self.in_focus) if person.is_named), None)

    def focus_on(self, person: Person) -> None:
        if person in self.in_focus:
            self.in_focus.remove(person)
        self.in_focus.append(person)

    def by_name(self, name: str, sex: str) -> Person | None:
        words = name_words(name)
        for word in (words[-1], words[0]) if words else ():
            for person in self._by_name.get(word, ()):
                if person.may_be(sex) and _same_name(words, name_words(person.value("NAME"))):
                    return person
        return None

    def file_name(self, name: str, person: Person) -> None:
        for word in name_words(name):
            if person not in self._by_name[word]:
                self._by_name[word].append(person)

    def with_role(self, role: Role) -> list[Person]:
        """In the order in which they came up."""
        return list(self._by_role.get(_role_key(role), ()))

    def file_role(self, role: Role, person: Person) -> None:
        if role not in person.roles:
            person.roles.append(role)
        if person not in self._by_role[_role_key(role)]:
            self._by_role[_role_key(role)].append(person)
        if role.kind == "lead" and self.lead is None:
            self.lead = person


def _role_key(role: Role) -> str:
    """One key for "wife" and "spouse", for "mum" and "mother", and for "counsel" and "lawyer"."""
    if role.kind in {"spouse", "partner"}:
        return "spouse"
    if role.kind in {"parent", "child", "ex", "lead"}:
        return role.kind
    return role.occupation.lower() if role.kind == "job" and role.occupation else role.noun


def _same_name(one: list[str], other: list[str]) -> bool:
    """Whether the shorter is the longer with words left out or cut to initials."""
    shorter, longer = sorted((one, other), key=len)
    if all(len(word) == 1 for word in shorter):
        return shorter == longer
    forms = {*longer, *(word[0] for word in longer)}
    return all(word in forms or word[0] in longer for word in shorter)
