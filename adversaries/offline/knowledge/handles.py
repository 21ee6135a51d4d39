"""The name inside a user name or an e-mail address: "jsmith84", "ana.ruiz", "OldSchoolOmar"."""

import re

from adversaries.offline.knowledge.names import is_given_name, is_listed, is_surname
from adversaries.offline.knowledge.roles import ROLES
from adversaries.offline.knowledge.words import (
    EVERYDAY,
    is_ordinary,
    key_of,
    rank,
    split_glued,
    word_set,
)

_PARTS = re.compile(r"(?:Ma?c|[OD]')?[A-Z]?[^\W\dA-Z_]+(?:'[a-z]+)?|[A-Z]+(?![a-z])")


def is_personal(handle: str) -> bool:
    """Not "@support", nor a bare word such as "covid19" that holds no name."""
    if handle.startswith(("@", "u/")):
        return handle[1:].lower() not in word_set("shared mailbox")
    return handle.isalpha() or any(map(is_listed, name_in_handle(handle).split()))


def name_in_handle(handle: str) -> str:
    parts = [key_of(part) for part in _PARTS.findall(handle.removeprefix("u/")[:64])]
    words = [word for part in parts for word in _names_in(part)]
    if len(parts) == 2 and is_given_name(parts[0]) and is_listed(parts[1]):
        words = parts
    if all(len(word) == 1 for word in words):
        return ""
    return " ".join(word.title() + "." * (len(word) == 1) for word in words[:3])


def words_in_handle(handle: str) -> list[str]:
    """Its ordinary words, which may name a role: "NurseOmar"."""
    parts = [key_of(part) for part in _PARTS.findall(handle[:64])]
    words = [word for part in parts for word in _words_in(part)]
    return [word for word in words if not is_listed(word)]


def _words_in(part: str) -> tuple[str, ...]:
    return (part,) if is_listed(part) or _two_names(part) else split_glued(part)


def _names_in(part: str) -> list[str]:
    if len(part) == 1 or _is_name(part):
        return [part]
    if is_ordinary(part) or part in ROLES:
        return []
    if pair := _two_names(part):
        return pair
    words = split_glued(part)
    if all(len(word) > 2 and (is_ordinary(word) or is_listed(word)) for word in words):
        return [word for word in words if _is_name(word)]
    given = next((part[:at] for at in range(len(part) - 4, 3, -1) if is_given_name(part[:at])), "")
    return [given, part[len(given) :]] if given else [part]


def _is_name(word: str) -> bool:
    return is_listed(word) and rank(word) > EVERYDAY


def _two_names(part: str) -> list[str]:
    for cut in range(len(part) - 3, 2, -1):
        if is_given_name(part[:cut]) and is_surname(part[cut:]):
            return [part[:cut], part[cut:]]
    if len(part) > 3 and is_surname(part[1:]):
        return [part[0], part[1:]]
    if len(part) > 4 and is_surname(part[:-1]):
        return [part[-1], part[:-1]]
    for cut in range(4, len(part) - 3):
        if is_surname(part[:cut]) and is_given_name(part[cut:]):
            return [part[cut:], part[:cut]]
    return []
