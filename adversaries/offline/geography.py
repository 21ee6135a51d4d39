"""Completes an address from the gazetteer: "Hull" becomes "Hull / England / United Kingdom"."""

from collections.abc import Mapping
from dataclasses import dataclass

from adversaries.lexicon.countries import country_name, find_country
from adversaries.lexicon.places import (
    Place,
    places_named,
    states_abbreviated,
)
from adversaries.offline.knowledge.tables import key_of

LEVELS = " / "
# In a text that is plainly about one country, a small town abroad is a namesake of a local one.
_PLAIN_VOTES = 6
_LARGE_CITY = 100_000


@dataclass(frozen=True, slots=True)
class FullAddress:
    levels: tuple[str, ...]
    # An ISO code, or "".
    country: str

    def __str__(self) -> str:
        country = [country_name(self.country)] if self.country else []
        return LEVELS.join([*self.levels, *country])


def address_in(country: str, town: str) -> str:
    return str(FullAddress((town,) if town else (), country))


def complete(address: str, votes: Mapping[str, float], likely_country: str) -> FullAddress:
    """`votes` for countries settle which Perth or which "WA" is meant."""
    levels = address.split(LEVELS)
    country = _country(levels)
    if country:
        levels.pop()
    for at in reversed(range(len(levels))):
        named = states_abbreviated(levels[at]) or places_named(levels[at])
        candidates = [place for place in named if not country or place.country == country]
        if place := _likeliest(candidates, votes, "" if country else likely_country):
            country = place.country
            if not place.is_town:
                levels[at] = place.region
            elif place.region and key_of(place.region) not in map(key_of, levels):
                levels.append(place.region)
    return FullAddress(tuple(dict.fromkeys(levels)), country or likely_country)


def _country(levels: list[str]) -> str:
    """The country that the last level names. Wales is a region, and so is Atlanta's Georgia."""
    country = find_country(levels[-1]) or ""
    regions = {place.country for place in places_named(levels[-1]) if not place.is_town}
    holding = {place.country for name in levels[:-1] for place in places_named(name)}
    return country if not regions or country in holding - regions else ""


def _likeliest(
    places: list[Place], votes: Mapping[str, float], likely_country: str
) -> Place | None:
    def likelihood(place: Place) -> float:
        return (place.weight + 1) * (1 + 10 * votes.get(place.country, 0) ** 2)

    place = max(places, key=likelihood, default=None)
    if place and place.country != likely_country and place.is_town and place.weight < _LARGE_CITY:
        return None if votes.get(likely_country, 0) >= _PLAIN_VOTES else place
    return place
