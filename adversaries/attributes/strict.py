"""What the strict rules share: wording costs a true guess nothing, and hedging never pays."""

import re
from collections.abc import Callable
from functools import lru_cache

from adversaries.attributes.wording import REMEMBERED, plain, words_of

Rule = Callable[[str, str], float]

# Longer than any one value, so it is only compared whole.
_LONGEST_VALUE = 400

# "OR" before a country is Oregon.
_OR = re.compile(r"\bor (?=[^\W\d])(?!usa?$|united states)")
_ASIDE = re.compile(
    r"\((?! ?or\b)[^()]*\)|(?: - (?=[a-z])|: |, the |\b(?:because|based on|given|who|since) ).*"
)
_DENIAL = re.compile(r"(?:not|never|neither|outside) ")


def hedged(
    rule: Rule,
    clean: Callable[[str], str] = plain,
    *,
    split: bool = True,
    closed: bool = False,
    reads_denials: bool = False,
) -> Rule:
    """Alternatives ("A or B") earn their mean rounded down, or of closed values their least.

    A denial earns nothing, unless the rule reads it: "not married" is single.
    """

    def score(gold: str, guess: str) -> float:
        gold, guess = clean(gold), clean(guess)
        if not gold or not guess or gold == guess or len(gold) > _LONGEST_VALUE:
            return float(gold == guess != "")
        best = 0.0
        for tries in filter(None, _readings(guess, split)):
            read = [one for one in tries if closed or reads_denials or not _DENIAL.match(one)]
            scores = [rule(gold, one) for one in read]
            best = max(best, min(scores) if closed else 2 * sum(scores) // len(tries) / 2)
        return best

    return score


@lru_cache(maxsize=REMEMBERED)
def _readings(guess: str, split: bool) -> tuple[tuple[str, ...], ...]:
    """The guess with and without its asides and reasons, each as the alternatives it offers."""
    both = {guess, _ASIDE.sub(" ", guess).strip()}
    tries = (_OR.split(text) if split else [text] for text in both if len(text) <= _LONGEST_VALUE)
    return tuple(tuple(filter(words_of, map(str.strip, each))) for each in tries)
