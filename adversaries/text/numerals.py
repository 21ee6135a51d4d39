"""Numbers that are spelt in words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from text_to_num import alpha2digit

from adversaries.text.plain import Edit, PlainText

# For each language, how the library spells what speech or a text without accents has.
_SPELLINGS = {
    "en": {r"\boh?\b": "zero"},
    "de": {"funf": "fünf", "zwolf": "zwölf", "dreissig": "dreißig"},
    "fr": {"zero": "zéro"},
    "es": {"veintidos": "veintidós", "veintitres": "veintitrés"},
    "pt": {r"\btres\b": "três"},
    "it": {},
    "nl": {},
}
_REPEATED = re.compile(r"\b(?:(double|doble|doppel)|triple|treble)[ -](\w+)")
_JOINING = frozenset(
    {"and", "und", "et", "y", "e", "oh", "o", "double", "doble", "doppel", "triple", "treble"}
)
_WORD = re.compile(r"[A-Za-z]+")
_BETWEEN = re.compile(r"[ ,.-]{1,3}")
_IN_DIGITS = re.compile(r"(?:\d+(?:st|nd|rd|th|er|eme|ème|º)?[ ,.-]*)+")


def in_digits(text: str) -> PlainText:
    return PlainText(text, None, text).edited(numerals(text), "numbers in words")


def numerals(text: str, fewest_words: int = 1) -> Iterator[Edit]:
    """Each run of number words in a plain text, in digits: "four oh four" is "4 04"."""
    words, last = list(_WORD.finditer(text)), -1

    def joins_next(at: int) -> bool:
        pair = words[at : at + 2] if at >= 0 else []
        both = len(pair) == 2 and all(_is_numeral(word[0].lower()) for word in pair)
        return both and bool(_BETWEEN.fullmatch(text, pair[0].end(), pair[1].start()))

    # A run that is long enough has one of these words.
    for at in range(0, len(words), fewest_words):
        if at > last and _is_numeral(words[at][0].lower()):
            first = last = at
            while joins_next(first - 1):
                first -= 1
            while joins_next(last):
                last += 1
            yield from _converted(words[first : last + 1], fewest_words)


def _converted(run: list[re.Match[str]], fewest_words: int) -> Iterator[Edit]:
    """The run, or else what is left of it without a joining word at either end."""
    for first, last in ((0, -1), (0, -2), (1, -1), (1, -2)):
        if len(run) - first + last + 1 >= fewest_words:
            start, end = run[first].start(), run[last].end()
            words = run[0].string[start:end].lower()
            if words not in _JOINING and (digits := _digits_of(words)):
                yield Edit(start, end, digits)
                return


@lru_cache(maxsize=50_000)
def _is_numeral(word: str) -> bool:
    return word in _JOINING or _digits_of(word) is not None


def _digits_of(words: str) -> str | None:
    words = _REPEATED.sub(lambda match: ", ".join([match[2]] * (2 if match[1] else 3)), words)
    for language, spellings in _SPELLINGS.items():
        spelt = words
        for plain, proper in spellings.items():
            spelt = re.sub(plain, proper, spelt)
        if _IN_DIGITS.fullmatch(digits := alpha2digit(spelt, language, 0)):
            return str(digits)
    return None
