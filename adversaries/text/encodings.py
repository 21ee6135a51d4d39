"""Stretches that are text in an everyday reversible encoding."""

import base64
import binascii
import bz2
import codecs
import lzma
import re
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header

from adversaries.text.letters import fold
from adversaries.text.plain import Edit

# Prose packs to a fifth at best. The bound keeps a compression bomb small.
_MOST_GROWTH = 20
# Random bytes never hold so many printable characters in a row.
_SURELY_TEXT = 24
_PRINTABLE = re.compile(r"[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]+")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|[0-9]{2,}+|[ ,.@_+()/'-]|(?<![^ ])[A-Z0-9])++")
_WORD = re.compile(r"[A-Z][a-z]{2,}|[a-z]{4,}|[0-9]{4,}")
# A name with initials, a handle or an address: too long to be so tidy by chance.
_PHRASE = re.compile(r"(?=.*[a-z]{4})(?!.*[a-z][A-Z].*[a-z][A-Z])[A-Za-z0-9 ,.@_+()/'-]{10,}")
_PROSE = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+|[0-9]+)(?:[-_/+]+(?:[A-Z]?[a-z]+|[A-Z]+|[0-9]+))*")

_BASE_64 = re.compile(
    r"(?<![\w+/-])(?![A-Z]?[a-z]++(?![\w+/=-]))"
    r"(?:(?:[\w+/-]{40,}+\r?\n)++[\w+/-]++=*+(?![^\r\n])|[\w+/-]{3,}+=*+)",
    re.ASCII,
)
_ENCODED_AGAIN = re.compile(r"[A-Za-z0-9+/\n]+=*\s*")
_BASE_85 = re.compile(r"(?<!\S)[!-~]{30,}+")
_NUMBERS = re.compile(
    r"(?<![^\W_])(?:0x)?(?:[0-9a-f]{2,8}+(?:(?:, ?|[ :;\n-])(?:0x)?[0-9a-f]{2,8}+){3,}(?![^\W_])"
    r"|(?:[0-9a-f]{40,}+\r?\n)*[0-9a-f]{6,}+(?![^\W_]))",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?:0x)?([0-9a-f]+)", re.IGNORECASE)
_QUOTED_PRINTABLE = re.compile(r"(?:=[0-9A-F]{2}){2,}+|(?<=[^\n]{70})=\r?\n")
_ENCODED_WORD = re.compile(r"=\?[\w-]+\?[QqBb]\?[^?\s]+\?=(?:\s+=\?[\w-]+\?[QqBb]\?[^?\s]+\?=)*")
_MORSE = re.compile(r"(?<!\S)[.-]{1,7}+(?:[ /|\n]++[.-]{1,7}+){3,}(?!\S)")
_MORSE_LETTERS = dict(
    zip(
        """.- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...-
        .-- -..- -.-- --.. ----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. .-.-.- --..--
        ..--.. -....- .--.-. .----. -..-.""".split(),  # noqa: SIM905
        "abcdefghijklmnopqrstuvwxyz0123456789.,?-@'/",
        strict=True,
    )
)
_BRAILLE = re.compile(r"[\u2801-\u283f][\u2800-\u283f]+")
_BRAILLE_LETTERS = str.maketrans("⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵⠀", "abcdefghijklmnopqrstuvwxyz ", "⠠")


def bases(text: str) -> Iterator[Edit]:
    """Base64 in both alphabets and Base32, on one line or wrapped."""
    for match in _BASE_64.finditer(text):
        token = "".join(match[0].split())
        is_prose = len(token) < _SURELY_TEXT and _PROSE.fullmatch(token)
        if not is_prose and (decoded := _first_text(_base_readings(token))):
            yield Edit(*match.span(), decoded)


