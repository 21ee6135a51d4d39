"""Cuts a text into pieces and undoes cosmetic edits, keeping where each character came from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from adversaries.text.letters import LOOK_ALIKES, in_one_script, replace_surrogates, translated
from adversaries.text.pieces import pieces
from adversaries.text.plain import Offsets, PlainText

PIECE_LENGTH = 10_000
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’`´", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‐‑‒−", "-")
    | dict.fromkeys("\x0b\x0c\x85\u2028\u2029", "\n")
)
_SCRAMBLED = re.compile(r"\b[a-z]{1,2}[A-Z]")
_SPACING = re.compile(r"\s{2,}|[^\S \n]")
# A line at least this long that stops in mid-sentence was wrapped, not ended.
_WRAPPED = re.compile(r"^([^\n]{50,} (?:[a-z]+,?|\S+(?=\n[a-z])))\n(?=[\w(\"])", re.MULTILINE)
# Nobody wraps lines at a greater width. Such a text is lines with no full stops, as in a chat.
_WIDEST_WRAP = 120
_LEADING_ON = frozenset("a an the my his her our of in at by from and was as".split())  # noqa: SIM905


class Piece(NamedTuple):
    """Plain text with single spaces and line breaks."""

    text: str
    # Where each character starts and ends in the whole text.
    starts: list[int]
    ends: list[int]


def clean_pieces(text: str) -> Iterator[Piece]:
    for start, piece in pieces(text, PIECE_LENGTH) if text else ():
        plain = PlainText.of(translated(replace_surrogates(piece), _PUNCTUATION))
        tidy, kept = _tidy_spacing(_plain_letters(plain.text))
        starts = plain.in_source(kept) + start
        # A character such as "ß" becomes two, which both start where it did.
        ends = np.maximum(plain.in_source(kept + 1) + start, starts + 1)
        yield Piece(_unwrapped(tidy), starts.tolist(), ends.tolist())


def _plain_letters(text: str) -> str:
    text = translated(text, _PUNCTUATION)
    if in_one_script(text) != text:  # Then a short word may be made of look-alikes alone.
        text = text.translate(LOOK_ALIKES)
    if 8 * len(_SCRAMBLED.findall(text)) > text.count(" ") + 8 and len(text.lower()) == len(text):
        text = text.lower()
    return text


def _tidy_spacing(text: str) -> tuple[str, Offsets]:
    """Also which characters are kept."""
    kept = np.ones(len(text), np.bool_)

    def shortened(run: re.Match[str]) -> str:
        space = "\n" * min(2, run[0].count("\n") or run[0].count("\r")) or " "
        kept[run.start() + len(space) : run.end()] = False
        return space

    text = _SPACING.sub(shortened, text)
    has_breaks_for_spaces = text.count("\n") > text.count(" ") + 8
    return text.replace("\n", " ") if has_breaks_for_spaces else text, np.flatnonzero(kept)


def _unwrapped(text: str) -> str:
    is_narrow = max(map(len, text.split("\n"))) <= _WIDEST_WRAP

    def joined(line: re.Match[str]) -> str:
        last = line[1].rpartition(" ")[2]
        return f"{line[1]} " if is_narrow or last in _LEADING_ON or last[-1] == "," else line[0]

    return _WRAPPED.sub(joined, text)
