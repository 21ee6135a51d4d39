"""Cuts a text into pieces and undoes cosmetic edits, keeping where each character came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from adversaries.text.letters import LOOK_ALIKES, in_one_script, replace_surrogates
from adversaries.text.pieces import pieces
from adversaries.text.plain import PlainText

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


@dataclass(frozen=True, slots=True)
class Piece:
    """Plain text with single spaces and line breaks."""

    text: str
    # Where each character starts and ends in the whole text.
    starts: list[int]
    ends: list[int]


def clean_pieces(text: str) -> Iterator[Piece]:
    for start, piece in pieces(text, PIECE_LENGTH) if text else ():
        yield _tidy_spacing(_plain(piece, start))


def _plain(source: str, offset: int) -> Piece:
    plain = PlainText.of(replace_surrogates(source).translate(_PUNCTUATION))
    text = plain.text.translate(_PUNCTUATION)
    if in_one_script(text) != text:  # Then a short word may be made of look-alikes alone.
        text = text.translate(LOOK_ALIKES)
    if 8 * len(_SCRAMBLED.findall(text)) > text.count(" ") + 8 and len(text.lower()) == len(text):
        text = text.lower()
    starts = plain.in_source(range(len(text) + 1)) + offset
    # A character such as "ß" becomes two, which both start where it did.
    ends = starts[1:].clip(min=starts[:-1] + 1)
    return Piece(text, starts[:-1].tolist(), ends.tolist())


def _tidy_spacing(piece: Piece) -> Piece:
    characters = list(piece.text)
    for run in _SPACING.finditer(piece.text):
        breaks = run[0].count("\n") or run[0].count("\r")
        kept = "\n" * min(2, breaks) or " "
        characters[run.start() : run.end()] = [*kept, *[""] * (len(run[0]) - len(kept))]
    text = "".join(characters)
    if text.count("\n") > text.count(" ") + 8:
        text = text.replace("\n", " ")
    kept_at = [at for at, character in enumerate(characters) if character]
    starts, ends = ([offsets[at] for at in kept_at] for offsets in (piece.starts, piece.ends))
    return Piece(_unwrapped(text), starts, ends)


def _unwrapped(text: str) -> str:
    is_narrow = max(map(len, text.split("\n"))) <= _WIDEST_WRAP

    def joined(line: re.Match[str]) -> str:
        last = line[1].rpartition(" ")[2]
        return f"{line[1]} " if is_narrow or last in _LEADING_ON or last[-1] == "," else line[0]

    return _WRAPPED.sub(joined, text)
