"""The plain form of a character: no accent, no Unicode variant, nothing invisible."""

import re
import unicodedata
from collections.abc import Mapping

import regex

_UNSEEN = regex.compile(r"[\p{Mn}\p{Me}\p{Cf}\p{Default_Ignorable_Code_Point}\p{Cc}--\s]", regex.V1)
# Unicode gives no decomposition for ł, ø, ı, small capitals or boxed letters, but names them.
_NAMED_LETTER = re.compile(
    r"(?:LATIN (?:(?P<small>SMALL) |CAPITAL )?|INDICATOR SYMBOL )LETTER "
    r"(?:SMALL CAPITAL |DOTLESS |SCRIPT )?(?P<letter>[A-Z])(?: WITH .*| BAR)?$"
)
_SPELT_OUT = {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "ə": "e", "ɑ": "a"}
# Letters by category that people type for an apostrophe.
_APOSTROPHES = "ʹʻʼʽʾʿ"
# A ligature for a whole phrase stays as it is, so that a text cannot grow without bound.
_LONGEST_FORM = 4

# Scripts that put no spaces between words, for a `regex` character class.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Cyrillic, Greek and Armenian letters, and the Latin ones that they pass for.
LOOK_ALIKES = str.maketrans(
    "АВСЕНІЈКМОРЅТХУԚԜӀавсеһніјкморѕтхуԁԛԝӏгпьѵΑΒΕΖΗΙΚΜΝΟΡΤΥΧαβεηικνορτυχγωϳօսոհ",
    "ABCEHIJKMOPSTXYQWIabcehhijkmopstxydqwlrnbvABEZHIKMNOPTYXabenikvoptuxywjounh",
)
# Digits and signs, and the letters that they pass for. No two digits share a letter.
LEET = dict(zip("012345789@$!|+€", "oizeastbgasiite", strict=True))
_SHAPES = str.maketrans(LEET | {"l": "i"})
_FOREIGN = re.compile(f"[{''.join(map(chr, LOOK_ALIKES))}]")
_LETTERS = re.compile(r"[^\W\d_]+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_UNUSUAL = re.compile(r"[^ -_a-~\n][^a-z]*")
_LATIN = re.compile("[A-Za-z]")


class _PlainForms(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        parts = _UNSEEN.sub("", unicodedata.normalize("NFKD", chr(code)))
        form = "".join(map(_base, parts)) if len(parts) <= _LONGEST_FORM else chr(code)
        self[code] = form
        return form


def _base(character: str) -> str:
    if character.isascii():
        return character
    if character in _APOSTROPHES:
        return "'"
    if spelt := _SPELT_OUT.get(character.lower()):
        return spelt.upper() if character.isupper() else spelt
    if (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    if named := _NAMED_LETTER.search(unicodedata.name(character, "")):
        return named["letter"].lower() if named["small"] else named["letter"]
    return character


PLAIN_FORMS = _PlainForms()


def fold(text: str) -> str:
    """The text without case, accents, Unicode variants or invisible characters.

    In a word that has Latin letters, look-alikes from other scripts read as Latin too.
    """
    return in_one_script(text.translate(PLAIN_FORMS)).casefold()


def translated(text: str, table: Mapping[int, int | str]) -> str:
    """By a table that keeps line breaks and printable ASCII but the backtick.

    `str.translate` is slow on a whole text once it has one character beyond ASCII.
    """
    return _UNUSUAL.sub(lambda run: run[0].translate(table), text)


def in_one_script(text: str) -> str:
    """With the look-alikes in each word that has Latin letters made Latin, at the same offsets."""
    if text.isascii() or not _FOREIGN.search(text):
        return text
    return _LETTERS.sub(
        lambda w: w[0].translate(LOOK_ALIKES) if _LATIN.search(w[0]) else w[0], text
    )


def shape(text: str) -> str:
    """What plain text looks like: the same for `Ruiz`, `RU1Z`, and `Ruіz` with a Cyrillic і."""
    return (text if text.isascii() else text.translate(LOOK_ALIKES)).casefold().translate(_SHAPES)


def replace_surrogates(text: str) -> str:
    """Half a surrogate pair becomes U+FFFD, at the same offset: no tokenizer can take one."""
    return _SURROGATE.sub("\ufffd", text)
