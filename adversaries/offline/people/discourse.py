"""The people of one text, and how a later mention finds one of them again."""

from collections import defaultdict, deque

from adversaries.offline.knowledge.roles import Role
from adversaries.offline.knowledge.tables import key_of
from adversaries.offline.people.person import Person

# A mention is compared with only so many earlier people, which keeps long texts linear.
_REMEMBERED = 12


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
    if max(map(len, shorter), default=0) == 1:
        return shorter == longer
    return bool(shorter) and all(
        any(word == full or word == full[0] or word[0] == full for full in longer)
        for word in shorter
    )
