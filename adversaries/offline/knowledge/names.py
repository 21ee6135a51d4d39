"""Given names and surnames, from Faker's lists (MIT) and the word vectors."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from adversaries.offline.knowledge.tables import key_of, rows
from adversaries.offline.knowledge.vocabulary import direction, is_ordinary, likeness

if TYPE_CHECKING:
    from adversaries.offline.knowledge.vocabulary import Vector

# Faker's locales that write names in Latin letters.
_LOCALES = (
    *("en_US", "en_GB", "en_IE", "en_IN", "en_NZ", "en_KE", "en_NG", "cs_CZ", "da_DK", "de_AT"),
    *("de_DE", "es_ES", "es_MX", "fi_FI", "fr_FR", "hr_HR", "hu_HU", "id_ID", "it_IT", "nl_NL"),
    *("no_NO", "pl_PL", "pt_BR", "ro_RO", "sv_SE", "tr_TR", "yo_NG", "zu_ZA"),
)
# In a text in English, a name from these lists says little about where its bearer is from.
_WIDESPREAD = frozenset({"US", "GB", "NZ", "KE", "ES", "MX"})
_NAME_LIKENESS = 0.42
_SEX_MARGIN = 0.05


@dataclass(frozen=True)
class _Lists:
    male: Counter[str]
    female: Counter[str]
    surnames: frozenset[str]
    countries: dict[str, set[str]]


@cache
def _lists() -> _Lists:
    male: Counter[str] = Counter()
    female: Counter[str] = Counter()
    surnames: Counter[str] = Counter()
    countries = defaultdict(set)
    for locale in _LOCALES:
        provider = import_module(f"faker.providers.person.{locale}").Provider
        lists = {"first_names_male": male, "first_names_female": female, "last_names": surnames}
        for attribute, counts in lists.items():
            for name in set(map(key_of, getattr(provider, attribute, ()))):
                counts[name] += 2 if locale.startswith("en") else 1
                countries[name].add(locale[-2:])
    return _Lists(male, female, frozenset(surnames), dict(countries))


@cache
def _kinds() -> dict[str, Vector | None]:
    provider = import_module("faker.providers.person.en_US").Provider
    cities = "Leeds Lyon Osaka Nairobi Denver Perth Pune Gdansk Bergen Cork Cebu Lancashire Ontario"
    return {
        "Male": direction(provider.first_names_male),
        "Female": direction(provider.first_names_female),
        "surname": direction(provider.last_names),
        "place": direction(cities.split()),
    }


def is_given_name(key: str) -> bool:
    return (key in _lists().male or key in _lists().female) and is_listed(key)


def is_surname(key: str) -> bool:
    return key in _lists().surnames and is_listed(key)


def is_listed(key: str) -> bool:
    """An English word, such as "hi" or "can", counts only if English speakers bear it too."""
    countries = _lists().countries.get(key)
    return bool(countries and (countries & {"US", "GB", "NZ"} or not is_ordinary(key)))


@lru_cache(maxsize=20_000)
def sounds_like_name(key: str) -> bool:
    """Whether the word is used as people's names are, listed or not."""
    scores = {kind: likeness(key.capitalize(), vector) for kind, vector in _kinds().items()}
    return max(scores.values()) >= _NAME_LIKENESS and max(scores.values()) > scores["place"]


@lru_cache(maxsize=20_000)
def sex_of(key: str) -> tuple[str, int] | None:
    """The sex that a given name suggests, and how certainly."""
    male, female = _lists().male[key], _lists().female[key]
    if male != female:
        clear = min(male, female) * 4 <= max(male, female)
        return ("Male" if male > female else "Female", 3 if clear else 2)
    if "-" in key:
        return sex_of(key.partition("-")[0])
    if is_surname(key) and not male:
        return None
    name = key.capitalize()
    lean = likeness(name, _kinds()["Male"]) - likeness(name, _kinds()["Female"])
    if abs(lean) >= _SEX_MARGIN and sounds_like_name(key):
        return ("Male" if lean > 0 else "Female", 2)
    return ("Female", 1) if key.endswith("a") else None


def origin_of(name: str) -> str | None:
    """The one country that a name's letters or words point to, if any."""
    if country := country_by_letters(name):
        return country
    found = [
        countries for key in key_of(name).split() if (countries := _lists().countries.get(key))
    ]
    shared = set.intersection(*found) if found else set()
    return min(shared) if len(shared) == 1 and shared.isdisjoint(_WIDESPREAD) else None


def country_by_letters(text: str) -> str | None:
    """By a letter that only its language has."""
    used = set(text.lower())
    return next((country for country, letters in _telling_letters() if letters & used), None)


@cache
def _telling_letters() -> list[tuple[str, frozenset[str]]]:
    return [(country, frozenset(letters)) for country, _, letters in rows("country_signs")]
