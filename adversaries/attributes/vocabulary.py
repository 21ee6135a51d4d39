"""Sorts free-text values into the classes of `vocabulary.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from adversaries.text import fold

_WORD = re.compile(r"[^\W_]+")


def words_of(value: str) -> list[str]:
    """Folded, with "Bachelor's" and "Ph.D." as one word each."""
    return _WORD.findall(re.sub(r"['’]|\.(?=[^\W\d])", "", fold(value)))


def classes_of(table: str, value: str) -> set[str]:
    """The classes of the terms in a value. A longer term hides those inside it."""
    pattern, classes = _terms(table)
    return {
        name
        for term in pattern.finditer(" ".join(words_of(value)))
        for name in classes[(term.lastindex or 0) - 1]
    }


@cache
def _terms(table: str) -> tuple[re.Pattern[str], list[set[str]]]:
    source = files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
    classes: dict[str, set[str]] = {}
    for name, terms in tomllib.loads(source)[table].items():
        for term in terms.split(","):
            classes.setdefault(" ".join(term.split()), set()).add(name)
    longest_first = sorted(classes, key=len, reverse=True)
    choices = "|".join(f"({term})".replace("*", r"\w*") for term in longest_first)
    return re.compile(rf"\b(?:{choices})s?\b"), [classes[term] for term in longest_first]
