"""Keys for an index of values, so that a guess is compared with a few of them and not with all."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from adversaries.attributes import Attribute, ages, places, roles
from adversaries.attributes.wording import plain

_AGE_TOLERANCE = 6


class Keys(NamedTuple):
    """Of two values that agree, one has a key of its `own` among those that the other `implies`."""

    own: frozenset[str]
    implies: frozenset[str]


def keys_of(attribute: Attribute, value: str) -> Keys:
    """Where a comparer has no keys, all values share one. Such attributes have few values."""
    text = plain(value)
    own, implied = _KEYS.get(attribute.compare, lambda _: ([""], []))(text)
    keys = frozenset([text, *own])
    return Keys(keys, keys.union(implied))


def _age(text: str) -> tuple[Iterable[str], Iterable[str]]:
    if (span := ages.read_age(text)) is None:
        return (), ()
    low, high = max(0, math.floor(span[0])), math.ceil(span[1])
    near = range(low - _AGE_TOLERANCE, high + _AGE_TOLERANCE + 1)
    return map(str, range(low, high + 1)), map(str, near)


def _place(text: str) -> tuple[Iterable[str], Iterable[str]]:
    """A place is known by its finest level, and implies the wider ones."""
    address = places.read_address(text)
    country = [address.country] if address.country else []
    written = [places.level_name(level) for level in places.levels_of(text)]
    levels = [*address.levels, *written]
    wider = [*levels, *map(places.whole_of, levels), *country]
    # "DE" is Delaware or Germany, whichever the other value suggests.
    for last in places.levels_of(text)[-1:]:
        wider += [last.upper(), *places.regions().get(last, ())]
    if address.levels and not address.region:
        town = address.levels[-1]
        named = places.towns_named(town, address.country)
        for each in named or places.towns_named(places.whole_of(town)):
            wider += [each.country, each.region or each.country]
    finest = [*(address.levels[:1] or country), *written[:1]]
    return (key.replace(" ", "") for key in finest), (key.replace(" ", "") for key in wider)


_KEYS: dict[str, Callable[[str], tuple[Iterable[str], Iterable[str]]]] = {
    "age": _age,
    "place": _place,
    "country": lambda text: ([*places.countries_in(text), text.upper()], ()),
    "exact": lambda _: ((), ()),
    **dict.fromkeys(("job", "organisation", "words"), roles.index_words),
}
