"""Given names and surnames of 25 countries that write in Latin letters."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from adversaries.lexicon import table
from adversaries.text.letters import fold


class NameUse(NamedTuple):
    """On how many countries' lists a name stands in each use. An English list counts twice."""

    male: int = 0
    female: int = 0
    surname: int = 0
    # ISO 3166 alpha-2. Empty for a word that is on no list.
    countries: frozenset[str] = frozenset()


@lru_cache(maxsize=50_000)
def name_use(word: str) -> NameUse:
    """Case and accents are ignored. Many names are also words, such as "will" and "can"."""
    listed = table("names").get(fold(word).replace("’", "'"))
    if listed is None:
        return NameUse()
    male, female, surname, countries = listed.split("\t")
    return NameUse(int(male), int(female), int(surname), frozenset(countries.split()))


def names_of(country: str) -> Iterator[str]:
    """In lower case, without accents."""
    return (name for name, cells in table("names").items() if country in cells)
