"""Countries by name, alias and demonym; states and provinces; towns of 15,000 people or more."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from adversaries.lexicon import read, table
from adversaries.text.letters import fold

_FORM_OF_STATE = re.compile(
    r"(?:(?:federal|federative|federated|democratic|islamic|socialist|peoples|arab|united|grand"
    r"|bolivarian|plurinational|hashemite) )*"
    r"(?:republic|kingdom|commonwealth|principality|duchy|sultanate|states?) of (?:the )?"
)


class Place(NamedTuple):
    # ISO 3166 alpha-2.
    country: str
    # The state that a town lies in, where people name one. For a region, its own name.
    region: str
    # A town's population, halved under a name that is not its usual one.
    weight: int
    is_town: bool


class State(NamedTuple):
    """A region whose towns are known: of the US, the UK, Canada, Australia or India."""

    name: str
    country: str
    abbreviation: str


class Country(NamedTuple):
    name: str
    capital: str
    largest_town: str


STATES = [State(name, *cells.split("\t")) for name, cells in table("states").items()]
# By ISO 3166 alpha-2 code.
COUNTRIES = {code: Country(*cells.split("\t")) for code, cells in table("countries").items()}


def place_key(name: str) -> str:
    """The spelling under which places and countries are listed."""
    plain = re.sub(r"[.'’]", "", fold(name)).replace("&", " and ")
    return re.sub(r"^st ", "saint ", " ".join(re.findall(r"\w+", plain)))


@lru_cache(maxsize=20_000)
def places_named(name: str) -> tuple[Place, ...]:
    """Every town or region of that name, in any case and with or without accents, largest first."""
    listed = table("places").get(place_key(name))
    cells = (each.split("|") for each in listed.split("\t")) if listed else ()
    return tuple(Place(code, region, int(size), town == "1") for code, region, size, town in cells)


def states_abbreviated(letters: str) -> tuple[Place, ...]:
    """ "WA" is a state of two countries."""
    named = (each for each in STATES if letters and each.abbreviation == letters.upper())
    return tuple(Place(each.country, each.name, 0, is_town=False) for each in named)


def town_of_phone(digits: str) -> str:
    """The town or state of a number that starts with its country code, as "Austin / TX"."""
    towns = _dialling_codes(digits[:3])
    prefixes = (digits[:size] for size in range(len(digits), 2, -1))
    return next((towns[prefix] for prefix in prefixes if prefix in towns), "")


@lru_cache(maxsize=100)
def _dialling_codes(start: str) -> dict[str, str]:
    cells = table("dialling_codes").get(start, "").split("\t")
    return dict(zip(cells[::2], cells[1::2], strict=False))


@lru_cache(maxsize=20_000)
def find_country(name_alias_or_demonym: str) -> str | None:
    """The code for "Türkiye", "Kingdom of Sweden", "U.K.", "Scottish" or "Danes".

    Case is ignored, so in running text the caller must tell "US" from "us" and "Chad" from Chad.
    """
    key = _country_key(name_alias_or_demonym)
    form = _FORM_OF_STATE.match(key)
    return _codes().get(key) or (_codes().get(key[form.end() :]) if form else None)


def country_name(code: str) -> str:
    return COUNTRIES[code].name


def _country_key(name: str) -> str:
    return place_key(name).removeprefix("the ")


@cache
def _codes() -> dict[str, str]:
    codes: dict[str, str] = {}
    for line in read("demonyms.txt").decode().splitlines():
        if not line.startswith("#"):
            code, aliases, demonyms = (cell.strip() for cell in line.split("|"))
            people = [each for each in demonyms.split(", ") if each]
            names = (*aliases.split(", "), *people, *(f"{each}s" for each in people))
            codes |= {_country_key(name): code for name in names if name}
    return codes | {_country_key(country.name): code for code, country in COUNTRIES.items()}
