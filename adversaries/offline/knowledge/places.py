"""Where an address, a domain or a phone number belongs."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat

from adversaries.lexicon.places import (
    COUNTRIES,
    Place,
    country_name,
    find_country,
    places_named,
    states_abbreviated,
    town_of_phone,
)
from adversaries.offline.knowledge.words import key_of

LEVELS = " / "
# In a text that is plainly about one country, a small town abroad is a namesake of a local one.
_PLAIN_VOTES = 6
_LARGE_CITY = 100_000

# Where a number in an English text is tried if nothing else says which country it is from.
_ENGLISH_SPEAKING = ("US", "GB", "AU", "NZ", "IN", "IE")


class FullAddress(NamedTuple):
    levels: tuple[str, ...]
    # An ISO code, or "".
    country: str

    def __str__(self) -> str:
        country = [country_name(self.country)] if self.country else []
        return LEVELS.join([*self.levels, *country])


def address_in(country: str, town: str) -> str:
    return str(FullAddress((town,) if town else (), country))


def complete(address: str, votes: Mapping[str, float], likely_country: str) -> FullAddress:
    """ "Hull" as "Hull / England / United Kingdom". `votes` settle which Perth is meant."""

    def likelihood(place: Place) -> float:
        return (place.weight + 1) * (1 + 10 * votes.get(place.country, 0) ** 2)

    levels = address.split(LEVELS)
    if country := _country(levels):
        levels.pop()
    for at in reversed(range(len(levels))):
        named = states_abbreviated(levels[at]) or places_named(levels[at])
        if not (candidates := [place for place in named if country in ("", place.country)]):
            continue
        place = max(candidates, key=likelihood)
        is_small = place.is_town and place.weight < _LARGE_CITY
        is_abroad = not country and place.country != likely_country
        if is_small and is_abroad and votes.get(likely_country, 0) >= _PLAIN_VOTES:
            continue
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


def country_of_domain(domain: str) -> str | None:
    ending = domain.rpartition(".")[2].upper()
    if ending in {"IO", "AI", "CO", "ME", "TV", "FM", "LY", "CC"}:  # Sold to everyone.
        return None
    return "GB" if ending == "UK" else ending if ending in COUNTRIES else None


@lru_cache(maxsize=1024)
def place_of_phone(number: str, likely_country: str | None) -> tuple[str, str, int]:
    """Its country code, its town or state, and how certain they are; empty if it is no number."""
    is_international = number.startswith(("+", "00", "(+"))
    number = "+" + number[2:] if number.startswith("00") else number
    for region in filter(None, (likely_country, *_ENGLISH_SPEAKING)):
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(parsed) and (
            is_international or _is_dialled_so(number, parsed, region, region == likely_country)
        ):
            country = phonenumbers.region_code_for_number(parsed) or ""
            town = town_of_phone(phonenumbers.format_number(parsed, PhoneNumberFormat.E164)[1:])
            return country, town, 3 if is_international else 2
        if is_international:
            return phonenumbers.region_code_for_country_code(parsed.country_code or 0), "", 3
    return "", "", 0


def _is_dialled_so(number: str, parsed: PhoneNumber, region: str, is_likely: bool) -> bool:
    """Whether the number is written as that country writes its own, trunk prefix included."""
    prefix = phonenumbers.ndd_prefix_for_region(region, True) or ""
    national = phonenumbers.format_number(parsed, PhoneNumberFormat.NATIONAL)
    if number.lstrip("(").startswith(prefix) or not national.lstrip("(").startswith(prefix):
        return True
    # Some countries may leave it out. Without other signs of one, its grouping must tell.
    formats = phonenumbers.PhoneMetadata.metadata_for_region(region).number_format  # type: ignore[union-attr]
    groups = re.findall(r"\d+", number)
    is_grouped_so = groups == re.findall(r"\d+", national.removeprefix(prefix))
    is_mobile = phonenumbers.number_type(parsed) != phonenumbers.PhoneNumberType.FIXED_LINE
    return any(each.national_prefix_optional_when_formatting for each in formats) and (
        is_likely or is_grouped_so or (is_mobile and len(groups) == 1)
    )


def country_of(address: str) -> str | None:
    return find_country(address.rpartition(LEVELS)[2])
