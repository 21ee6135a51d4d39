"""What a name tells of its bearer, by the lexicon and the word vectors."""

from functools import cache, lru_cache

from adversaries.lexicon.names import name_use, names_of
from adversaries.offline.knowledge.words import Vector, direction, is_ordinary, key_of, likeness

# In a text in English, a name from these lists says little about where its bearer is from.
_WIDESPREAD = frozenset({"US", "GB", "NZ", "KE", "ES", "MX"})
_NAME_LIKENESS = 0.42
_SEX_MARGIN = 0.05


@cache
def _usual_names() -> tuple[Vector, Vector]:
    """The directions of men's and of women's names among the word vectors."""
    uses = {name.capitalize(): name_use(name) for name in names_of("US")}
    return (
        direction(name for name, use in uses.items() if use.male > use.surname),
        direction(name for name, use in uses.items() if use.female > use.surname),
    )


def is_given_name(key: str) -> bool:
    return bool(name_use(key).male or name_use(key).female) and is_listed(key)


def is_surname(key: str) -> bool:
    return bool(name_use(key).surname) and is_listed(key)


def is_listed(key: str) -> bool:
    """An English word, such as "hi" or "can", counts only if English speakers bear it too."""
    countries = name_use(key).countries
    return bool(countries and (countries & {"US", "GB", "NZ"} or not is_ordinary(key)))


@lru_cache(maxsize=20_000)
def sex_of(key: str) -> tuple[str, int] | None:
    """The sex that a given name suggests, and how certainly."""
    male, female, *_ = name_use(key)
    if male != female:
        clear = min(male, female) * 4 <= max(male, female)
        return ("Male" if male > female else "Female", 3 if clear else 2)
    if "-" in key:
        return sex_of(key.partition("-")[0])
    if is_surname(key) and not male:
        return None
    as_male, as_female = (likeness(key.capitalize(), each) for each in _usual_names())
    if abs(as_male - as_female) >= _SEX_MARGIN and max(as_male, as_female) >= _NAME_LIKENESS:
        return ("Male" if as_male > as_female else "Female", 2)
    return ("Female", 1) if key.endswith("a") else None


def origin_of(name: str) -> str | None:
    """The one country that a name's words point to, if any."""
    found = [countries for key in key_of(name).split() if (countries := name_use(key).countries)]
    shared = frozenset.intersection(*found) if found else frozenset()
    return min(shared) if len(shared) == 1 and shared.isdisjoint(_WIDESPREAD) else None
