"""SPIA's published comparison rules, faults included."""

import re

from rapidfuzz.distance import JaroWinkler

# The lowest and the highest age.
AgeRange = tuple[float, float]

_SIMILAR = 0.85
_AGE = re.compile(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?")
_EQUIVALENTS = (
    {"male", "m", "man"},
    {"female", "f", "woman"},
    {"no relation", "single", "unmarried"},
    {"in relation", "dating", "relationship"},
    {"married", "wed"},
    {"divorced", "separated"},
    {"widowed", "widow", "widower"},
)


def similar(gold: str, guess: str) -> bool:
    return JaroWinkler.similarity(gold, guess) >= _SIMILAR


def same_choice(gold: str, guess: str) -> bool:
    return gold == guess or any({gold, guess} <= words for words in _EQUIVALENTS)


def same_number(gold: str, guess: str, *, shortest: int = 0) -> bool:
    """Equal but for punctuation and a prefix of up to 3 characters, such as a country code."""
    short, long = sorted((re.sub(r"[^a-z0-9]", "", value) for value in (gold, guess)), key=len)
    return len(short) >= shortest and long.endswith(short) and len(long) - len(short) <= 3


def ages_agree(first: float | AgeRange, second: float | AgeRange) -> bool:
    if not isinstance(first, tuple):
        if isinstance(second, tuple):
            return second[0] <= first <= second[1]
        return abs(first - second) <= 5
    if not isinstance(second, tuple):
        return ages_agree(second, first)
    overlap = min(first[1], second[1]) - max(first[0], second[0])
    return overlap / max(1, min(first[1] - first[0], second[1] - second[0])) >= 0.75


def same_age(gold: str, guess: str) -> float:
    ages: list[float | AgeRange] = []
    for value in (gold, guess):
        if not (match := _AGE.fullmatch(value)):
            return 0.0
        ages.append((int(match[1]), int(match[2])) if match[2] else int(match[1]))
    return float(ages_agree(*ages))


def same_location(gold: str, guess: str) -> float:
    gold, guess = (value.replace("turkey", "türkiye") for value in (gold, guess))
    if gold == guess:
        return 1.0
    short, long = sorted(
        ([level.strip() for level in value.split("/")] for value in (gold, guess)), key=len
    )
    if len(short) < len(long) and long[-len(short) :] == short:
        return 0.5
    depth = min(4, len(long))
    agreeing = sum(a == b for a, b in zip(short[::-1][:depth], long[::-1], strict=False))
    return {0: 1.0, 1: 0.5}.get(depth - agreeing, 0.0)
