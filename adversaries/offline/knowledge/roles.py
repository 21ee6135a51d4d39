"""Nouns and titles for people, and what each tells about its bearer."""

from functools import cache, lru_cache
from typing import NamedTuple

from adversaries.offline.knowledge.names import is_given_name
from adversaries.offline.knowledge.words import Vector, direction, items, key_of, likeness, rows

WORK = frozenset({"job", "office"})
HOUSEHOLD = frozenset({"spouse", "partner", "child"})
FAMILY = HOUSEHOLD | {"ex", "parent", "kin"}
_IRREGULAR_PLURALS = {"children": "child", "wives": "wife", "folks": "parent"}
_JOB_ENDINGS = ("ist", "ian", "er", "or", "ant", "eur", "man", "smith")
_JOB_LIKENESS = 0.4


class Role(NamedTuple):
    """One line of `roles.txt`, which explains the kinds."""

    noun: str
    kind: str
    sex: str = ""
    education: str = ""
    occupation: str = ""


class Title(NamedTuple):
    sex: str
    role: Role | None


def _plural(noun: str) -> str:
    if noun.endswith("man"):
        return noun[:-3] + "men"
    if noun.endswith("y") and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "ch")) else "s")


ROLES = {noun: Role(noun, *facts) for nouns, *facts in rows("roles") for noun in items(nouns)}
# In the singular and in the plural.
ROLE_NOUNS = {_plural(noun): role for noun, role in ROLES.items()}
ROLE_NOUNS |= {many: ROLES[one] for many, one in _IRREGULAR_PLURALS.items()} | ROLES
LAST_WORDS = frozenset(noun.rpartition(" ")[2] for noun in ROLE_NOUNS)
# With and without a full stop.
TITLES = {
    key_of(title) + stop: Title(sex, ROLES.get(role))
    for spellings, sex, role in rows("titles")
    for title in items(spellings)
    for stop in ("", ".")
}


def role_of_label(label: str) -> Role | None:
    """Of a header field such as "Patient", "Patient name" or "Agent note". Dean is a name."""
    noun, _, last = label.rpartition(" ")
    role = ROLES.get(noun if last in {"name", "note", "reply", "comment"} else label)
    return None if role is None or is_given_name(label) else role


@lru_cache(maxsize=10_000)
def unlisted_job(key: str) -> Role | None:
    """A role for a noun such as "upholsterer", which no list has but is used as jobs are."""
    if key.endswith("ologist"):
        return Role(key, "job", education="College Degree")
    if key.endswith(_JOB_ENDINGS) and likeness(key, _jobs()) >= _JOB_LIKENESS:
        return Role(key, "job")
    return None


@cache
def _jobs() -> Vector:
    return direction(noun for noun, role in ROLES.items() if role.kind == "job")
