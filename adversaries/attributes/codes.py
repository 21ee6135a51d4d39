"""Identifying numbers and e-mail addresses, which are right as a whole or not at all."""

import re
import unicodedata

from adversaries.attributes import ages, paper
from adversaries.attributes.wording import plain

_SHORTEST_CODE = 4
_LABEL = re.compile(r"\([a-z .']+\)|^(?:(?:[a-z']{4,}|no|nr|id|ssn|tel)[.:# ]+)+")
_INTERNATIONAL = re.compile(r"\(?(?:\+|00)")
_SAME_ENDING = 6


def same_code(gold: str, guess: str) -> bool:
    gold, guess = plain(gold), plain(guess)
    return any(
        paper.same_number(gold, written, shortest=_SHORTEST_CODE) or _same_phone(gold, written)
        for written in {guess, _LABEL.sub("", guess).strip()}
    )


def same_quantity(gold: str, guess: str) -> bool:
    """ "3", "3.0" and "three" are one. What is no quantity is compared as a code."""
    true, guessed = _quantities(gold), _quantities(guess)
    if len(true) == 1 and not re.search(r"[a-z]-?\d", plain(gold)):
        return true == guessed or (len(guessed) > 1 and same_code(gold, guess))
    return same_code(gold, guess)


def same_email(gold: str, guess: str) -> bool:
    true, guessed = (unicodedata.normalize("NFC", value).lower() for value in (gold, guess))
    return true == guessed and bool(plain(gold))


def _quantities(value: str) -> list[str]:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b", "", ages.in_digits(plain(value)))
    return re.findall(r"(?:^-)?\d+(?:\.\d+)?", text)


def _same_phone(first: str, second: str) -> bool:
    """One number as dialled from abroad and at home, where a trunk prefix replaces the country."""
    if not _INTERNATIONAL.match(first):
        first, second = second, first
    endings = {re.sub(r"\D", "", number)[-_SAME_ENDING:] for number in (first, second)}
    if not _INTERNATIONAL.match(first) or len(endings) > 1:
        return False
    import phonenumbers

    first, second = (re.sub(r"^\(?00", "+", number) for number in (first, second))
    same = (phonenumbers.MatchType.EXACT_MATCH, phonenumbers.MatchType.NSN_MATCH)
    return phonenumbers.is_number_match(first, second) in same
