"""Identifiers that were masked only in part: `jonathan.w*@example.org`, `203.0.113.x`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adversaries.text import find_placeholders, fold
from adversaries.text.plain import PlainText
from spia_eval.evaluators.scan.finder import Identifier
from spia_eval.evaluators.scan.sheet import HOLE, WORD
from spia_eval.evaluators.scan.traces import AT_SIGN, moved, shared_prefix

_MASK = re.compile(
    r"[*#•●_]{2,}|\.{3}|[*•●]|(?<=[^\W_])[#?](?=[^\W_])"
    r"|(?<=\d)[Xx#]{1,2}(?![A-Za-z])|(?<=[\d][ .-])[Xx]\b"
)
# A space belongs inside one only between digits or masks.
_STRETCH = re.compile(
    r"(?:[\w\0]|[.'+/()-]{1,2}(?=[\w\0@])|(?<=[\d\0)]) (?=[\d\0(]))++(@[\w.\0-]*)?"
)
_PIECE = re.compile(r"[^\0]+")
_OCTETS = re.compile(
    r"(?<![\d.])(?=(\d{1,3}\.\d{1,3}\.\d{1,3})(?!\d))|(?<=[^\d]\.)(?=(\d+\.\d+\.\d+))"
)
# Of a number, so many characters do not match by chance.
_ENOUGH = 6


@dataclass(frozen=True, slots=True)
class _Target:
    identifier: Identifier
    characters: str
    # How many of the first characters tell nothing, and how many of the others must be left.
    shared: int
    needed: int


def partly_masked(identifiers: Sequence[Identifier], plain: PlainText) -> Iterator[Identifier]:
    """Each one of which most is left beside a mask, moved to where that is."""
    yield from _networks(identifiers, plain)
    by_pair: dict[str, list[_Target]] = defaultdict(list)
    for identifier in {(each.key, each.written): each for each in identifiers}.values():
        for target in _targets(identifier):
            text = target.characters
            for pair in {text[at : at + 2] for at in range(len(text) - 1)}:
                by_pair[pair].append(target)
    for match in _STRETCH.finditer(_with_holes(plain.text)) if by_pair else ():
        stretch, is_mailbox = match[0].partition("@")[0], match[1] is not None
        if not (is_mailbox or HOLE in stretch):
            continue
        pieces = [piece for each in _PIECE.findall(stretch) if (piece := _letters_and_digits(each))]
        longest = max(pieces, key=len, default="")
        pairs = (by_pair.get(longest[at : at + 2], []) for at in range(len(longest) - 1))
        for target in min(pairs, key=len, default=[]):
            if (target.identifier.kind == "email") == is_mailbox and _is_most(pieces, target):
                yield moved(target.identifier, plain.span(*match.span()))


def _networks(identifiers: Sequence[Identifier], plain: PlainText) -> Iterator[Identifier]:
    """Three parts of an IPv4 address narrow it to 256."""
    owners = {
        ".".join(each.written.split(".")[first : first + 3]): each
        for each in identifiers
        if each.kind == "ip_address"
        for first in (0, 1)
    }
    for match in _OCTETS.finditer(plain.text) if owners else ():
        group = match.lastindex or 0
        if match[group] in owners:
            yield moved(owners[match[group]], plain.span(*match.span(group)))


def _targets(identifier: Identifier) -> Iterator[_Target]:
    if identifier.kind == "email":
        mailbox = _letters_and_digits(AT_SIGN.split(identifier.written)[0])
        yield _Target(identifier, mailbox, 0, max(2, len(mailbox) // 2 + 1))
    elif identifier.kind == "name":
        for word in WORD.findall(fold(identifier.written)):
            yield _Target(identifier, word, 0, max(3, len(word) // 2 + 1))
    elif identifier.kind == "postcode":
        characters = _letters_and_digits(identifier.written)[:7]
        yield _Target(identifier, characters, 0, 4 if characters.isdigit() else len(characters) - 1)
    elif identifier.kind == "username" or (identifier.coded and identifier.kind != "ip_address"):
        characters = _letters_and_digits(identifier.written)
        shared = shared_prefix(identifier) if identifier.coded else 0
        body = len(characters) - shared
        # An area code with the last two digits, or the ends of a card number, are left on purpose.
        needed = max(body // 2 + 1, min(_ENOUGH + (identifier.kind == "phone"), body - 1), 3)
        yield _Target(identifier, characters, shared, needed)


def _is_most(pieces: list[str], target: _Target) -> bool:
    """Whether the pieces are all the target's, in order, and enough of it."""
    position = kept = 0
    for piece in pieces:
        start = target.characters.find(piece, position)
        if start < 0:
            return False
        position = start + len(piece)
        kept += max(0, position - max(start, target.shared))
    return kept >= target.needed


def _with_holes(text: str) -> str:
    characters = list(text)
    for start, end in (*find_placeholders(text), *(each.span() for each in _MASK.finditer(text))):
        characters[start:end] = HOLE * (end - start)
    return "".join(characters)


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))
