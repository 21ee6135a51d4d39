"""Reads a location as its levels, finest first, and its country."""

import re
from dataclasses import dataclass
from functools import lru_cache

from adversaries.attributes.place_names import (
    CITY_STATES,
    CONTINENTS,
    GEORGIAN_CITIES,
    OTHER_NAMES,
    PART_OF,
    regions,
)
from adversaries.attributes.wording import REMEMBERED, words_of
from adversaries.lexicon.countries import find_country, is_country_code

_SEPARATOR = re.compile(r"[/,;|()>]| - |[ -]in[ -](?!usa?$|united states)(?=[a-z])")
_HOUSE_NUMBER = re.compile(r"^(\d+[a-z]?),")
_LEAD_IN = re.compile(
    r"^(?:(?:born|lives|living|based|resides|somewhere|in|near|around|from|the) )+"
)
_KIND_OF_PLACE = re.compile(
    r"^(?:(?:city|town|village|borough|county|province|state) of|greater|county|co|downtown) "
    r"| (?:city|county|province|district|region|state|(?:metro |metropolitan )?area)$"
    r"|^\d{4,} (?=\D+$)(?!.* (?:street|road|avenue|drive|lane)$)| \d{4,}(?: \d{4})?$"
)
_SHORT_FORMS = {"rd": "road", "ave": "avenue", "dr": "drive", "ln": "lane", "mt": "mount"}
# They end in a country's name, and are not in it.
_NOT_WITHIN = re.compile(
    r"(?:north|south|latin|central) america|new england|port of spain|lake \w+"
    r"|(?:upper|lower) austria"
)
_PART_OF_PLACE = re.compile(
    r"^(?:(?:(?:north|south) ?)?(?:east|west)(?:ern)?|(?:north|south)(?:ern)?|central|\d+[a-z]?) "
    r"|(?: [a-z]{0,2}\d[a-z\d]{0,2})+$"
)


@dataclass(frozen=True, slots=True)
class ParsedLocation:
    # Below the country, finest first.
    levels: tuple[str, ...]
    country: str | None
    # The level that is a known state, province or nation of the United Kingdom.
    region: str | None = None
    # It lists countries, so it is no one place.
    several_countries: bool = False


@lru_cache(maxsize=REMEMBERED)
def read_address(text: str, likely_country: str | None = None) -> ParsedLocation:
    """`likely_country` decides between the readings of "Georgia", "CA" or "Perth, WA"."""
    levels = list(levels_of(text))
    if not levels:
        return ParsedLocation((), None)
    country = _country(levels, likely_country)
    if country and country not in regions().get(levels[-1], {}):
        levels.pop()
    others = find_country(levels[-1]) if country and levels else None
    if others in CITY_STATES and others in (country, likely_country):
        country = others
        levels.pop()
    several = others not in (None, country, *PART_OF.get(country or "", ()))
    region = regions().get(levels[-1], {}).get(country or "") if levels else None
    if region:
        levels[-1] = region
    return ParsedLocation(tuple(map(level_name, levels)), country, region, several)


@lru_cache(maxsize=REMEMBERED)
def levels_of(text: str) -> tuple[str, ...]:
    parts = _SEPARATOR.split(_HOUSE_NUMBER.sub(r"\1", text.replace("&", " and ")))
    levels = [name for part in parts if (name := _LEAD_IN.sub("", " ".join(words_of(part))))]
    if len(levels) > 1 and levels[-1] in CONTINENTS:
        levels.pop()
    if len(levels) > 1 and levels[-1].isdigit():
        levels.insert(0, levels.pop())
    if len(levels) > 1 and find_country(levels[0]) and not _split_off_known(levels[-1])[1]:
        levels.reverse()
    # Twice, for "Boston MA USA".
    for position in (1, 2):
        if len(levels) >= position:
            index = len(levels) - position
            levels[index : index + 1] = filter(None, _split_off_known(levels[index]))
    return tuple(levels)


def whole_of(level: str) -> str:
    """The place that "north london", "dublin 8" or "12 lake road" is a part of."""
    return level if level in regions() else _PART_OF_PLACE.sub("", level)


def _split_off_known(level: str) -> tuple[str, str]:
    """Splits "boston ma 02115" into the town, and the region or country that ends it."""
    words = re.sub(r" \d{4,}(?: \d{4})?$", "", level).split()
    if not _NOT_WITHIN.fullmatch(level):
        for start in range(len(words)):
            ending = " ".join(words[start:])
            if ending in regions() or find_country(ending):
                return " ".join(words[:start]).removesuffix(" and"), ending
    return level, ""


def _country(levels: list[str], likely: str | None) -> str | None:
    last = levels[-1]
    readings = [country] if (country := find_country(last)) else []
    if GEORGIAN_CITIES.isdisjoint(levels):
        readings += regions().get(last, ())
    if len(levels) > 1 and is_country_code(last.upper()):
        readings.append(last.upper())
    return likely if likely in readings else next(iter(readings), None)


def level_name(level: str) -> str:
    level = re.sub(r" st$", " street", re.sub(r"^st ", "saint ", level))
    level = " ".join(_SHORT_FORMS.get(word, word) for word in level.split())
    # Kansas City is not Kansas.
    if not (level.endswith(" city") and level.removesuffix(" city") in regions()):
        level = _KIND_OF_PLACE.sub("", level)
    return OTHER_NAMES.get(level, level)
