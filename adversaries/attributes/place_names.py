"""What the location rule knows of places: states and provinces, and other names of cities."""

from functools import cache

from adversaries.lexicon.places import Place, places_named, states

_WRITTEN_WITH_A_STATE = frozenset({"US", "GB", "CA", "AU"})
# A name means its largest town, and any that has this share of that one's people.
_RIVAL = 1 / 3
_OTHER_NAMES = (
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
OTHER_NAMES = dict(pair.split("=") for pair in _OTHER_NAMES.split(", "))

# Places with a country code of their own that are also written as a part of another country.
PART_OF = {
    "US": {"GE", "PR", "GU", "VI", "AS", "MP"},
    "GB": {"JE", "GG", "IM", "GI", "BM", "KY", "FK"},
    "CN": {"HK", "MO"},
    "FR": {"RE", "GP", "MQ", "GF", "YT", "NC", "PF"},
    "DK": {"GL", "FO"},
    "NL": {"AW", "CW"},
}
CITY_STATES = frozenset({"SG", "MC", "VA", "HK", "MO", "GI"})
CONTINENTS = frozenset({"europe", "asia", "africa", "oceania", "north america", "south america"})
# They tell the country of Georgia from the state.
GEORGIAN_CITIES = frozenset({"tbilisi", "batumi", "kutaisi", "rustavi"})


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
