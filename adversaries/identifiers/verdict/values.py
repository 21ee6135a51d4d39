"""The verdict on names, numbers and addresses that are known by their text, such as gold labels."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate

import numpy as np

from adversaries.identifiers.dates import month_number
from adversaries.identifiers.tokens import WORD_START, vocabulary
from adversaries.identifiers.verdict.judging import Verdicts, telling_words
from adversaries.identifiers.verdict.numbers import DISTINCTIVE, own_part
from adversaries.identifiers.verdict.survival import IdentifierVerdict, Survival, whole_at, worst
from adversaries.identifiers.words import is_ordinary_word
from adversaries.lexicon.names import name_use
from adversaries.text.english import COMMON_WORDS
from adversaries.text.exposure import TITLES
from adversaries.text.letters import fold
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from adversaries.text.spans import Span

ByValue = dict[str, IdentifierVerdict]

_SHORTEST_CODE = 4
_SHORTEST_HANDLE = 5
_LONGEST_NAME = 8
_NO_LETTER = re.compile(r"[\W_]+")
_CODED = re.compile(r"[\d@]")
_IN_A_HANDLE = re.compile(r"[@#_]\w+|\w+[@_0-9]")
_OPENING = re.compile(r"(?:^|[.!?\n])\W*$")


def judge_values(original: str, output: str, values: Iterable[str]) -> ByValue:
    known = KnownValues(original, values)
    return known.in_output(output, known.verdicts(output))


class KnownValues:
    def __init__(self, original: str, values: Iterable[str]) -> None:
        self._text, self._values = original, set(values)

    def verdicts(self, output: str, claimed: Iterable[Span] | None = None) -> Verdicts:
        """On each stretch of the original that spells a value, or a word of a name."""
        kinds = dict.fromkeys(self._mentions.spans(), "")
        return Verdicts(self._text, output, kinds, direct=kinds, claimed=claimed, by_mention=True)

    def in_original(self) -> ByValue:
        """What unchanged text gives away. A label need not be spelt there."""
        return _with_whole(self._mentions.judged(whole_at), self._text, self._unspelt)

    def in_output(self, output: str, verdicts: Verdicts) -> ByValue:
        found = self._mentions.judged(verdicts.__getitem__)
        # One word may be an ordinary one too, so it is only followed from where it was a name.
        moved = {value for value in found if not found[value].is_whole and len(words_of(value)) > 1}
        wanted = self._unspelt | moved if verdicts.exposure.has_additions else self._unspelt
        return _with_whole(found, output, wanted)

    @cached_property
    def _mentions(self) -> "_Mentions":
        return _Mentions(PlainText.of(self._text if self._values else ""), self._values)

    @cached_property
    def _unspelt(self) -> set[str]:
        return {value for value in self._values if not self._mentions.has_whole(value)}


def _with_whole(found: ByValue, text: str, values: set[str]) -> ByValue:
    """With those of the values that the text spells whole, as it is or with its disguises off."""
    readings = [PlainText.of(text), *[recover(text)] * bool(recover(text).undone)] if values else []
    for reading in readings:
        mentions = _Mentions(reading, values)
        found |= {v: seen for v, seen in mentions.judged(whole_at).items() if mentions.has_whole(v)}
    return found


class _Mentions:
    """Where a text spells each value, however it is punctuated. Offsets point into its source."""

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
        # The words of `names`, in whosever name.
        self.in_names: dict[str, list[Span]] = {}
        self._named: set[int] = set()
        for value in values:
            if _CODED.search(value):
                self.codes[value] = self._code(value)
            else:
                self.names[value] = self._whole_name(value)
                for word, spans in self.names[value].items():
                    self.in_names.setdefault(word, []).extend(spans)
        for word in {word for name in self.names for word in words_of(name) if word[1:]}:
            self.lone_words[word] = self._alone(word)

    def spans(self) -> list[Span]:
        groups = self.codes, self.in_names, self.lone_words, self.whole_names
        return sorted({span for group in groups for spans in group.values() for span in spans})

    def judged(self, judge: Callable[[Span], IdentifierVerdict]) -> ByValue:
        def first_left(spans: Sequence[Span]) -> Sequence[Span]:
            left = (each for each in map(judge, spans) if each.survival is Survival.SURVIVES)
            return next(left, IdentifierVerdict()).places

        found = {value: worst(map(judge, spans)) for value, spans in self.codes.items()}
        alone = cache(lambda word: first_left(self.lone_words.get(word, ())))
        borrowed = cache(lambda word: first_left(self.in_names.get(word, ())))
        for value, words in self.names.items():
            own = words_of(value)
            shown = {word: first_left(words.get(word, ())) or alone(word) for word in own}
            if not words and any(shown.values()):
                # "Ana and Luis Ruiz" has Ana's surname too.
                shown = {word: spans or borrowed(word) for word, spans in shown.items()}
            read = frozenset(word for word in own if shown[word])
            places = sorted({place for word in read for place in shown[word]})
            by_words = IdentifierVerdict(Survival.SURVIVES, places, read == set(own), read)
            is_read = read and (by_words.is_whole or any(telling_words(list(read), "name")))
            found[value] = by_words if is_read else worst(map(judge, self.whole_names[value]))
        return found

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
        free = (start for start in self._occurrences(word) if start not in self._named)
        starts = [start for start in free if self._stands_alone(start, start + len(word))]
        sure = [start for start in starts if self._reads_as_a_name(word, start)]
        chosen = sure if sure or word in self.in_names else starts
        return [self._span(start, len(word)) for start in chosen]

    def _stands_alone(self, start: int, end: int) -> bool:
        """Or with an initial, in a handle such as `@ruiza`."""
        if " " in self._plain.text[self._places[start] : self._places[end - 1]]:
            return False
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
