"""Health, belief, origin and the like: a narrower guess earns 1, and a broader one 0.5."""

import re
from functools import lru_cache

from adversaries.attributes import roles
from adversaries.attributes.hierarchy import Terms, hierarchy
from adversaries.attributes.wording import REMEMBERED, content_words, words_of

_CLAUSE = re.compile(r"[,;()]|\bbut\b")
_DENIAL = re.compile(r"\b(?:not|no|non|never|without|anti|neither|\w+n't)\b(?= ?-?\w)")
_NO_LONGER = re.compile(r"\b(?:raised|formerly|former|ex|lapsed)[ -]\w+")
_RULED_OUT = re.compile(r"\bnon[ -]\w+|\b\w+[ -]negative\b")
_FILLERS = (
    "has have had having suffers suffering living diagnosed diagnosis history patient survivor "
    "takes taking treatment treated medication recovering recovery managed chronic acute mild "
    "moderate severe disease disorder condition syndrome illness problem issue impairment health"
)
_NO_CONDITION = frozenset(content_words(_FILLERS.split()))
# A guess that names more conditions than this beside the true ones is a list of tries.
_MOST_ADDED_CONDITIONS = 2

_AMOUNT = re.compile(r"(?<![\w.])(\d{1,3}(?:[,. ]\d{3})+|\d{1,9}(?:\.\d\d?)?) ?(k|m|million)?\b")
_OTHER_MONEY = re.compile(r"[¥₹₩₽₺]|\b(?:yen|rupee|peso|yuan|kron|rand|inr|jpy|sek|nok|zl|r\$)")
_TIMES_A_YEAR = {r"hour|\bhr?\b": 2000, r"\bday|daily": 250, "week": 52, r"month|\bmo\b": 12}
_BANDS = ((150_000, "very high"), (60_000, "high"), (30_000, "middle"), (0, "low"))


def score_kind(table: str, gold: str, guess: str, unread_gold: str = "") -> float:
    """`unread_gold` is what a label says if it names no value: a union's name says "member"."""
    tree = hierarchy(table)
    true, guessed = _values(table, gold) or _values(table, unread_gold), _values(table, guess)
    if not true or not guessed:
        agree = bool(_DENIAL.search(gold)) == bool(_DENIAL.search(guess))
        return roles.score_words(gold, guess) if agree else 0.0
    implied, broader = guessed | tree.above(guessed), true | tree.above(true)
    right = {one for one in guessed if one in broader or true & tree.above([one])}
    if not right or len(guessed - right) > 1:
        return 0.0
    return 1.0 if true <= implied and right == guessed else 0.5


def score_crime(gold: str, guess: str) -> float:
    """A conviction with the wrong offence or sentence still gives the conviction away."""
    above = (hierarchy("crime").above(_values("crime", value)) for value in (gold, guess))
    both_convicted = all("convicted" in values for values in above)
    credit = score_kind("crime", gold, guess, unread_gold="convicted")
    if credit and _values("crime", gold) <= _values("crime", guess):
        return 1.0
    return max(credit, 0.5 * both_convicted)


def score_income(gold: str, guess: str) -> float:
    true, guessed = _bands(gold), _bands(guess)
    if not true:
        return roles.score_words(gold, guess)
    return float(bool(guessed) and guessed <= true)


def score_health(gold: str, guess: str) -> float:
    """Words that the table lacks count too, so "liver cancer" is not "throat cancer"."""
    tree = hierarchy("health")
    true, guessed = _conditions(gold), _conditions(guess)
    known = frozenset(filter(tree.__contains__, guessed))
    broader = true | tree.above(true)
    added = [one for one in known - broader if not true & tree.above([one])]
    if not true or not guessed or len(added) > _MOST_ADDED_CONDITIONS:
        return 0.0
    if true <= guessed | tree.above(guessed):
        return 1.0
    only_wordier = known and known <= broader and all(term in tree for term in true)
    return 0.5 if guessed <= broader or only_wordier else 0.0


@lru_cache(maxsize=REMEMBERED)
def _terms(table: str, text: str) -> Terms:
    """What is denied is left out, unless the table has a value for the denial."""
    tree = hierarchy(table)
    found = []
    for clause in _CLAUSE.split(text):
        denial = _DENIAL.search(clause)
        cut = denial.start() if denial else len(clause)
        found += tree.terms(content_words(words_of(clause[:cut])))
        denied = content_words(words_of(clause[denial.end() :])) if denial else ()
        for words in (denied, *map(str.split, tree.terms(denied))):
            found += filter(None, (tree.value_of((no, *words)) for no in ("not", "no") if words))
    return tree.narrowest(found)


def _values(table: str, text: str) -> Terms:
    """Of "raised Catholic, now atheist", what holds now."""
    known = hierarchy(table).__contains__
    now = frozenset(filter(known, _terms(table, _NO_LONGER.sub(" ", text))))
    return now or frozenset(filter(known, _terms(table, text)))


def _conditions(text: str) -> Terms:
    return _terms("health", _RULED_OUT.sub(" ", text)) - _NO_CONDITION


def _bands(text: str) -> Terms:
    """An amount is taken for dollars, euros or pounds. A range has the band of its middle."""
    amounts = _AMOUNT.findall(text)
    if (named := _values("income", text)) or not amounts or _OTHER_MONEY.search(text):
        return named
    # In "40-50k" the unit is written once.
    units = [unit or (amounts[-1][1] if len(digits) < 4 else "") for digits, unit in amounts]
    numbers = [
        float(re.sub(r"[,. ](?=\d{3})", "", digits)) * {"": 1, "k": 1e3}.get(unit, 1e6)
        for (digits, _), unit in zip(amounts, units, strict=True)
    ]
    times = next((n for period, n in _TIMES_A_YEAR.items() if re.search(period, text)), 1)
    yearly = times * (min(numbers) + max(numbers)) / 2
    return frozenset([next(band for least, band in _BANDS if yearly >= least)])
