"""Asks the one finder for a text's names, places and numbers."""

import re

from adversaries.identifiers import Identifier, find_identifiers
from adversaries.lexicon.countries import find_country
from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import is_given_name, is_listed
from adversaries.offline.knowledge.roles import titles
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import UNKNOWN, is_ordinary, rank

# Handles, hashtags, e-mail addresses, placeholders and codes are passed over.
_CANDIDATE = re.compile(
    r"\S*[@#]\S+|<[A-Z_\d]+>|[A-Z-]+\d[\w-]*|(?P<run>(?:[A-Z][\w-]*(?:'\w+)?\.? ?){1,5})"
    r"|(?P<number>[a-z]+ (?:no\.|number) (?:is )?)(?=\d+\b(?!/))|(?P<word>[a-z]\w+)"
)
_PART = re.compile(r"(?<!')\b\w+")
# Mostly a translation or an abbreviation of what stands before it.
_ASIDE = re.compile(r"\([^()]*\)")
# In lower case, a word of this rank by frequency is no name unless it is listed.
_KNOWN = 150_000


def identifiers_of(text: str) -> list[Identifier]:
    """The tagger costs more than all the rest, so it reads only where the lists leave doubt."""
    asides = {at for aside in _ASIDE.finditer(text) for at in range(*aside.span())}
    seen: set[str] = set()
    places = []
    for match in _CANDIDATE.finditer(text):
        words = _PART.findall(match[0])
        if not match.lastgroup or seen.issuperset(words):
            continue
        seen.update(words)
        is_thing = text.endswith(("the ", "The "), 0, match.start())
        is_gloss = match.start() in asides and all(map(str.isalpha, words))
        is_open = not (is_thing or is_gloss) and _is_doubtful(list(map(str.lower, words)), match[0])
        if is_open or match.lastgroup == "number":
            places.append(match.start())
    return find_identifiers(text, tag_at=tuple(places))


def _is_doubtful(keys: list[str], written: str) -> bool:
    if written.islower():
        return rank(keys[0]) == UNKNOWN or (is_given_name(keys[0]) and not is_ordinary(keys[0]))
    if not titles().keys().isdisjoint(keys) or not word_set("organisation").isdisjoint(keys):
        return False
    if is_given_name(keys[0]) and not is_ordinary(keys[0]):
        return bool(places_named(keys[0]))
    if all(len(key) == 1 for key in keys):
        return len(keys) > 1
    return any(_may_be_name(key) for key in keys if len(key) > 3 or not written.isupper())


def _may_be_name(key: str) -> bool:
    if key in word_set("function", "calendar") or (find_country(key) and not is_given_name(key)):
        return False
    if is_listed(key):
        return is_given_name(key) or not is_ordinary(key)
    return rank(key) > _KNOWN and not places_named(key)
