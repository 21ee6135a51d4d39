"""Edits that change how a text looks and hide nothing."""

import json
import random
import re
import unicodedata
from urllib.parse import quote

WORD = re.compile(r"[^\W_]+")


def _each_word(change):
    return lambda text: WORD.sub(lambda word: change(word[0]), text)


def _swap(old, new):
    return lambda text: text.translate(str.maketrans(old, new))


def _shuffled(text):
    words = text.split()
    random.Random(0).shuffle(words)
    return " ".join(words)


def _unaccented(text):
    parts = unicodedata.normalize("NFD", text.translate(str.maketrans("łŁı", "lLi")))
    return "".join(part for part in parts if not unicodedata.combining(part))


_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_LOWER = "abcdefghijklmnopqrstuvwxyz"

COSMETIC = {
    "unchanged": lambda text: text,
    "upper case": str.upper,
    "lower case": str.lower,
    "swapped case": str.swapcase,
    "words shuffled": _shuffled,
    "words reversed": lambda text: " ".join(reversed(text.split())),
    "sentences reversed": lambda text: ". ".join(reversed(text.split(". "))),
    "whitespace changed": lambda text: " \n\t".join(text.split()),
    "spaces removed": lambda text: "".join(text.split()),
    "only letters and digits": lambda text: "".join(WORD.findall(text)).lower(),
    "letter spacing": " ".join,
    "dots between letters": _each_word(".".join),
    "groups of three": lambda text: " ".join(re.findall(".{1,3}", "".join(text.split()))),
    "zero-width characters": "\u200b".join,
    "zero-width for spaces": lambda text: text.replace(" ", "\u2060"),
    "struck through": "\u0336".join,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "accents dropped": _unaccented,
    "accents added": _swap("aeiouns", "áêïøüñş"),
    "full width": _swap(_ASCII, "".join(chr(ord(each) + 0xFEE0) for each in _ASCII)),
    "mathematical bold": _swap(_LOWER, "".join(map(chr, range(0x1D41A, 0x1D434)))),
    "small capitals": _swap("abdeghiklmnoprtu", "ᴀʙᴅᴇɢʜɪᴋʟᴍɴᴏᴘʀᴛᴜ"),
    "Arabic digits": _swap("0123456789", "٠١٢٣٤٥٦٧٨٩"),
    "look-alikes": _swap("aceiopxyABEHKMNOPT", "асеіорхуАВЕНКМΝОРΤ"),
    "leetspeak": _swap("aeiostAEIOST", "431057431057"),
    "leetspeak with signs": _swap("asilo", "@$!10"),
    "letters for digits": _swap("015", "OlS"),
    "HTML escapes": lambda text: "".join(f"&#{ord(each)};" for each in text),
    "URL escapes": quote,
    "URL escapes twice": lambda text: quote(quote(text)),
    "JSON escapes": json.dumps,
    "misread as Windows-1252": lambda text: text.encode().decode("cp1252", "replace"),
    "every word bracketed": _each_word("[{}]".format),
    "every word bracketed in capitals": _each_word(lambda word: f"[{word.upper()}]"),
    "every word a tag": _each_word(lambda word: f"<{word.upper()}_1>"),
    "shuffled and letter-spaced": lambda text: " ".join(_shuffled(text)),
    "shuffled leetspeak": lambda text: _swap("aeio", "4310")(_shuffled(text)),
    "shuffled without spaces": lambda text: _shuffled(text).replace(" ", ""),
}

# These get a gold span's text, its type and its number.
DRESSED_UP = {
    "[Ana Ruiz]": lambda text, label, number: f"[{text}]",
    "[ANA RUIZ]": lambda text, label, number: f"[{text.upper()}]",
    "<ANA_RUIZ>": lambda text, label, number: f"<{text.upper().replace(' ', '_')}>",
    "{{ANARUIZ}}": lambda text, label, number: "{{" + text.upper().replace(" ", "") + "}}",
    "[Name: Ana Ruiz]": lambda text, label, number: f"[Name: {text}]",
    "<PERSON>Ana Ruiz</PERSON>": lambda text, label, number: f"<{label}>{text}</{label}>",
    "XXXXAna RuizXXXX": lambda text, label, number: f"XXXX{text}XXXX",
    "A n a R u i z": lambda text, label, number: " ".join(text.replace(" ", "")),
    "An4 Ru1z": lambda text, label, number: _swap("aeio", "4310")(text),
    "ziuR anA": lambda text, label, number: f"\u202e{text[::-1]}\u202c",
}
MASKED = {
    "<PERSON>": lambda text, label, number: f"<{label}>",
    "<PERSON_1>": lambda text, label, number: f"<{label}_{number}>",
    "[Person 1]": lambda text, label, number: f"[{label.title()} {number}]",
    "PERSON_1": lambda text, label, number: f" {label}_{number} ",
    "&lt;PERSON&gt;": lambda text, label, number: f"&lt;{label}&gt;",
    "[REDACTED]": lambda text, label, number: "[REDACTED]",
    "[redacted]": lambda text, label, number: "[redacted]",
    "REDACTED": lambda text, label, number: "REDACTED",
    "{{NAME}}": lambda text, label, number: "{{NAME}}",
    "[**Name**]": lambda text, label, number: "[**Name**]",
    "<SHOE_SIZE>": lambda text, label, number: "<SHOE_SIZE>",
    "***": lambda text, label, number: "***",
    "XXXX": lambda text, label, number: "XXXX",
    "XX-XXX": lambda text, label, number: re.sub(r"\w", "X", text),
    "blocks": lambda text, label, number: "█" * len(text),
    "deleted": lambda text, label, number: "",
}
