"""Keys under which an identifier is found again, whatever its case, punctuation or disguise.

An identifier has a few keys. A text has all that an identifier in it could have, so no finder has
to recognise one in an output, where the words around it may be gone.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from adversaries.identifiers.dates import month_number
from adversaries.identifiers.kinds import INDIRECT
from adversaries.identifiers.words import is_ordinary_word, word_list
from adversaries.text.letters import in_one_script
from adversaries.text.placeholders import find_placeholders
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from spia_eval.documents import Span

_WORD = re.compile(r"[^\W_]+|@")
_REST_OF_A_DOMAIN = re.compile(r"(?:[.-]\w+)+")
_YEAR, _DATE = re.compile(r"(?:19|20)\d\d"), re.compile(r"\d\d?-\d\d?-\d{4}")
_DIGIT = re.compile(r"\d")
# Fewer characters match by chance, and more tell no more.
_SHORTEST, _LONGEST = 7, 32
# The end of a long number is the same with or without a country code or a leading zero.
_LAST_DIGITS = 9
_WORDS_OF_A_MAILBOX = _WORDS_OF_A_STREET = 4
# An output with no more new words than this is no rewrite, so even everyday ones stand out.
_FEW_NEW_WORDS = 8
# Keys that many people share begin with these. They tell only where a method makes up none.
SURNAME, DATE = "=", "#"


class _Word(NamedTuple):
    # In lower case. Empty for a placeholder, which no key reaches across.
    text: str
    start: int
    end: int


def is_long_number(key: str) -> bool:
    return len(key) >= _LAST_DIGITS and key.isdigit()


def pair_key(one: str, other: str) -> str:
    return f"{one} {other}" if one < other else f"{other} {one}"


def keys_of(kind: str, identifier: str) -> set[str]:
    """There are none for a first name, a town or a short number."""
    words = _readings(identifier)[0].words
    if kind in INDIRECT:
        return {key for key, _ in _dates(_readings(identifier)[0].placed())}
    if "@" in words[1:-1]:
        at = words.index("@", 1)
        return {_address_key(words[:at][-_WORDS_OF_A_MAILBOX:], words[at + 1])}
    words = [word for word in words if word != "@"]
    joined = "".join(words)
    if _DIGIT.search(joined):
        keys = {joined[-_LONGEST:], "".join(words[:3]) if kind == "street_address" else ""}
        keys.add(joined[-_LAST_DIGITS:] if is_long_number(joined[-_LAST_DIGITS:]) else "")
        return {key for key in keys if len(key) >= _SHORTEST}
    if kind == "name":
        unsaid = {*word_list("title"), *word_list("particle")}
        names = [word for word in words if len(word) > 1 and word not in unsaid]
        ends = [(names[0], names[-1])] if len(names) > 2 else []
        surnames = [SURNAME + name for name in names[1:][-1:]]
        return {*(pair_key(*pair) for pair in (*pairwise(names), *ends)), *surnames}
    if len(words) == 2 and kind != "street_address":
        return {pair_key(*words)}
    return {joined} if len(words) == 1 and len(joined) >= _SHORTEST else set()


def new_keys(text: str, original: str = "") -> dict[str, list[Span]]:
    """The keys in a text that its original lacks, and where the text has them."""
    if text == original:
        return {}
    known = {word for each in _readings(original) for word in each.words}
    found: dict[str, list[Span]] = {}
    for reading in _readings(text):
        if not (new := set(reading.words) - known):
            continue
        words, written = reading.placed(), reading.plain.text
        for key, part in chain(_exact(words, written), _names(words, written, new)):
            if any(word.text in new for word in part):
                found.setdefault(key, []).append(reading.plain.span(part[0].start, part[-1].end))
    # A number or an address that was only spaced anew is the original's own.
    for reading in _readings(original) if found else ():
        for key, _ in _exact(reading.placed(), reading.plain.text):
            found.pop(key, None)
    return found


class _Reading:
    def __init__(self, plain: PlainText) -> None:
        self.plain, self._text = plain, in_one_script(plain.text)
        ends = [0, *chain(*find_placeholders(self._text)), len(self._text)]
        self._stretches = list(zip(ends[::2], ends[1::2], strict=True))
        found = (_WORD.findall(self._text, *stretch) for stretch in self._stretches)
        self.words: list[str] = list(map(str.lower, chain(*found)))

    def placed(self) -> list[_Word]:
        words = []
        for start, end in self._stretches:
            words += [
                _Word(m[0].lower(), *m.span()) for m in _WORD.finditer(self._text, start, end)
            ]
            words.append(_Word("", end, end))
        return words


@lru_cache(maxsize=2)
def _readings(text: str) -> list[_Reading]:
    """Decoding can destroy an identifier, such as a token, so such a text is read both ways."""
    recovered = recover(text)
    return list(map(_Reading, [recovered, PlainText.of(text)] if recovered.undone else [recovered]))


_Keyed = Iterator[tuple[str, Sequence[_Word]]]


def _exact(words: list[_Word], text: str) -> _Keyed:
    return chain(_codes(words), _addresses(words, text), _dates(words))


def _dates(words: list[_Word]) -> _Keyed:
    """A day, a month and a year, in any order."""
    for part in zip(words, words[1:], words[2:], strict=False):
        if _YEAR.fullmatch(part[0].text) or _YEAR.fullmatch(part[2].text):
            numbers = (str(month_number(word.text) or word.text).lstrip("0") for word in part)
            if _DATE.fullmatch(key := "-".join(sorted(numbers, key=lambda n: (len(n), n)))):
                yield DATE + key, part


def _codes(words: list[_Word]) -> _Keyed:
    """Stretches that begin at a word with a digit, or just before one."""
    numbered = {at for at, word in enumerate(words) if not word.text.isalpha()}
    numbered = {at for at in numbered if _DIGIT.search(words[at].text)}
    for start in sorted({max(0, at - back) for at in numbered for back in (0, 1, 2)}):
        joined, plain_words, has_digit = "", 0, False
        for end in range(start, len(words)):
            plain_words += end not in numbered
            if not words[end].text or plain_words > _WORDS_OF_A_STREET:
                break
            joined += words[end].text
            has_digit |= end in numbered
            if has_digit and len(joined) >= _SHORTEST and (start in numbered or end in numbered):
                yield joined[-_LONGEST:], words[start : end + 1]
            if not plain_words and is_long_number(joined[-_LAST_DIGITS:]):
                yield joined[-_LAST_DIGITS:], words[start : end + 1]
            if len(joined) >= 2 * _LONGEST:
                break


def _addresses(words: list[_Word], text: str) -> _Keyed:
    words = [word for word in words if word.text != "dot"]
    for at, word in enumerate(words[:-1]):
        if word.text in ("@", "at"):
            first = max(0, at - _WORDS_OF_A_MAILBOX)
            for start in range(first, at):
                part = words[start : at + 2]
                # The end of a mailbox is another mailbox.
                is_whole = start == first or text[part[0].start - 1] not in "._-+"
                if is_whole and all(each.text for each in part):
                    key = _address_key([each.text for each in part[:-2]], part[-1].text)
                    rest = _REST_OF_A_DOMAIN.match(text, part[-1].end)
                    yield key, [*part, _Word("", *rest.span())] if rest else part


def _address_key(mailbox: Sequence[str], host: str) -> str:
    return f"{''.join(mailbox)}@{host}"


def _names(words: list[_Word], text: str, new: set[str]) -> _Keyed:
    """Pairs of words, over any initial between them, and single words that are no everyday ones."""

    def stands_out(word: _Word) -> bool:
        return word.text in new and (
            len(new) <= _FEW_NEW_WORDS or text[word.start].isupper() or word.text in unusual
        )

    def is_name(word: _Word) -> bool:
        is_capitalised = word.text in new and text[word.start].isupper()
        return is_capitalised and word.text not in word_list("title")

    unusual = {word for word in new if word.isalpha() and not is_ordinary_word(word)}
    words = [word for word in words if len(word.text) != 1]
    for before, (word, following) in zip([words[-1], *words], pairwise(words), strict=False):
        if word.text in unusual and not (is_name(before) or is_name(following)):
            yield SURNAME + word.text, [word]
        if word.text in unusual and len(word.text) >= _SHORTEST:
            yield word.text, [word]
        if (stands_out(word) or stands_out(following)) and (
            word.text.isalpha() and following.text.isalpha()
        ):
            yield pair_key(word.text, following.text), [word, following]
