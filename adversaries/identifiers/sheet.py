"""A text under the scan, in which each character belongs to one identifier at most."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import regex

from adversaries.identifiers.lexicon import Class, class_of, cues, ends_like
from adversaries.text import find_placeholders, fold
from adversaries.text.letters import LOOK_ALIKES, UNSPACED_SCRIPTS

Case = Literal["lower", "title", "upper", "number", "none"]

# Stands for a placeholder, or for an identifier that is already found.
HOLE = "\0"
_PUNCTUATION = str.maketrans("‐‒–—―−\t\r’", "------  '")
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]"
WORD = regex.compile(
    rf"\d+(?:[A-Za-z]{{1,2}}(?![A-Za-z]))?|(?:[OoDd]')?{_LETTER}+(?:(?<=[Nn])'[Tt])?"
    rf"|[{UNSPACED_SCRIPTS}]|\0+",
    regex.V1,
)
_TAKEN = re.compile(b"\1+")
_SENTENCE_END = re.compile(r"[.!?\n:|“•*(\[]|- |\"$")
_CAPITALISED = regex.compile(r"\p{Lu}\p{Ll}")
ORDINARY = (Class.WORD, Class.RARE_WORD)


def compact(written: str) -> str:
    return "".join(filter(str.isalnum, written)).upper()


@dataclass(slots=True)
class Word:
    start: int
    end: int
    text: str
    # What stands between the word before and this one.
    gap: str
    key: str
    kind: Class
    case: Case

    @property
    def capitalised(self) -> bool:
        return self.case in ("title", "upper")

    @property
    def opens_sentence(self) -> bool:
        return bool(_SENTENCE_END.search(self.gap))


# Stands before and after the words, so that a neighbour always exists.
EDGE = Word(0, 0, "", "\n\n", "", Class.WORD, "none")
MARGIN = 8


class Sheet:
    def __init__(self, plain: str, language: str) -> None:
        self.language = language
        self.text = plain.translate(_PUNCTUATION)
        self.taken = bytearray(len(plain))
        self.found: list[tuple[int, int, str]] = []

    @cached_property
    def latin(self) -> str:
        """With look-alikes from other scripts read as Latin letters."""
        return self.text if self.text.isascii() else self.text.translate(LOOK_ALIKES)

    @cached_property
    def is_cased(self) -> bool:
        """Whether a name could be expected to have a capital."""
        return bool(_CAPITALISED.search(self.text))

    def is_free(self, start: int, end: int) -> bool:
        return self.taken.find(1, start, end) < 0

    def claim(self, start: int, end: int, kind: str | None) -> bool:
        """With no kind, the stretch is only kept from later rules."""
        if not self.is_free(start, end):
            return False
        self.taken[start:end] = b"\1" * (end - start)
        if kind:
            self.found.append((start, end, kind))
        return True

    def words(self) -> list[Word]:
        """Those still free, with holes for the rest and MARGIN edges on each side."""
        characters = list(self.text)
        taken = (match.span() for match in _TAKEN.finditer(self.taken))
        for start, end in (*find_placeholders(self.text), *taken):
            characters[start:end] = HOLE * (end - start)
        text = "".join(characters)
        words, position = [EDGE] * MARGIN, 0
        for match in WORD.finditer(text):
            start, end = match.span()
            gap = text[position:start] if position else "\n" + text[:start]
            words.append(Word(start, end, match[0], gap, *_looked_up(match[0])))
            position = end
        return words + [EDGE] * MARGIN


@lru_cache(maxsize=50_000)
def _looked_up(text: str) -> tuple[str, Class, Case]:
    if text[0] == HOLE:
        return HOLE, Class.WORD, "none"
    key = fold(text)
    if text[0].isdigit():
        return key, Class.WORD, "number"
    case: Case = "lower" if text[0].islower() else "title" if text[0].isupper() else "none"
    if key in cues("stop", "month", "title", "foreign") or key.endswith("n't") or len(key) == 1:
        kind = Class.WORD
    else:
        kind = Class.THING if key in cues("thing") else class_of(key.replace("'", ""))
        if kind is Class.UNKNOWN and case != "none" and ends_like(key) is Class.NAME_ENDING:
            kind = Class.LIKELY_NAME
    return key, kind, "upper" if text.isupper() else case
