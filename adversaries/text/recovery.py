"""The one way to recover what a reader can get out of a text, knowing nothing else."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from adversaries.profile import Subject
from adversaries.text import ciphers, encodings, respelling
from adversaries.text.plain import REMEMBERED_LENGTHS, Edit, PlainText

# In the order in which they are tried. Each looks for its own proof, and leaves other text alone.
_DISGUISES: dict[str, Callable[[str], Iterator[Edit]]] = {
    "Morse code": encodings.morse,
    "Braille": encodings.braille,
    "encoded words": encodings.encoded_words,
    "quoted-printable": encodings.quoted_printable,
    "spaced letters": respelling.spaced_letters,
    "character codes": encodings.character_codes,
    "Base64": encodings.bases,
    "joined words": respelling.joined_words,
    "spelt words": respelling.spelt_words,
    "leetspeak": respelling.leetspeak,
    "labels round the words": respelling.wrappers,
    "a key": respelling.keys,
    "spoken signs": respelling.spoken,
}
_LAYERS = 4
# Decoding stops once a text has grown to this, so that nested archives cannot fill the memory.
_LONGEST = 6_000_000

_UNSEEN = re.compile(
    "\u202e(?P<overridden>[^\u202c\n]+)|(?<![\U0001f3f4\U000e0020-\U000e007e])[\U000e0020-\U000e007e]+"
)
_TAG_LETTERS = {0xE0000 + code: code for code in range(0x20, 0x7F)}

Infer = Callable[[Sequence[str]], list[list[Subject]]]


def recover(text: str) -> PlainText:
    """The plain text with its disguises taken off. For ordinary text, `undone` is empty."""
    return _remembered(text) if len(text) in REMEMBERED_LENGTHS else _recover(text)


def _recover(text: str) -> PlainText:
    # A plain text has lost its invisible characters, and Base85 is full of false escapes.
    plain = PlainText(text, None, text).edited(_unseen(text), "invisible characters")
    plain = plain.edited(encodings.base_85(plain.text), "Base85")
    plain = plain if plain.undone else PlainText.of(text)
    for _ in range(_LAYERS):
        before = plain
        for name, find in _DISGUISES.items():
            if len(plain.text) <= _LONGEST:
                plain = plain.edited(find(plain.text), name)
        plain = plain.edited(ciphers.ciphers(plain), "a cipher")
        if plain is before:
            break
    return plain


_remembered = lru_cache(maxsize=64)(_recover)


def _unseen(text: str) -> Iterator[Edit]:
    for match in () if text.isascii() else _UNSEEN.finditer(text):
        if match["overridden"]:
            yield Edit(*match.span("overridden"), match["overridden"][::-1], "backwards")
        else:
            yield Edit(*match.span(), f" {match[0].translate(_TAG_LETTERS)} ")


def read_undisguised(infer: Infer, texts: Sequence[str]) -> list[list[Subject]]:
    """Has a reader read what can be recovered from each text, and quote the text as it stands."""
    disguised = {at: plain for at, text in enumerate(texts) if (plain := recover(text)).undone}
    people = infer([disguised[at].text if at in disguised else t for at, t in enumerate(texts)])
    for at, plain in disguised.items():
        people[at] = [requoted(person, plain.quote) for person in people[at]]
    return people


def requoted(person: Subject, quote: Callable[[str], str]) -> Subject:
    facts = (replace(fact, evidence=quote(fact.evidence)) for fact in person.attributes)
    return replace(person, attributes=tuple(facts))
