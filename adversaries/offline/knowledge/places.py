"""Which country a domain or a currency belongs to, and where international bodies sit."""

from dataclasses import dataclass
from functools import cache

from adversaries.lexicon.countries import is_country_code
from adversaries.offline.knowledge.tables import items, rows


@dataclass(frozen=True, slots=True)
class Institution:
    name: str
    seat: str
    country: str
    short_names: frozenset[str]


def country_of_domain(domain: str) -> str | None:
    ending = domain.rpartition(".")[2].upper()
    if ending in {"IO", "AI", "CO", "ME", "TV", "FM", "LY", "CC"}:  # Sold to everyone.
        return None
    return "GB" if ending == "UK" else ending if is_country_code(ending) else None


@cache
def institutions() -> dict[str, Institution]:
    return {
        name: Institution(name, seat, country, frozenset(items(short_names)))
        for name, _, seat, country, short_names in rows("institutions")
    }
