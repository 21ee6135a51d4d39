"""Nationalities: the same country, by name, alias or demonym."""

import re
from functools import lru_cache

from adversaries.attributes.wording import REMEMBERED, phrases, words_of
from adversaries.lexicon.countries import find_country, is_country_code

_LONGEST_NAME = 8
# These name a country, and not the person's own.
_REGION = r"\b(?:(?:south|north|latin|central) american?|new (?:england|mexico|jersey|south \w+))\b"
_ELSEWHERE = re.compile(
    rf"{_REGION}|\b\w+ (?:origin|descent|heritage|ancestry|born|speaking)\b"
    r"|\b(?:born|living|lives|resident|residing|based) in(?: the)? \w+(?: \w+)?$|\bno[nt] \w+"
)


def score(gold: str, guess: str) -> float:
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


def mentioned(text: str) -> frozenset[str]:
    """Every country in plain text, so that "Irish heritage" meets Ireland."""
    return _named(re.sub(_REGION, " ", " ".join(words_of(text))))


def _named(text: str) -> frozenset[str]:
    return frozenset(filter(is_country_code, phrases(text.split(), find_country, _LONGEST_NAME)))
