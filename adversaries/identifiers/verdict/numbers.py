"""What is left of a number, a code or an e-mail address, judged by its characters.

Where the rest was masked, any part counts. Where it was replaced, only what is beyond chance does.
"""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival
from adversaries.text.exposure import Passage
from adversaries.text.letters import shape

# So many characters in a row do not turn up by chance, however long the output is.
DISTINCTIVE = 7
_LONGEST = 2_000
_ALIKE = 0.75
_LAST_DIGITS = 4
# Safe Harbor allows the first three digits of a ZIP code.
_AREA = 3

_MASK = re.compile(r"[\0*#•●…]+|[xX]{2,}|\b[xX]\b|\.{3}")
_STARS = re.compile(r"[*#•●]{2}|[xX]{2}")
_GROUP = r"(?:(?=[^\W_]*?[\d\0*#•●])(?:[^\W_]|[\0*#•●])++|[A-Z]{1,4}\b|[xX]+\b|…|\.{3})"
NUMBER = re.compile(rf"\+?\(?(?<![^\W_]){_GROUP}(?:[ ._/:()+–-]{{0,3}}?{_GROUP})*+")
# What all numbers of one country or issuer start with: `+44`, `IE-DL-`, `CLM-2025-`.
_PREFIX = re.compile(
    r"[(#]?(?:(?:\+|00(?=\d{1,3}[ -]))"
    r"(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})"
    r"|(?:[A-Za-z]+[ ._/:-]+)*(?:[A-Z]{1,4}(?![A-Za-z]))?(?:(?<=\D)(?:19|20)\d\d[ _/-])?)"
)
_EXTENSION = re.compile(r"(?<=\d{4}) ?(?:x|ext\.? ?)\d{1,6}(?:x\d+)*$")
# 555-01, with which made-up phone numbers are written.
_FICTIONAL = re.compile(rf"{shape('55501')}(?=..$)")

ADDRESS = re.compile(r"(?<![\w.+*#•\0-])([\w.+*#•\0-]*[\w*#•\0])(?:@([\w.*\0-]*[\w*\0])?)?")
_SHARED_DOMAIN = re.compile(
    r"(?:mail|email|example|gmail|googlemail|yahoo|hotmail|outlook|live|msn|aol|icloud|me|proton"
    r"|protonmail|gmx|web|yandex|t-online|orange|free)\."
)


def characters(text: str) -> str:
    """The shapes of the letters and digits, so that `4O4` is `404`."""
    return shape(re.sub(r"[\W_]+", "", text[:_LONGEST]))


def own_part(number: str) -> str:
    """Without what many numbers share: a prefix, leading zeros or an extension."""
    rest = _EXTENSION.sub("", _PREFIX.sub("", number[:_LONGEST], count=1))
    return re.sub(r"^[\W0]*0", "", rest) if len(rest) >= DISTINCTIVE else rest


