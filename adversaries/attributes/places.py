"""Locations, whose levels match by name and not by position; and nationalities, by country."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from adversaries.attributes.wording import REMEMBERED, phrases, words_of
from adversaries.lexicon.places import COUNTRIES, STATES, Place, find_country, places_named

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

# A guess that adds more places than this to the gold's is a list of tries, not an address.
_MOST_ADDED_PLACES = 3
_LONGEST_NAME = 8
# These name a country, and not the person's own.
_REGION = r"\b(?:(?:south|north|latin|central) american?|new (?:england|mexico|jersey|south \w+))\b"
_ELSEWHERE = re.compile(
    rf"{_REGION}|\b\w+ (?:origin|descent|heritage|ancestry|born|speaking)\b"
    r"|\b(?:born|living|lives|resident|residing|based) in(?: the)? \w+(?: \w+)?$|\bno[nt] \w+"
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
    if len(levels) > 1 and last.upper() in COUNTRIES:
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
    for name, country, abbreviation in STATES:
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


def score(gold: str, guess: str) -> float:
    true, guessed = _read_together(gold, guess)
    if guessed.several_countries:
        return 0.0
    true, guessed = _placed(true, guessed), _placed(guessed, true)
    if true.country and guessed.country and true.country != guessed.country:
        return 0.0
    guessed = guessed._replace(levels=tuple(_as_in(true, level) for level in guessed.levels))
    missing = _lacking(true.levels, guessed.levels)
    added = _lacking(guessed.levels, true.levels)
    if sum(_is_town(guessed, index) for index in added) > _MOST_ADDED_PLACES:
        return 0.0
    same_country = true.country is not None and true.country == guessed.country
    if not same_country and len(missing) == len(true.levels):
        return 0.0
    if true.country == "GB" and not guessed.region and 0 not in missing:
        # "England" adds nothing to a town in the United Kingdom.
        missing = [index for index in missing if true.levels[index] != true.region]
    if not missing and (same_country or true.country is None):
        return 1.0
    false = [index for index in added if _is_false(true, guessed, index, missing, added)]
    return 0.5 if false in ([], [0]) else 0.0


def _read_together(gold: str, guess: str) -> tuple[Address, Address]:
    """Reads each in the light of the other, where a name could be a town, a state or a country."""
    true, written = read_address(gold), levels_of(guess)
    if len(levels_of(gold)) > 1 and len(written) > 1 and written[0] == levels_of(gold)[0]:
        true = read_address(gold, read_address(guess).country)
    if len(written) == 1 and written[0] in true.levels and written[0] != true.region:
        guessed = read_address(guess)
        if guessed.country != true.country:
            return true, guessed._replace(levels=written, country=None)
    alone = len(written) == 1 and true.region is None
    return true, read_address(guess, None if alone else true.country)


def _placed(address: Address, wider: Address) -> Address:
    """A town with the state or country that the other value names, if it lies there."""
    if not wider.country or wider.levels not in ((), (wider.region,)):
        return address
    already_placed = address.region if wider.region else address.country
    if not address.levels or already_placed or address.country not in (None, wider.country):
        return address
    town = address.levels[-1]
    named = towns_named(town, address.country) or towns_named(whole_of(town), address.country)
    if any(each.country == wider.country and wider.region in (None, each.region) for each in named):
        return Address((*address.levels, *wider.levels), wider.country, wider.region)
    return address


def _as_in(true: Address, level: str) -> str:
    whole = whole_of(level)
    return whole if level not in true.levels and whole in true.levels else level


def _lacking(levels: tuple[str, ...], others: tuple[str, ...]) -> list[int]:
    """Which of the levels the others lack. One "New York" does not match both city and state."""
    unused = [other.replace(" ", "") for other in others]
    lacking = []
    for index in reversed(range(len(levels))):
        if (name := levels[index].replace(" ", "")) in unused:
            unused.remove(name)
        else:
            lacking.append(index)
    return lacking[::-1]


def _is_town(address: Address, index: int) -> bool:
    level = address.levels[index]
    return level != address.region and not any(map(str.isdigit, level))


def _is_false(
    true: Address, guessed: Address, index: int, missing: list[int], added: list[int]
) -> bool:
    """Whether the gold has something else at this level. Where it is silent, nothing is false."""
    if guessed.levels[index] == guessed.region:
        return true.region is not None
    found = [level for level in range(len(true.levels)) if level not in missing]
    if not found:
        return True
    if any(finer not in added for finer in range(index)):
        return any(level > found[0] and true.levels[level] != true.region for level in missing)
    return found[0] > 0


def score_country(gold: str, guess: str) -> float:
    true, guessed = _countries(gold), _countries(guess)
    if not true & guessed:
        return 0.0
    if true == guessed:
        return 1.0
    # One of two nationalities, or the true one with a second beside it.
    return 0.5 if guessed < true or (true < guessed and len(guessed) == 2) else 0.0


@lru_cache(maxsize=REMEMBERED)
def _countries(text: str) -> frozenset[str]:
    if text.upper() in COUNTRIES:
        return frozenset([text.upper()])
    joined = " ".join(words_of(text.replace("&", " and ")))
    own = _named(_ELSEWHERE.sub(" ", joined))
    # Where a birthplace or an origin is all that is said, it is the guess.
    return own or (_named(joined) if re.search(r"born|origin|descent", joined) else own)


def countries_in(text: str) -> frozenset[str]:
    """Every country in plain text, so that "Irish heritage" meets Ireland."""
    return _named(re.sub(_REGION, " ", " ".join(words_of(text))))


def _named(text: str) -> frozenset[str]:
    return frozenset(COUNTRIES.keys() & phrases(text.split(), find_country, _LONGEST_NAME))
