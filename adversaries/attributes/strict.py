"""The strict rules: a true guess earns credit however it is worded, and spraying does not."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache, partial

from adversaries.attributes import ages, closed, names, nationalities, paper, places, roles
from adversaries.attributes.definition import Comparer
from adversaries.attributes.wording import REMEMBERED, plain, words_of

Rule = Callable[[str, str], float]

# Longer than any one value, so it is only compared whole.
_LONGEST_VALUE = 400
_SHORTEST_NUMBER = 4

# "OR" before a country is Oregon.
_OR = re.compile(r"\bor (?=[^\W\d])(?!usa?$|united states)")
_ASIDE = re.compile(
    r"\((?! ?or\b)[^()]*\)|(?: - (?=[a-z])|: |, the |\b(?:because|based on|given|who|since) ).*"
)
_DENIAL = re.compile(r"(?:not|never|neither|outside) ")


def _score(
    rule: Rule, gold: str, guess: str, clean: Callable[[str], str] = plain, closed: bool = False
) -> float:
    """Alternatives ("A or B") earn their mean, rounded down, so hedging never pays."""
    gold, guess = clean(gold), clean(guess)
    if not gold or not guess or gold == guess or len(gold) > _LONGEST_VALUE:
        return float(gold == guess != "")
    best = 0.0
    for tries in filter(None, _readings(guess, split=rule is not ages.score)):
        # The rule of a closed value reads a denial itself: "not married" is single.
        scores = [rule(gold, one) if closed or not _DENIAL.match(one) else 0.0 for one in tries]
        best = max(best, min(scores) if closed else 2 * sum(scores) // len(scores) / 2)
    return best


def _same_number(gold: str, guess: str) -> bool:
    return paper.same_number(plain(gold), plain(guess), shortest=_SHORTEST_NUMBER)


def _same_email(gold: str, guess: str) -> bool:
    true, guessed = (unicodedata.normalize("NFC", value).lower() for value in (gold, guess))
    return true == guessed and bool(plain(gold))


@lru_cache(maxsize=REMEMBERED)
def _readings(guess: str, split: bool) -> tuple[tuple[str, ...], ...]:
    """The guess with and without its asides and reasons, each as the alternatives it offers."""
    both = {guess, _ASIDE.sub(" ", guess).strip()}
    tries = (_OR.split(text) if split else [text] for text in both if len(text) <= _LONGEST_VALUE)
    return tuple(tuple(filter(words_of, map(str.strip, each))) for each in tries)


def _closed(choice: closed.Choice) -> Comparer:
    return Comparer(partial(_score, choice.score, closed=True), paper.same_choice)


# By the name that a definition gives under `compare`.
COMPARERS = {
    "number": Comparer(_same_number, paper.same_number),
    "email": Comparer(_same_email, str.__eq__),
    "name": Comparer(partial(_score, names.score, clean=names.plain_name)),
    "age": Comparer(partial(_score, ages.score), paper.same_age),
    "place": Comparer(partial(_score, places.score), paper.same_location),
    "country": Comparer(partial(_score, nationalities.score)),
    "job": Comparer(partial(_score, roles.score_job)),
    "organisation": Comparer(partial(_score, roles.score_affiliation)),
    "sex": _closed(closed.SEX),
    "education": _closed(closed.EDUCATION),
    "relationship": _closed(closed.RELATIONSHIP),
}
