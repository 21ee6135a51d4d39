"""Countries by name, alias and demonym."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from adversaries.lexicon import read, table
from adversaries.lexicon.places import place_key

_FORM_OF_STATE = re.compile(
    r"(?:(?:federal|federative|federated|democratic|islamic|socialist|peoples|arab|united|grand"
    r"|bolivarian|plurinational|hashemite) )*"
    r"(?:republic|kingdom|commonwealth|principality|duchy|sultanate|states?) of (?:the )?"
)


class Country(NamedTuple):
    name: str
    capital: str
    largest_town: str


@cache
def countries() -> dict[str, Country]:
    """By ISO 3166 alpha-2 code."""
    return {code: Country(*cells.split("\t")) for code, cells in table("countries").items()}


@lru_cache(maxsize=20_000)
def find_country(name_alias_or_demonym: str) -> str | None:
    """The code for "Türkiye", "Kingdom of Sweden", "U.K.", "Scottish" or "Danes".

    Case is ignored, so in running text the caller must tell "US" from "us" and "Chad" from Chad.
    """
    key = _key(name_alias_or_demonym)
    form = _FORM_OF_STATE.match(key)
    return _codes().get(key) or (_codes().get(key[form.end() :]) if form else None)


def country_name(code: str) -> str:
    return countries()[code].name


def is_country_code(code: str) -> bool:
    return code in countries()


def _key(name: str) -> str:
    return place_key(name).removeprefix("the ")


@cache
def _codes() -> dict[str, str]:
    codes: dict[str, str] = {}
    for line in read("demonyms.txt").decode().splitlines():
        if not line.startswith("#"):
            code, aliases, demonyms = (cell.strip() for cell in line.split("|"))
            people = [each for each in demonyms.split(", ") if each]
            names = (*aliases.split(", "), *people, *(f"{each}s" for each in people))
            codes |= {_key(name): code for name in names if name}
    return codes | {_key(country.name): code for code, country in countries().items()}
