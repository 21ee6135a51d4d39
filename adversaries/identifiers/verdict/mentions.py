"""Where a text spells a name, a number or an e-mail address, however it is punctuated."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

import numpy as np

from adversaries.identifiers import is_ordinary_word, month_number
from adversaries.identifiers.tokens import WORD_START, vocabulary
from adversaries.identifiers.verdict.numbers import DISTINCTIVE, own_part
from adversaries.lexicon.names import name_use
from adversaries.text import fold
from adversaries.text.english import COMMON_WORDS
from adversaries.text.exposure import TITLES
from adversaries.text.plain import PlainText
from adversaries.text.spans import Span

_SHORTEST_CODE = 4
_SHORTEST_HANDLE = 5
_LONGEST_NAME = 8
_NO_LETTER = re.compile(r"[\W_]+")
_CODED = re.compile(r"[\d@]")
_IN_A_HANDLE = re.compile(r"[@#_]\w+|\w+[@_0-9]")
_OPENING = re.compile(r"(?:^|[.!?\n])\W*$")


class Mentions:
    """Offsets point into the text as it was given."""

    def __init__(self, text: PlainText, values: Iterable[str]) -> None:
        self._plain = text
        table = {ord(each): each.isalnum() for each in set(text.text)}
        self._places = np.flatnonzero(np.frombuffer(text.text.translate(table).encode(), np.uint8))
        self._letters = _NO_LETTER.sub("", text.text).lower()
        # Each number or address; each word of a name, where it stands with the rest of that name;
        # and each such word where it stands alone, which is then anybody's who has it.
        self.codes: dict[str, list[Span]] = {}
        self.names: dict[str, dict[str, list[Span]]] = {}
        self.lone_words: dict[str, list[Span]] = {}
        self.whole_names: dict[str, list[Span]] = {}
        self._named: set[int] = set()
        for value in values:
            if not _CODED.search(value):
                self.names[value] = self._whole_name(value)
            else:
                self.codes[value] = self._code(value)
        # The same words, in whosever name.
        self.in_names: dict[str, list[Span]] = {}
        for words in self.names.values():
            for word, spans in words.items():
                self.in_names.setdefault(word, []).extend(spans)
        for word in {word for name in self.names for word in words_of(name) if word[1:]}:
            self.lone_words[word] = self._alone(word)

    def spans(self) -> list[Span]:
        words = [spans for words in self.names.values() for spans in words.values()]
        groups = (
            *self.codes.values(),
            *words,
            *self.lone_words.values(),
            *self.whole_names.values(),
        )
        return sorted({span for spans in groups for span in spans})

    def has_whole(self, value: str) -> bool:
        if value in self.names and len(words_of(value)) == 1:
            return bool(self.lone_words.get(words_of(value)[0]))
        return bool(self.names.get(value) or self.codes.get(value))

    def _code(self, value: str) -> list[Span]:
        """Also without a country code, a trunk prefix, leading letters or an extension."""
        whole, own = ("".join(words_of(each)) for each in (value, own_part(value)))
        forms = [whole] * (len(whole) >= _SHORTEST_CODE)
        forms += [own] * (len(own) >= DISTINCTIVE and "@" not in value)
        found: list[Span] = []
        taken: set[int] = set()
        for form in dict.fromkeys(forms):
            for start in self._starts(form, open_start=len(form) > DISTINCTIVE):
                if start not in taken:
                    taken.update(range(start, start + len(form)))
                    found.append(self._span(start, len(form)))
        return found

    def _whole_name(self, name: str) -> dict[str, list[Span]]:
        words, whole = words_of(name), self.whole_names.setdefault(name, [])
        found: dict[str, list[Span]] = {}
        taken: set[int] = set()
        for form in _orders(words):
            for start in self._starts("".join(form)):
                starts = list(accumulate(map(len, form[:-1]), initial=start))
                # "Ana Ruiz. Ana" is not also "Ruiz, Ana".
                if taken.isdisjoint(starts):
                    taken.update(starts)
                    whole.append(self._span(start, sum(map(len, form))))
                    for word, at in zip(form, starts, strict=True):
                        found.setdefault(word, []).append(self._span(at, len(word)))
        self._named |= taken
        return {word: spans for word, spans in found.items() if word in words}

    def _alone(self, word: str) -> list[Span]:
        starts = [
            start
            for start in self._occurrences(word)
            if start not in self._named
            and self._stands_alone(start, start + len(word))
            and " " not in self._written(start, len(word))
        ]
        sure = [start for start in starts if self._reads_as_a_name(word, start)]
        chosen = sure if sure or word in self.in_names else starts
        return [self._span(start, len(word)) for start in chosen]

    def _stands_alone(self, start: int, end: int) -> bool:
        """Or with an initial, in a handle such as `@ruiza`."""
        opens, closes = self._is_edge(start), self._is_edge(end)
        if opens == closes or end - start < _SHORTEST_HANDLE:
            return opens and closes
        start, end = start - closes, end + opens
        if not (self._is_edge(start) and self._is_edge(end)):
            return False
        at = int(self._places[start])
        return bool(_IN_A_HANDLE.search(self._plain.text, max(0, at - 1), at + end - start + 1))

    def _reads_as_a_name(self, word: str, start: int) -> bool:
        """Unlike the colour brown, "Will you" and "3 May"."""
        text, at = self._plain.text, int(self._places[start])
        before, around = text[max(0, at - 5) : at], text[max(0, at - 2) : at + len(word) + 2]
        if text[at].islower():
            return bool(_IN_A_HANDLE.search(around)) or not _is_also_a_word(word)
        if month_number(word) and any(map(str.isdigit, around)):
            return False
        return not (word in COMMON_WORDS and _OPENING.search(before))

    def _starts(self, form: str, *, open_start: bool = False) -> Iterator[int]:
        for start in self._occurrences(form):
            if self._is_edge(start + len(form)) and (open_start or self._is_edge(start)):
                yield start

    def _occurrences(self, form: str) -> Iterator[int]:
        start = self._letters.find(form)
        while start >= 0:
            yield start
            start = self._letters.find(form, start + (1 if len(form) < DISTINCTIVE else len(form)))

    def _is_edge(self, at: int) -> bool:
        """Between words, in `AnaRuiz` and `ruiz92`, and anywhere in a script without capitals."""
        if not 0 < at < len(self._places) or self._places[at] - self._places[at - 1] > 1:
            return True
        place = int(self._places[at])
        before, after = self._plain.text[place - 1], self._plain.text[place]
        if before.isdigit() or after.isdigit():
            return before.isdigit() != after.isdigit()
        return not (after.islower() or (before + after).isupper()) or before == before.swapcase()

    def _written(self, start: int, size: int) -> str:
        return self._plain.text[self._places[start] : self._places[start + size - 1] + 1]

    def _span(self, start: int, size: int) -> Span:
        return self._plain.span(int(self._places[start]), int(self._places[start + size - 1]) + 1)


@lru_cache(maxsize=4096)
def words_of(value: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]+", re.sub(r"['’]", "", fold(value)))
    return tuple(words[1:] if len(words) > 1 and words[0] in TITLES else words)


def _is_also_a_word(word: str) -> bool:
    """Also a surname such as Brown or Hill, which is more often written with a capital."""
    use = name_use(word)
    is_known = WORD_START + word in vocabulary() and not (use.male or use.female)
    return is_known or is_ordinary_word(word)


def _orders(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Ana M. Ruiz; Ana Ruiz; Ruiz, Ana M.; Ruiz Ana; aruiz."""
    if not 1 < len(words) <= _LONGEST_NAME:
        return []
    first, last = words[0], words[-1]
    orders = [words, (first, last), (last, *words[:-1]), (last, first)]
    return list(dict.fromkeys(orders + [(first[0], last)] * (len(last) + 1 >= _SHORTEST_HANDLE)))
