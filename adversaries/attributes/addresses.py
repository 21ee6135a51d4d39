"""Reads a location as its levels, finest first, and its country."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from adversaries.attributes.wording import REMEMBERED, words_of
from adversaries.lexicon.countries import find_country, is_country_code
from adversaries.lexicon.places import Place, places_named, states

_WRITTEN_WITH_A_STATE = frozenset({"US", "GB", "CA", "AU"})
# A name means its largest town, and any that has this share of that one's people.
_RIVAL = 1 / 3
_RENAMED = (
    "nyc=new york, new york city=new york, la=los angeles, sf=san francisco, "
    "koln=cologne, koeln=cologne, munchen=munich, "
    "muenchen=munich, nurnberg=nuremberg, hannover=hanover, wien=vienna, cracow=krakow, "
    "warszawa=warsaw, danzig=gdansk, praha=prague, roma=rome, milano=milan, napoli=naples, "
    "torino=turin, firenze=florence, venezia=venice, genova=genoa, lisboa=lisbon, "
    "sevilla=seville, lyons=lyon, marseilles=marseille, geneve=geneva, bruxelles=brussels, "
    "antwerpen=antwerp, den haag=hague, goteborg=gothenburg, kobenhavn=copenhagen, "
    "athina=athens, bucuresti=bucharest, beograd=belgrade, moskva=moscow, kiev=kyiv, "
    "odessa=odesa, bombay=mumbai, calcutta=kolkata, madras=chennai, bangalore=bengaluru, "
    "gurgaon=gurugram, new delhi=delhi, peking=beijing, saigon=ho chi minh, rangoon=yangon"
)
_OTHER_NAMES = dict(pair.split("=") for pair in _RENAMED.split(", "))

# Places with a country code of their own that are also written as a part of another country.
_PART_OF = {
    "US": {"GE", "PR", "GU", "VI", "AS", "MP"},
    "GB": {"JE", "GG", "IM", "GI", "BM", "KY", "FK"},
    "CN": {"HK", "MO"},
    "FR": {"RE", "GP", "MQ", "GF", "YT", "NC", "PF"},
    "DK": {"GL", "FO"},
    "NL": {"AW", "CW"},
}
_CITY_STATES = frozenset({"SG", "MC", "VA", "HK", "MO", "GI"})
_CONTINENTS = frozenset({"europe", "asia", "africa", "oceania", "north america", "south america"})
# They tell the country of Georgia from the state.
_GEORGIAN_CITIES = frozenset({"tbilisi", "batumi", "kutaisi", "rustavi"})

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


class Address(NamedTuple):
    # Below the country, finest first.
    levels: tuple[str, ...]
    country: str | None
    # The level that is a known state, province or nation of the United Kingdom.
    region: str | None = None
    # It lists countries, so it is no one place.
    several_countries: bool = False


@lru_cache(maxsize=REMEMBERED)
def read_address(text: str, likely_country: str | None = None) -> Address:
    """`likely_country` decides between the readings of "Georgia", "CA" or "Perth, WA"."""
    levels = list(levels_of(text))
    if not levels:
        return Address((), None)
    country = _country(levels, likely_country)
    if country and country not in regions().get(levels[-1], {}):
        levels.pop()
    others = find_country(levels[-1]) if country and levels else None
    if others in _CITY_STATES and others in (country, likely_country):
        country = others
        levels.pop()
    several = others not in (None, country, *_PART_OF.get(country or "", ()))
    region = regions().get(levels[-1], {}).get(country or "") if levels else None
    if region:
        levels[-1] = region
    return Address(tuple(map(level_name, levels)), country, region, several)


@lru_cache(maxsize=REMEMBERED)
def levels_of(text: str) -> tuple[str, ...]:
    parts = _SEPARATOR.split(_HOUSE_NUMBER.sub(r"\1", text.replace("&", " and ")))
    levels = [name for part in parts if (name := _LEAD_IN.sub("", " ".join(words_of(part))))]
    if len(levels) > 1 and levels[-1] in _CONTINENTS:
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
    if _GEORGIAN_CITIES.isdisjoint(levels):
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
    return _OTHER_NAMES.get(level, level)


@cache
def regions() -> dict[str, dict[str, str]]:
    """Name or abbreviation -> country -> the region's name there. "wa" is in two countries."""
    known: dict[str, dict[str, str]] = {}
    for name, country, abbreviation in states():
        if country in _WRITTEN_WITH_A_STATE:
            for spelling in filter(None, (name, abbreviation)):
                known.setdefault(spelling.lower(), {})[country] = name.lower()
    return known


def towns_named(level: str, country: str | None = None) -> list[Place]:
    """The towns or provinces that a reader would take the name for: Paris is not in Texas."""
    named = places_named(level) or places_named(f"{level} city")
    towns = [
        place._replace(region=regions().get(place.region.lower(), {}).get(place.country, ""))
        for place in named
        if country in (None, place.country) and (place.is_town or level not in regions())
    ]
    return [town for town in towns if town.weight >= towns[0].weight * _RIVAL]
