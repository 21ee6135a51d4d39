"""What every strict rule does first: take away what is only cosmetic, a hedge or a blank."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import regex

from adversaries.text.letters import fold
from adversaries.text.placeholders import find_placeholders

# Each rule keeps this many values that it has read, since every gold value meets every guess.
REMEMBERED = 4096

_PUNCTUATION = str.maketrans("‐‑‒–—−’‘`", "------'''")
_HEDGE = re.compile(
    r"\b(?:(?:most |very )?(?:likely|probably)|possibly|presumably|maybe|perhaps|apparently"
    r"|allegedly|alleged|inferred|implied|assumed|estimated|(?:appears|seems) to be"
    r"|or (?:higher|above|equivalent|similar|so))\b"
)
_BLANK = re.compile(
    r"\b(?:unknown|unspecified|undisclosed|undetermined|indeterminate|unidentified|unnamed|unclear"
    r"|unsure|uncertain|redacted|anonymi[sz]ed|withheld|n/a"
    r"|(?:not|cannot be|can't be|could not be) (?:\w+ly )?(?:known|specified|stated|mentioned|given"
    r"|provided|available|applicable|disclosed|determined|determinable|inferable|identified|clear)"
    r"|(?:cannot|can't|unable to) (?:tell|say|determine|infer)|not sure|no guess"
    r"|(?:no|not enough|insufficient) (?:information|info|data|evidence|idea))\b"
    r"(?: (?:in|from) (?:the )?(?:text|document|context))?"
)
_EMPTY = re.compile(r"\W*(?:(?:none|null|tbd|anonymous|masked|removed|hidden|x{3,})\W*)?")
_FUNCTION_WORDS = "a an the of for in at on to and or as by with from is works working employed"
_NO_CONTENT = frozenset(_FUNCTION_WORDS.split())
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")


@lru_cache(maxsize=REMEMBERED)
def plain(value: str) -> str:
    """The value in lower case, without accents, placeholders, hedges or words like "unknown"."""
    text = fold(without_placeholders(value)).translate(_PUNCTUATION).replace("_", " ")
    text = _BLANK.sub(" ", " ".join(text.split()))
    text = " ".join(_HEDGE.sub(" ", text).split())
    return "" if _EMPTY.fullmatch(text) else text


def without_placeholders(value: str) -> str:
    edges = [0, *(edge for span in find_placeholders(value) for edge in span), len(value)]
    return " ".join(value[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def says_nothing(value: str) -> bool:
    """Whether it is empty, a placeholder, or a way of saying "unknown"."""
    return not plain(value)


def words_of(text: str) -> list[str]:
    """The words of plain text. "o'brien" and "u.s." are one word each, and "'s" is dropped."""
    text = re.sub(r"'s\b|'", "", text)
    text = re.sub(r"\b(?:[a-z]\.)+[a-z]\b", lambda letters: letters[0].replace(".", ""), text)
    return _WORD.findall(text)


def content_words(words: Sequence[str]) -> tuple[str, ...]:
    """In the singular, and without words such as "of"."""
    return tuple(singular(word) for word in words if word not in _NO_CONTENT)


def singular(word: str) -> str:
    if len(word) < 4:
        return word
    for plural, singular in (("sses", "ss"), ("ches", "ch"), ("ies", "y"), ("wives", "wife")):
        if word.endswith(plural):
            return word.removesuffix(plural) + singular
    if word.endswith("men"):
        return word[:-2] + "an"
    return word if word.endswith("ss") else word.removesuffix("s")


def phrases(
    words: Sequence[str], look_up: Callable[[str], str | None], longest: int
) -> Iterator[str]:
    """The meaning of each known phrase, longest first, and the other words as they are."""
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + longest), start, -1):
            if (meaning := look_up(" ".join(words[start:end]))) is not None:
                yield meaning
                start = end
                break
        else:
            yield words[start]
            start += 1
