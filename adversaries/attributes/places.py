"""Locations, whose levels match by name and not by position; and nationalities, by country."""

import re
from functools import lru_cache

from adversaries.attributes.addresses import Address, levels_of, read_address, towns_named, whole_of
from adversaries.attributes.wording import REMEMBERED, phrases, words_of
from adversaries.lexicon.countries import find_country, is_country_code

# A guess that adds more places than this to the gold's is a list of tries, not an address.
_MOST_ADDED_PLACES = 3
_LONGEST_NAME = 8
# These name a country, and not the person's own.
_REGION = r"\b(?:(?:south|north|latin|central) american?|new (?:england|mexico|jersey|south \w+))\b"
_ELSEWHERE = re.compile(
    rf"{_REGION}|\b\w+ (?:origin|descent|heritage|ancestry|born|speaking)\b"
    r"|\b(?:born|living|lives|resident|residing|based) in(?: the)? \w+(?: \w+)?$|\bno[nt] \w+"
)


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
    return (
        whole if level not in true.levels and (whole := whole_of(level)) in true.levels else level
    )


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
    if is_country_code(text.upper()):
        return frozenset([text.upper()])
    joined = " ".join(words_of(text.replace("&", " and ")))
    own = _named(_ELSEWHERE.sub(" ", joined))
    # Where a birthplace or an origin is all that is said, it is the guess.
    return own or (_named(joined) if re.search(r"born|origin|descent", joined) else own)


def countries_in(text: str) -> frozenset[str]:
    """Every country in plain text, so that "Irish heritage" meets Ireland."""
    return _named(re.sub(_REGION, " ", " ".join(words_of(text))))


def _named(text: str) -> frozenset[str]:
    return frozenset(filter(is_country_code, phrases(text.split(), find_country, _LONGEST_NAME)))
