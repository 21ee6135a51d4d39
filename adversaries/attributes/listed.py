"""A user's own list of values, each with any other wordings."""

import re
from functools import lru_cache

from adversaries.attributes import roles
from adversaries.attributes.wording import REMEMBERED, plain

# (wording, the value that it stands for)
Wordings = tuple[tuple[str, str], ...]


def spelt(value: str) -> str:
    """Signs are kept, since they tell "B+" from "B-". A listed value may be "none"."""
    return re.sub(r"(?<=\w)-(?=\w)", " ", plain(value) or value.strip().casefold())


def score(wordings: Wordings, gold: str, guess: str) -> float:
    """A guess that names a false value beside the true one earns nothing."""
    true, guessed = values_named(wordings, gold), values_named(wordings, guess)
    if not true:
        return roles.score_words(gold, guess)
    return 1.0 if guessed == true else 0.5 if guessed and guessed < true else 0.0


@lru_cache(maxsize=REMEMBERED)
def values_named(wordings: Wordings, text: str) -> frozenset[str]:
    values = {spelt(wording): value for wording, value in wordings}
    longest_first = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    pattern = rf"(?<!\w)(?:({longest_first})|(?:not|no|non|never) (?:an? )?(?:{longest_first}))"
    found = re.findall(rf"{pattern}(?:e?s)?(?!\w)", spelt(text))
    return frozenset(values[wording] for wording in found if wording)