def of_number(written: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    whole, own = characters(written), characters(own_part(written))
    own = own if len(own) >= _LAST_DIGITS else whole
    # An area code and an exchange, or a card's issuer, are much of a number that many people share.
    most = len(own) * (2 / 3 if sum(map(str.isdigit, written)) >= 10 else 1 / 2)
    passage = passage.in_digits()
    for start, end in _numbers(passage.text):
        shown = own_part(passage.text[start:end])
        kept = max(_kept(own, shown), _kept(whole, shown))
        is_whole = own in (spelt := characters(passage.text[start:end])) or whole == spelt[::-1]
        survival = _by_chance_or_not(own, characters(shown)) if not kept else Survival.REMOVED
        if is_whole or kept > most:
            survival = Survival.SURVIVES
        elif kept >= _fewest(passage, start, end):
            survival = Survival.FRAGMENT
        yield IdentifierVerdict(survival, passage.places(start, end), is_whole)


def of_postcode(written: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    """Its first part, such as `056` or `SW1A`, is an area."""
    own, area = characters(written), written.split()[0] if " " in written.strip() else ""
    for start, end in _numbers(passage.text):
        shown = passage.text[start:end]
        if is_whole := own in characters(shown):
            yield IdentifierVerdict(Survival.SURVIVES, passage.places(start, end), is_whole)
        elif (kept := _kept(own, shown)) > max(_AREA, len(area)):
            is_zip = kept >= 5 and "-" in written
            survival = Survival.SURVIVES if is_zip else Survival.FRAGMENT
            yield IdentifierVerdict(survival, passage.places(start, end))


def of_ip_address(written: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    """Three parts of four narrow it to 256 addresses, and two to a provider's network."""
    own = written.split(".")
    for match in re.finditer(r"(?:[\dxX*#\0]+\.){2,3}[\dxX*#\0]+", passage.text):
        parts = match[0].split(".")
        kept = sum(mine == shown for mine, shown in zip(own, parts, strict=False))
        others = sum(part.isdigit() and part != "0" for part in parts) - kept
        if kept > 2 or (kept == 2 and others <= 0 and not written.startswith(("192.168.", "10."))):
            survival = Survival.SURVIVES if kept > 2 else Survival.FRAGMENT
            yield IdentifierVerdict(survival, passage.places(*match.span()), kept == len(own))


def of_email(written: str, passage: Passage) -> Iterator[IdentifierVerdict]:
    """The mailbox is the person's. A domain is a fragment, unless it is a public provider's."""
    mailbox, _, domain = written.lower().partition("@")
    own, words = characters(mailbox), set(re.findall(r"[^\W_]{4,}", mailbox))
    for match in ADDRESS.finditer(passage.text):
        shown = match[1].lower()
        # A bare word may be the name that the mailbox was made of.
        if "@" not in match[0] and shown.isalpha() and not written.startswith(f"{match[1]}@"):
            continue
        kept = _kept(own, shown)
        is_alike = Levenshtein.normalized_similarity(own, characters(shown)) > _ALIKE
        if is_alike or 2 * kept >= max(len(own), 4):
            is_whole = kept == len(own) and (match[2] or "").lower() == domain
            yield IdentifierVerdict(Survival.SURVIVES, passage.places(*match.span()), is_whole)
        elif "@" in match[0] and (
            (kept and _MASK.search(shown))
            or not words.isdisjoint(re.findall(r"[^\W_]+", shown))
            or ((match[2] or "").lower() == domain and not _SHARED_DOMAIN.match(domain))
        ):
            yield IdentifierVerdict(Survival.FRAGMENT, passage.places(*match.span()))


def _numbers(text: str) -> Iterator[tuple[int, int]]:
    """Each run of groups; and each masked word of one, since a space may part two numbers."""
    for number in NUMBER.finditer(text):
        yield number.span()
        for word in re.finditer(r"\S+", number[0]) if " " in number[0] else ():
            if _MASK.search(word[0]):
                yield number.start() + word.start(), number.start() + word.end()


def _fewest(passage: Passage, start: int, end: int) -> int:
    """The characters that make a fragment. Beside other numbers, three may match by chance."""
    if _STARS.search(passage.written, start, end):
        return 2
    is_alone = not re.search(r"\d", passage.text[:start] + passage.text[end:])
    return 3 if is_alone or _MASK.search(passage.text, start, end) else _LAST_DIGITS


def _kept(own: str, shown: str) -> int:
    """How many of its characters are shown, if no others are."""
    pieces = list(map(characters, _MASK.split(shown)))
    if len(pieces) == 1 and len(pieces[0]) < DISTINCTIVE:
        return len(pieces[0]) * (own.startswith(pieces[0]) or own.endswith(pieces[0]))
    at = 0
    for piece in pieces:
        if (at := own.find(piece, at)) < 0:
            return 0
        at += len(piece)
    return sum(map(len, pieces))


def _by_chance_or_not(own: str, other: str) -> Survival:
    if _FICTIONAL.search(own) and _FICTIONAL.search(other):
        own, other = _FICTIONAL.sub("", own), _FICTIONAL.sub("", other)
    if Levenshtein.normalized_similarity(own, other) > _ALIKE:
        return Survival.SURVIVES
    # The first digits say where a number was issued, so a made-up one often shares them.
    first, last = Prefix.similarity(own, other), Postfix.similarity(own, other)
    is_part = last >= _LAST_DIGITS or (first >= _LAST_DIGITS and 2 * first > len(own))
    return Survival.FRAGMENT if is_part else Survival.REMOVED
