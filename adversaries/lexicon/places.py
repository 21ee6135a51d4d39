"""Towns of 15,000 people or more, states and provinces."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from adversaries.lexicon import table
from adversaries.text import fold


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


def place_key(name: str) -> str:
    """The spelling under which places and countries are listed."""
    plain = re.sub(r"[.'’]", "", fold(name)).replace("ı", "i").replace("&", " and ")
    return re.sub(r"^st ", "saint ", " ".join(re.findall(r"\w+", plain)))


@lru_cache(maxsize=20_000)
def places_named(name: str) -> tuple[Place, ...]:
    """Every town or region of that name, in any case and with or without accents, largest first."""
    listed = table("places").get(place_key(name))
    cells = (each.split("|") for each in listed.split("\t")) if listed else ()
    return tuple(Place(code, region, int(size), town == "1") for code, region, size, town in cells)


@cache
def states() -> tuple[State, ...]:
    return tuple(State(name, *rest.split("\t")) for name, rest in table("states").items())


def states_abbreviated(letters: str) -> tuple[Place, ...]:
    """ "WA" is a state of two countries."""
    named = (each for each in states() if letters and each.abbreviation == letters.upper())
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
