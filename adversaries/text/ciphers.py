"""English with its alphabet shifted or mirrored, or written backwards."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

from adversaries.text.english import COMMON_WORDS
from adversaries.text.letters import fold
from adversaries.text.plain import Edit, PlainText

_WORD = re.compile(r"[a-z]{2,}")
# Nothing that a cipher or a reversal changes.
_SENTENCE = re.compile(r"(?:[^\n.!?]++|(?<! )[.!?](?! ))++[.!?]*+")
_ANY_WORD = re.compile(r"[^\W_]+")
_BACKWARDS = -1
_ALPHABETS = [
    *(ascii_lowercase[shift:] + ascii_lowercase[:shift] for shift in range(1, 26)),
    ascii_lowercase[::-1],
]
_DECIPHERING = [
    str.maketrans(alphabet + alphabet.upper(), ascii_lowercase + ascii_lowercase.upper())
    for alphabet in _ALPHABETS
]
_ROT13 = 12
# The letters, in different words, that must come out as common English. A word's first is free.
_PROOF = 5
_LEAST_SHARE = 0.15
_IN_ORDER = re.compile(
    r"(?i:\b(?:(?:of|in|to|on|at|for|with|by|and|is|am|was) (?:the|an?|my|our|his|her)"
    r"|i (?:am|was|have|live)|my name)\b)|[a-z], |[a-z][.!?]\s+[A-Z#]|^\s*[A-Z@]|[.!?]\s*$"
)


def ciphers(plain: PlainText) -> Iterator[Edit]:
    text, keys = plain.text, _keys_by_word()
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    if _best_key(keys.keys() & set(_WORD.findall(lower))) is None:
        return
    # A cipher leaves the accented letters as they are.
    accented = plain.with_accents()
    for start, end in _stretches_without_english(lower):
        words = _WORD.findall(lower, start, end)
        key = _best_key(keys.keys() & set(words))
        if key is None:
            continue
        deciphered = sum(key in keys.get(word, ()) for word in words)
        if deciphered < max(_LEAST_SHARE * len(words), sum(word in COMMON_WORDS for word in words)):
            continue
        if key == _BACKWARDS:
            yield from _turned_round(text[start:end], start)
        else:
            yield Edit(start, end, accented[start:end].translate(_DECIPHERING[key]))


def known_ciphers(plain: PlainText, known: set[str]) -> Iterator[Edit]:
    """Words too few to prove a key, but that they come out as `known` ones which the text lacks.

    One long word or two short ones are then enough.
    """
    words = list(_ANY_WORD.finditer(plain.with_accents()))
    spelt = {word[0]: fold(word[0]) for word in words}
    hidden = known.difference(spelt.values())
    new = " ".join(word for word, key in spelt.items() if key not in known)

    def deciphered(text: str, key: int) -> str:
        return text[::-1] if key == _BACKWARDS else text.translate(_DECIPHERING[key])

    def proof(key: int) -> int:
        found = hidden.intersection(fold(deciphered(new, key)).split())
        sizes = [len(word) - 1 for word in found if len(word) >= (3 if word.isalpha() else 7)]
        return sum(sizes) * (2 if key == _ROT13 or max(sizes, default=0) > 3 else 1)

    key = max((_ROT13, _BACKWARDS, *range(len(_DECIPHERING))), key=proof)
    for word in words if proof(key) > _PROOF else ():
        if fold(read := deciphered(word[0], key)) in hidden:
            yield Edit(*word.span(), read)


@cache
def _keys_by_word() -> dict[str, set[int]]:
    """What each common word becomes, and under which keys."""
    keys = defaultdict(set)
    for key, alphabet in enumerate(_ALPHABETS):
        enciphering = str.maketrans(ascii_lowercase, alphabet)
        for word in COMMON_WORDS:
            keys[word.translate(enciphering)].add(key)
    for word in COMMON_WORDS:
        keys[word[::-1]].add(_BACKWARDS)
    return {word: found for word, found in keys.items() if word not in COMMON_WORDS}


def _best_key(words: set[str]) -> int | None:
    proof: Counter[int] = Counter()
    for word in words:
        proof.update(dict.fromkeys(_keys_by_word()[word], len(word) - 1))
    best = max(sorted(proof), key=proof.__getitem__, default=None)
    return best if best is not None and proof[best] >= _PROOF else None


def _stretches_without_english(lower: str) -> Iterator[tuple[int, int]]:
    start = 0
    for sentence in _SENTENCE.finditer(lower):
        words = _WORD.findall(sentence[0])
        plain = sum(len(word) - 1 for word in words if word in COMMON_WORDS)
        if plain > max(2, sum(len(word) - 1 for word in words if word in _keys_by_word()) / 2):
            yield start, sentence.start()
            start = sentence.end()
    yield start, len(lower)


def _turned_round(stretch: str, offset: int) -> Iterator[Edit]:
    """The whole stretch or each word of it, whichever reads more like English."""
    readings = {
        r"(?s)\S.*\S": stretch[::-1],
        r"\S+": " ".join(word[::-1] for word in stretch.split()),
        _ANY_WORD.pattern: _ANY_WORD.sub(lambda word: word[0][::-1], stretch),
    }
    unit = max(readings, key=lambda each: len(_IN_ORDER.findall(readings[each])))
    for part in re.finditer(unit, stretch):
        yield Edit(offset + part.start(), offset + part.end(), part[0][::-1], "backwards")
