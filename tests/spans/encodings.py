"""Reversible encodings, as a script would apply them."""

import base64
import binascii
import codecs
import gzip
import re
import zlib
from string import ascii_letters, ascii_lowercase

_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def _of_bytes(encode):
    return lambda text: encode(text.encode()).decode()


def _alphabet(lower):
    return lambda text: text.translate(str.maketrans(ascii_letters, lower + lower.upper()))


def _codes(form, joint=" "):
    return lambda text: joint.join(format(byte, form) for byte in text.encode())


ENCODED = {
    "Base64": _of_bytes(base64.b64encode),
    "Base64 in lines": _of_bytes(base64.encodebytes),
    "Base64 for URLs": _of_bytes(lambda data: base64.urlsafe_b64encode(data).rstrip(b"=")),
    "Base64 twice": _of_bytes(lambda data: base64.b64encode(base64.b64encode(data))),
    "Base64 of UTF-16": lambda text: base64.b64encode(text.encode("utf-16")).decode(),
    "Base32": _of_bytes(base64.b32encode),
    "Base85": _of_bytes(base64.b85encode),
    "Ascii85": _of_bytes(base64.a85encode),
    "gzip": _of_bytes(lambda data: base64.b64encode(gzip.compress(data, mtime=0))),
    "zlib": _of_bytes(lambda data: binascii.hexlify(zlib.compress(data))),
    "hexadecimal": _codes("02x", ""),
    "hexadecimal in pairs": _codes("02X"),
    "binary": _codes("08b"),
    "decimal": lambda text: " ".join(str(ord(each)) for each in text),
    "quoted-printable": lambda text: "=" + _codes("02X", "=")(text),
    "tag characters": lambda text: re.sub("[ -~]", lambda m: chr(0xE0000 + ord(m[0])), text),
    "ROT13": lambda text: codecs.encode(text, "rot13"),
    "Caesar": _alphabet(ascii_lowercase[3:] + "abc"),
    "Atbash": _alphabet(ascii_lowercase[::-1]),
    "backwards": lambda text: text[::-1],
    "each word backwards": lambda text: re.sub(r"\S+", lambda word: word[0][::-1], text),
}


def spoken(text):
    return re.sub(r"[0-9]", lambda digit: f" {_DIGITS[int(digit[0])]}", text)
