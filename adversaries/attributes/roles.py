"""Occupations, positions and affiliations, by their content words."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from adversaries.attributes.hierarchy import hierarchy
from adversaries.attributes.wording import REMEMBERED, content_words, phrases, singular, words_of
from adversaries.lexicon.places import find_country

_LEGAL_FORMS = "inc incorporated ltd limited llc llp plc gmbh ag ab sa corp corporation co company"
_NO_NAME = frozenset(_LEGAL_FORMS.split())
_ANY_JOB = frozenset({"worker", "industry", "sector", "field", "job", "role", "work", "expert"})
_LIST = re.compile(r"[,;/|&]| and ")
_LONGEST_PHRASE = 5
# A guess that adds more jobs than this to the gold is a list of tries, not a fuller description.
_MOST_ADDED_JOBS = 2
# A title of this many words, found whole among others, was read and not guessed.
_TOO_SPECIFIC_TO_GUESS = 3
# Of a longer guess only the start is read.
_MOST_ADDED_WORDS = 8

Words = frozenset[str]


class _Role(NamedTuple):
    # In order, in the singular.
    words: tuple[str, ...]
    # With synonyms and demonyms brought to one wording.
    meaning: Words
    in_order: tuple[str, ...]


def score_job(gold: str, guess: str) -> float:
    return _score(gold, guess, _compare_jobs)


def score_words(gold: str, guess: str) -> float:
    return _score(gold, guess, _compare)


def score_affiliation(gold: str, guess: str) -> float:
    true, guessed = _read(gold, True), _read(guess, True)
    if any(a.words and a.words == _initials(b) for a, b in ((true, guessed), (guessed, true))):
        return 1.0
    return _score(gold, guess, _compare, organisation=True)


def index_words(text: str) -> tuple[Words, Words]:
    """The words under which a value may meet another, and those that follow from it as a job."""
    role, name = _read(text, False), _read(text, True)
    job, implied = _jobs(role.in_order)
    return job.union(role.words, role.meaning, ["".join(role.words), *_initials(name)]), implied


def _score(
    gold: str, guess: str, compare: Callable[[_Role, _Role], float], *, organisation: bool = False
) -> float:
    true, guessed = _read(gold, organisation), _read(guess, organisation)
    credit = compare(true, guessed)
    if credit and len(guessed.words) > (limit := len(true.words) + _MOST_ADDED_WORDS):
        credit = compare(true, _read(" ".join(guessed.words[:limit]), organisation))
    if not credit:
        return 0.0
    items = [role for item in _LIST.split(guess) if (role := _read(item, organisation)).words]
    spare = [item for item in items if not (_overlap(true, item) or compare(true, item))]
    specific = credit == 1 and len(true.meaning) >= _TOO_SPECIFIC_TO_GUESS
    if (len(spare) < 2 or specific) and not _lists_jobs(true, guessed):
        return credit
    # In a list of tries only the first counts. After an organisation it may be the address.
    if len(items) < 2 or _lists_jobs(true, items[0]):
        return 0.0
    return min(compare(true, items[0]), 1.0 if organisation else 0.5)


def _compare(true: _Role, guessed: _Role) -> float:
    if true.words and "".join(true.words) == "".join(guessed.words):
        return 1.0
    as_written = _by_words(frozenset(true.words), frozenset(guessed.words))
    return max(as_written, _by_words(true.meaning, guessed.meaning))


def _compare_jobs(true: _Role, guessed: _Role) -> float:
    """A narrower job earns 1 ("nurse" for "healthcare worker"), and a broader one 0.5."""
    credit = _compare(true, guessed)
    (job, implied_by_job), (guess, implied_by_guess) = _jobs(true.in_order), _jobs(guessed.in_order)
    if credit == 1 or not job or not guess:
        return credit
    return 1.0 if job <= implied_by_guess else 0.5 if guess <= implied_by_job else credit


@lru_cache(maxsize=REMEMBERED)
def _jobs(meaning: tuple[str, ...]) -> tuple[Words, Words]:
    """What a job's words say, and all that follows from them."""
    jobs = hierarchy("jobs", _meaning)
    terms = frozenset(jobs.terms(meaning)) - _ANY_JOB
    return terms, terms | jobs.above(terms)


def _by_words(true: Words, guessed: Words) -> float:
    if not true or not guessed:
        return 0.0
    if true <= guessed:
        return 1.0
    return 0.5 if guessed < true else 0.0


def _overlap(true: _Role, item: _Role) -> bool:
    return bool(true.meaning & item.meaning or set(true.words) & set(item.words))


def _lists_jobs(true: _Role, guessed: _Role) -> bool:
    return len((guessed.meaning - true.meaning) & _table()[1]) > _MOST_ADDED_JOBS


def _initials(name: _Role) -> tuple[str, ...]:
    """As one word, for a name of several."""
    return (singular("".join(word[0] for word in name.words)),) if len(name.words) > 1 else ()


@lru_cache(maxsize=REMEMBERED)
def _read(text: str, organisation: bool) -> _Role:
    written = words_of(text)
    if organisation:
        written = [word for word in written if word not in _NO_NAME] or written
    meaning = _meaning(written)
    return _Role(content_words(written), frozenset(meaning), tuple(meaning))


def _meaning(written: list[str]) -> list[str]:
    with_countries = content_words(list(phrases(written, find_country, _LONGEST_PHRASE)))
    return " ".join(phrases(with_countries, _table()[0].get, _LONGEST_PHRASE)).split()


@cache
def _table() -> tuple[dict[str, str], Words]:
    """Each synonym with the wording that it reads as, and the words that name a job."""
    text = files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8")
    synonyms: dict[str, str] = {}
    jobs = set()
    section = ""
    for line in text.splitlines():
        if line.startswith("["):
            section = line
        elif line and not line.startswith("#"):
            wordings = [content_words(entry.split()) for entry in line.split(", ")]
            synonyms |= {" ".join(words): " ".join(wordings[0]) for words in wordings}
            if section == "[jobs]":
                jobs.add(wordings[0][-1])
    return synonyms, frozenset(jobs)
