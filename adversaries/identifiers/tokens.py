"""Cuts a text into the words, pieces and windows that the tagger reads."""

import gzip
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import regex

from adversaries.text.letters import UNSPACED_SCRIPTS
from adversaries.text.placeholders import find_placeholders
from adversaries.text.spans import blanked

VOCABULARY = "vocabulary.tsv.gz"
# The first entries of the vocabulary.
START, END, UNKNOWN, HIDDEN = range(4)
# The mark of a piece that starts a word.
WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"

# Each group is a shape. A link, an e-mail address or a mail header's encoded word is one token.
_TOKEN = regex.compile(
    r"(\0+)|((?:https?://|www\.|=\?(?=[\w-]{3,20}\?))[^\s\"<>\0]++"
    r"|(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++)"
    r"|(\p{Ll}++)|(\p{Lu}\p{Ll}++)|(\p{Lu}++)|(\d{8,}+)|(\d{6,7})|(\d{5})|(\d{4})|(\d{3})|(\d\d?)"
    rf"|([[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]++)|((\S)\14*+)",
    regex.V1,
)
_PLACEHOLDER, _LINK, _LOWER, _TITLE, _UPPER = range(1, 6)
_CASELESS, _PUNCTUATION = 12, 13
# What stands before a piece: nothing, a space, a wide gap, a line break, or more of its word.
_GLUED, _SPACE, _WIDE, _NEW_LINE, _WITHIN = range(5)
_GAPS = 5
SHAPES = (_PUNCTUATION + 1) * _GAPS
_LONGEST_WORD, _LONGEST_PIECE, _MOST_PIECES = 40, 16, 6
# In words. A window ends with the first line or sentence that fills it, so after an edit the
# windows soon fall as they did before, and need not be tagged again.
_FULL, _LONGEST_WINDOW, _CONTEXT = 32, 96, 8


class Token(NamedTuple):
    start: int
    end: int
    word: str
    shape: int

    @property
    def pieces(self) -> tuple[int, ...]:
        return _pieces(self.word, self.shape // _GAPS)

    @property
    def is_hidden(self) -> bool:
        return self.shape // _GAPS in (_PLACEHOLDER, _LINK)

    @property
    def is_word(self) -> bool:
        """Of digits, or of letters that have case. The tagger knows no other script."""
        return _LOWER <= self.shape // _GAPS < _CASELESS

    @property
    def is_glued(self) -> bool:
        return self.shape % _GAPS == _GLUED

    @property
    def opens_line(self) -> bool:
        return self.shape % _GAPS == _NEW_LINE

    @property
    def shapes(self) -> tuple[int, ...]:
        """One for each piece."""
        return self.shape, *[self.shape // _GAPS * _GAPS + _WITHIN] * (len(self.pieces) - 1)


def tokenize(text: str) -> list[Token]:
    tokens, position = [], 0
    for match in _TOKEN.finditer(blanked(text, find_placeholders(text))):
        gap, form = text[position : match.start()], match.lastindex or 0
        before = _NEW_LINE if "\n" in gap or not position else min(len(gap.expandtabs()), _WIDE)
        tokens.append(Token(*match.span(), match[0][:_LONGEST_WORD], form * _GAPS + before))
        position = match.end()
    return tokens


def windows(text: str, tokens: list[Token]) -> Iterator[tuple[int, int, int]]:
    """Where each window's context starts, and where its own tokens start and end."""
    context = start = 0
    for at in range(1, len(tokens)):
        if at - start < _FULL:
            continue
        new_sentence = _opens_sentence(text, *tokens[at - 2 : at + 1])
        if new_sentence or tokens[at].opens_line or at - start >= _LONGEST_WINDOW:
            yield context, start, at
            # A line may answer the one before it.
            context, start = at if new_sentence else at - _CONTEXT, at
    if tokens:
        yield context, start, len(tokens)


def _opens_sentence(text: str, word: Token, stop: Token, following: Token) -> bool:
    """A short word before a full stop may be an abbreviation, such as "Prof"."""
    is_long = word.end - word.start >= (4 if text[word.start].isdigit() else 5)
    return is_long and text[stop.start] == "." and not following.is_glued


@cache
def vocabulary() -> dict[str, tuple[int, float]]:
    """Each piece's row among the embeddings, and its log probability."""
    packed = files(__package__).joinpath("data", VOCABULARY).read_bytes()
    cells = gzip.decompress(packed).decode().split()
    return dict(zip(cells[::2], enumerate(map(float, cells[1::2])), strict=True))


@lru_cache(maxsize=50_000)
def _pieces(word: str, form: int) -> tuple[int, ...]:
    if form in (_PLACEHOLDER, _LINK):
        return (HIDDEN,)
    if form == _PUNCTUATION:
        return _likeliest_pieces(word[0])
    # The shape keeps the capitals, and the vocabulary knows Müller better than MÜLLER.
    word = word.title() if len(word) > 3 and form == _UPPER else word
    pieces = _likeliest_pieces(WORD_START + word)
    if word.isdigit():
        return pieces[:2]
    return pieces if len(pieces) <= _MOST_PIECES else pieces[: _MOST_PIECES - 2] + pieces[-2:]


def _likeliest_pieces(word: str) -> tuple[int, ...]:
    known = vocabulary()
    best: list[tuple[float, tuple[int, ...]]] = [(0, ())]
    for end in range(1, len(word) + 1):
        ways = [
            (best[start][0] + piece[1], (*best[start][1], piece[0]))
            for start in range(max(0, end - _LONGEST_PIECE), end)
            if (piece := known.get(word[start:end]))
        ]
        best.append(max(ways, default=(best[-1][0], (*best[-1][1], UNKNOWN))))
    return best[-1][1]