def known_words(text: str, known: Container[str]) -> Iterator[Edit]:
    """Stretches too short to prove an encoding, but for the words that they are known to hide."""
    for match in _BASE_64.finditer(text):
        token = match[0].rstrip("-_")
        if len(token) > 4 * _SURELY_TEXT or token.casefold() in known:
            continue
        for data in (*_base_readings(token), *_tried(token.removeprefix("0x"), bytes.fromhex)):
            decoded = data.decode(errors="replace")
            words = re.findall(r"[^\W_]+", fold(decoded)) if _PRINTABLE.fullmatch(decoded) else []
            if sum(len(word) for word in words if word in known) > max(1, len(decoded) // 2):
                yield Edit(match.start(), match.start() + len(token), decoded)
                break


def base_85(text: str) -> Iterator[Edit]:
    for match in _BASE_85.finditer(text):
        token = match[0].removeprefix("<~").removesuffix("~>")
        if decoded := _first_text(_tried(token, base64.b85decode, base64.a85decode)):
            yield Edit(*match.span(), decoded)


def character_codes(text: str) -> Iterator[Edit]:
    """In hexadecimal, binary, decimal or octal."""
    for match in _NUMBERS.finditer(text):
        decoded = _first_text(_code_readings(_NUMBER.findall(match[0])))
        # A phone or card number can spell a few letters by chance.
        could_be_a_number = len(match[0]) < _SURELY_TEXT and not re.search("[a-fA-F]", match[0])
        if decoded and not (could_be_a_number and not re.fullmatch(r"[A-Z][a-z]{3,}", decoded)):
            yield Edit(*match.span(), decoded)


def quoted_printable(text: str) -> Iterator[Edit]:
    for match in _QUOTED_PRINTABLE.finditer(text) if "=" in text else ():
        with suppress(UnicodeError):
            yield Edit(*match.span(), binascii.a2b_qp(match[0]).decode())


def encoded_words(text: str) -> Iterator[Edit]:
    """As a mail's header has them."""
    for match in _ENCODED_WORD.finditer(text):
        with suppress(HeaderParseError, LookupError, ValueError):
            yield Edit(*match.span(), str(make_header(decode_header(match[0]))))


def morse(text: str) -> Iterator[Edit]:
    for match in _MORSE.finditer(text) if ".-" in text or "-." in text else ():
        words = [word.split() for word in re.split(r" *[/|\n] *| {2,}", match[0])]
        if len({sign for word in words for sign in word}) > 2:
            spelt = ("".join(_MORSE_LETTERS.get(sign, "") for sign in word) for word in words)
            yield Edit(*match.span(), " ".join(spelt))


def braille(text: str) -> Iterator[Edit]:
    for match in () if text.isascii() else _BRAILLE.finditer(text):
        yield Edit(*match.span(), match[0].translate(_BRAILLE_LETTERS))


def _base_readings(token: str) -> Iterator[bytes]:
    bare = token.rstrip("=")
    yield from _tried(bare, _from_base_64)
    if len(token) >= 8 and (bare.isupper() or bare.islower()):
        yield from _tried(bare.upper() + "=" * (-len(bare) % 8), base64.b32decode)
    if len(bare) >= 2 * _SURELY_TEXT:
        # It may be glued to the word before it, or have been turned round afterwards.
        for variant in (bare[1:], bare[2:], bare[3:], bare[::-1], codecs.encode(bare, "rot13")):
            yield from _tried(variant, _from_base_64)


def _from_base_64(bare: str) -> bytes:
    return base64.urlsafe_b64decode(bare[: len(bare) - (len(bare) % 4 == 1)] + "==")


def _code_readings(numbers: list[str]) -> Iterator[bytes]:
    joined = "".join(numbers)
    if len(numbers) > 3 and max(map(len, numbers)) <= 8:
        for base in (2, 10, 8, 16):
            with suppress(ValueError):
                codes = [int(number, base) for number in numbers]
                if max(codes) < 256:
                    yield bytes(codes)
                if 2 * sum(code < 128 for code in codes) > len(codes):
                    yield "".join(chr(min(code, 0x110000)) for code in codes).encode()
    if len(joined) % 8 == 0 and not joined.strip("01"):
        yield int(joined, 2).to_bytes(len(joined) // 8)
    yield from _tried(joined, bytes.fromhex)


def _tried(token: str, *decoders: Callable[[str], bytes]) -> Iterator[bytes]:
    for decode in decoders:
        with suppress(ValueError):
            yield decode(token)


def _first_text(readings: Iterator[bytes]) -> str | None:
    return next(filter(None, map(_as_text, readings)), None)


def _as_text(data: bytes) -> str | None:
    data = _unpacked(data)
    is_wide = len(data) > 7 and data.count(0) * 5 > len(data) * 2
    wide = "utf-16-be" if data.find(0) % 2 == 0 else "utf-16-le"
    text = data.decode(wide if is_wide else "utf-8", "replace").lstrip("\ufeff")
    runs = _PRINTABLE.findall(text)
    longest = max(map(len, runs), default=0)
    if longest < _SURELY_TEXT:
        # An accented letter is part of a word; a whole short text of them is chance.
        plain = re.sub(r"[À-ž]", "e", text) if 2 * len(text) > len(data) + 2 else text
        is_worded = _WORDS.fullmatch(plain) and _WORD.search(plain.title())
        return text if is_worded or _PHRASE.fullmatch(plain) else None
    lettered = sum(len(word) for word in re.findall(r"[^\W_A-Z]{2,}|[A-Z]{4,}| ", text))
    is_text = sum(map(len, runs)) >= 0.9 * len(text) and lettered >= 0.5 * len(text)
    return " ".join(runs) if is_text or _ENCODED_AGAIN.fullmatch(text) else None


def _unpacked(data: bytes) -> bytes:
    limit = _MOST_GROWTH * len(data)
    with suppress(zlib.error, OSError, lzma.LZMAError):
        if data.startswith((b"\x1f\x8b", b"x\x01", b"x^", b"x\x9c", b"x\xda")):
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, limit)
        if data.startswith(b"BZh"):
            return bz2.BZ2Decompressor().decompress(data, limit)
        if data.startswith(b"\xfd7zXZ"):
            return lzma.LZMADecompressor(memlimit=1 << 27).decompress(data, limit)
    return data
