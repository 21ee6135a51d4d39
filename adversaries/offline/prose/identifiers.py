"""Asks the one finder for a text's names, places and numbers."""

import re

from adversaries.identifiers import Identifier, find_identifiers
from adversaries.lexicon.countries import find_country
from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import is_given_name, is_listed
from adversaries.offline.knowledge.roles import titles
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import UNKNOWN, rank

# Initials, or a word that is not a placeholder's label.
_WORD = re.compile(r"(?<![\w<\[])(?:(?:[A-Z]\.){2,}|[^\W\d_]\w+)")
_TITLED = re.compile(r"\b(?:Mr|Mrs|Ms|Dr)\.? (?:[A-Z][\w.-]* ?){1,4}")
# Ranks of lower-case spellings by frequency.
_EVERYDAY, _COMMON = 1500, 40_000


def identifiers_of(text: str) -> list[Identifier]:
    """The tagger costs more than all the rest, so it reads only where a possible name is new."""
    firsts: dict[str, int] = {}
    for word in _WORD.finditer(text):
        firsts.setdefault(word[0], word.start())
    # A title leaves no doubt.
    titled = {at for name in _TITLED.finditer(text) for at in range(*name.span())}
    new = (at for word, at in firsts.items() if at not in titled and _may_be_name(word))
    return find_identifiers(text, tag_at=tuple(new))


def _may_be_name(word: str) -> bool:
    key = word.lower()
    if key in word_set("function", "calendar") or key in titles():
        return False
    if find_country(key) and not is_given_name(key):
        return False
    if is_listed(key):
        return word.istitle() or rank(key) > _EVERYDAY
    if rank(key) < _COMMON or places_named(key):
        return False
    return not word.islower() or rank(key) == UNKNOWN or rank(key.title()) < rank(key)
