"""Cuts a text into pieces and undoes cosmetic edits, keeping where each character came from."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from adversaries.text import fold

PIECE_LENGTH = 10_000
_CUTS = ("\n\n", ".\n", ". ", "\n", " ")
_PLAIN = dict(zip("‘’ʼ`´“”„«»‐‑‒−", "'''''\"\"\"\"\"----", strict=True))
_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһӏԛԝкАВЕКМНОРСТУХІЈЅοανικρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧɡ",
    "aeopcyxijsdhlqwkABEKMHOPCTYXIJSoavikpuABEZHIKMNOPTYXg",
)
_LETTERS = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[\u0261\u0370-\u052f]")
_SPACED_OUT = re.compile(r"(?<!\S)\S(?: \S){2,}(?!\S)")
_SPACING = re.compile(r"\s{2,}")
# A line at least this long that stops in mid-sentence was wrapped, not ended.
_WRAPPED = re.compile(r"(?<=[^\n]{55}[\w,])\n(?=[\w(\"])")


@dataclass(frozen=True, slots=True)
class Piece:
    """Plain text with single spaces and line breaks. `origins` are offsets in the whole text."""

    text: str
    origins: list[int]


def clean_pieces(text: str) -> Iterator[Piece]:
    start = 0
    while start < len(text):
        end = _cut(text, start)
        yield _tidy_spacing(_visible(text[start:end], start))
        start = end


def _cut(text: str, start: int) -> int:
    limit = start + PIECE_LENGTH
    if limit >= len(text):
        return len(text)
    for mark in _CUTS:
        if (found := text.rfind(mark, start + PIECE_LENGTH // 2, limit)) >= 0:
            return found + len(mark)
    return limit


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character in "\n\x0b\x0c\x85\u2028\u2029":
        return "\n"
    if character.isspace():
        return " "
    category = unicodedata.category(character)
    if category in {"Cc", "Cs"} or not fold(character):
        return ""
    plain = _PLAIN.get(character) or unicodedata.normalize("NFKC", character)
    return plain if len(plain) <= 3 else " "


def _visible(text: str, offset: int) -> Piece:
    plain = [_plain(character) for character in text]
    origins = [at for at, characters in enumerate(plain, offset) for _ in characters]
    joined = "".join(plain)
    if _OTHER_SCRIPT.search(joined):
        joined = _LETTERS.sub(_in_latin, joined)
    return Piece(joined, origins)


def _in_latin(word: re.Match[str]) -> str:
    """A word that is really Greek or Russian has letters with no Latin double, and is kept."""
    latin = word[0].translate(_LOOK_ALIKES)
    return word[0] if _OTHER_SCRIPT.search(latin) else latin


def _tidy_spacing(piece: Piece) -> Piece:
    characters = list(piece.text)
    spaced_out = [run for run in _SPACED_OUT.finditer(piece.text) if _is_one_word(run[0], piece)]
    for run in spaced_out:
        characters[run.start() + 1 : run.end() : 2] = [""] * (len(run[0]) // 2)
    for run in _SPACING.finditer(piece.text):
        kept = "\n" * min(2, run[0].count("\n")) or " "
        characters[run.start() : run.end()] = [*kept, *[""] * (len(run[0]) - len(kept))]
    text = "".join(characters)
    text = text.replace("\n", " ") if text.count("\n") > text.count(" ") + 8 else text
    origins = [at for at, character in zip(piece.origins, characters, strict=True) if character]
    return Piece(_WRAPPED.sub(" ", text), origins)


def _is_one_word(run: str, piece: Piece) -> bool:
    """ "J o h n" is; "6 § 1" is only where the whole text is spaced out."""
    return run[::2].isalpha() or piece.text.count(" ") * 5 > len(piece.text) * 2
