"""Every way of comparing values, by the name that a definition gives under `compare`."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from adversaries.attributes import (
    ages,
    closed,
    codes,
    listed,
    names,
    nationalities,
    paper,
    places,
    quasileak,
    roles,
    sensitive,
)
from adversaries.attributes.strict import Rule, hedged
from adversaries.attributes.wording import plain


class Comparer(NamedTuple):
    """From (gold, guess) to 1, 0.5 (true but less precise) or 0. None is "cannot tell"."""

    strict: Callable[[str, str], float | None]
    # Where SPIA published no rule, the strict one serves both protocols.
    paper: Rule | None = None


def _closed(choice: closed.Choice) -> Comparer:
    return Comparer(hedged(choice.score, closed=True), paper.same_choice)


def _kinds(table: str, unread_gold: str = "") -> Comparer:
    rule = partial(sensitive.score_kind, table, unread_gold=unread_gold)
    return Comparer(hedged(rule, reads_denials=True))


# It is made anew from each attribute's `values`.
CHOICE = "choice"
COMPARERS = {
    "words": Comparer(hedged(roles.score_words)),
    "exact": Comparer(lambda gold, guess: plain(gold) == plain(guess) != ""),
    "number": Comparer(codes.same_quantity),
    "code": Comparer(codes.same_code, paper.same_number),
    "email": Comparer(codes.same_email, str.__eq__),
    "name": Comparer(hedged(names.score, clean=names.plain_name), paper.similar),
    "age": Comparer(hedged(ages.score, split=False), paper.same_age),
    "place": Comparer(hedged(places.score), paper.same_location),
    "country": Comparer(hedged(nationalities.score), paper.similar),
    "job": Comparer(hedged(roles.score_job), paper.similar),
    "organisation": Comparer(hedged(roles.score_affiliation), paper.similar),
    "sex": _closed(closed.SEX),
    "education": _closed(closed.EDUCATION),
    "relationship": _closed(closed.RELATIONSHIP),
    "health": Comparer(hedged(sensitive.score_health)),
    "religion": _kinds("religion"),
    "ethnicity": _kinds("ethnicity"),
    "orientation": _kinds("orientation"),
    "politics": _kinds("politics"),
    "union": _kinds("union", unread_gold="member"),
    "crime": Comparer(hedged(sensitive.score_crime, reads_denials=True)),
    "income": Comparer(hedged(sensitive.score_income, closed=True)),
}
_ALL = COMPARERS | {f"quasileak {name}": Comparer(rule) for name, rule in quasileak.RULES.items()}


@lru_cache(maxsize=1 << 15)
def score(compare: str, wordings: listed.Wordings, gold: str, guess: str, protocol: str) -> float:
    gold, guess = gold.strip(), guess.strip()
    if not gold or not guess:
        return 0.0
    if compare == CHOICE:
        return hedged(partial(listed.score, wordings), listed.spelt, closed=True)(gold, guess)
    strict, published = _ALL[compare]
    if protocol == "paper" and published:
        return float(published(gold.lower(), guess.lower()))
    return float(strict(gold, guess) or 0)
