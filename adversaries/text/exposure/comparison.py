"""Decides, for each word of the original, whether the output still shows it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, filterfalse
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import LCSseq

from adversaries.support.errors import DocumentError
from adversaries.text.exposure.disguises import Remains, Search, Stream, jumbled
from adversaries.text.exposure.words import WORD, Original, Words, indices_of, read_output
from adversaries.text.letters import shape
from adversaries.text.placeholders import BRACKETED, KIND_WORDS, label_words
from adversaries.text.plain import Offsets
from adversaries.text.sequences import SharedRun, align_words

# A direct identifier is exposed by more than this much of itself.
_MOST = 0.5
# Any other word is, if it has only a slip of the pen. Numbers that differ say something else.
_MISSPELT = 0.8
# An aligned block with no word this long may be a chance match among scattered letters.
_LANDMARK = 4
# In words, with the small ones round it.
_LONGEST_LABEL = 4
# Bounds on the search for the words that show what is left of one.
_FEW, _LONGEST_COMPARED = 30, 200
# Characters of an output that are not its original's, in its order. Each is searched for disguises.
MOST_NEW = 1_000_000
_LEET_SIGN = re.compile(r"[@$!|+€]")
_WORD_OR_SIGN = regex.compile(rf"{WORD.pattern}|{_LEET_SIGN.pattern}")


class _Place(NamedTuple):
    """What lies between two landmarks: words of the original, and what stands for them."""

    before: slice
    after: slice


class WordComparison:
    """`exposed` has the verdicts, and `accounted` the output's words that the original explains.

    For each word of the original, `likeness` is how much of it is left, `shown` the range of output
    words that show it, and `place` the range of those that stand where it stood. For each
    word of the output, `partners` has the original's word that it is aligned with, or -1.
    """

    def __init__(self, original: Original, plain_output: str) -> None:
        self._original, self._plain_output = original, plain_output
        self.words = output = read_output(plain_output, original)
        self.exposed = np.zeros(len(original.keys), dtype=np.bool_)
        self.accounted = np.array([not key for key in output.keys], dtype=np.bool_)
        self.likeness = np.ones(len(original.keys))
        self.shown: Offsets = np.full((len(original.keys), 2), -1)
        self.partners = np.full(len(output.keys), -1)
        # Before the alignment too, which is slowest on texts that share nothing.
        _refuse_too_many(output, filterfalse(original.vocabulary.__contains__, output.keys))
        places = list(self._places(self._align()))
        self.place = self.shown.copy()
        for before, after in places:
            self.place[before] = after.start, after.stop
        changed = [place for place in places if not self._settle_as_respaced(place)]
        _refuse_too_many(output, compress(output.keys, ~self.accounted))
        self._expose_moved()
        self._expose_repeated_claims()
        rewritten = [place for place in changed if not self.accounted[place.after].all()]
        self._expose_disguised(rewritten)
        for place in rewritten:
            self._expose_remains(place)
        for place in changed:
            self._expose_bracketed(place)
        self.shown = np.where(self.shown < 0, self.place, self.shown)

    def _align(self) -> list[SharedRun]:
        keys = self._original.keys.copy()
        for index in np.flatnonzero(self._original.claimed).tolist():
            keys[index] = ""
        blocks = align_words(tuple(keys), tuple(self.words.keys))
        for left, right, size in blocks:
            self.partners[right : right + size] = np.arange(left, left + size)
        aligned = np.flatnonzero(self.partners >= 0)
        self.accounted[aligned] = self.exposed[self.partners[aligned]] = True
        self.shown[self.partners[aligned]] = aligned[:, np.newaxis] + (0, 1)
        return blocks

    def _places(self, blocks: list[SharedRun]) -> Iterator[_Place]:
        keys, from_left, from_right = self._original.keys, 0, 0
        for left, right, size in [*blocks, SharedRun(len(keys), len(self.words.keys), 0)]:
            if not size or max(map(len, keys[left : left + size])) + (size > 1) >= _LANDMARK:
                if left > from_left or right > from_right:
                    yield _Place(slice(from_left, left), slice(from_right, right))
                from_left, from_right = left + size, right + size

    def _spelt(self, indices: Iterable[int]) -> Stream:
        keys = self._original.keys
        return Stream([self._original.spelling(index) for index in indices if keys[index]])

    def _after(self, place: _Place) -> list[Stream]:
        """The words that stand there; and again with signs as letters, for `M@ri@`."""
        text = self.words.text[slice(*self.words.stretch(place.after))]
        patterns = (WORD, _WORD_OR_SIGN) if _LEET_SIGN.search(text) else (WORD,)
        return [Stream(pattern.findall(text)) for pattern in patterns]

    def _settle_as_respaced(self, place: _Place) -> bool:
        """If the place has the same characters as before, all of it is exposed."""
        before, after = place
        old, new = self._original.keys[before], self.words.keys[after]
        if not old or self.accounted[after].all():
            return False
        if "".join(old) != "".join(new):
            shapes = self._spelt(indices_of(before)).shapes
            if all(shapes != each.shapes for each in self._after(place)):
                return False
        self.exposed[before] = self.accounted[after] = True
        if len(old) == len(new):
            self.shown[before] = np.array(indices_of(after))[:, np.newaxis] + (0, 1)
        return True

    def _hidden(self) -> list[int]:
        keys = self._original.keys
        return [index for index in np.flatnonzero(~self.exposed).tolist() if keys[index]]

    def _expose_moved(self) -> None:
        loose = {self.words.keys[at]: at for at in np.flatnonzero(~self.accounted).tolist()}
        if not loose:
            return
        keys, hidden = self._original.keys, self._hidden()
        new = [key for key in loose if key not in self._original.vocabulary]
        reordered = jumbled({keys[index] for index in hidden}, new)
        for index in hidden:
            if keys[index] in loose and not self._original.claimed[index]:
                self._expose_at(index, loose[keys[index]])
            elif written := reordered.get(keys[index]):
                self._expose_at(index, loose[written])

    def _expose_at(self, index: int, at: int) -> None:
        self.exposed[index], self.shown[index] = True, (at, at + 1)

    def _expose_repeated_claims(self) -> None:
        """A claim is void if the output has the word more often than the unclaimed text did."""
        keys, claimed = self._original.keys, self._original.claimed
        if not claimed.any():
            return
        surplus = Counter(self.words.keys) - Counter(compress(keys, (~claimed).tolist()))
        if repeated := [at for at in self._hidden() if claimed[at] and surplus[keys[at]]]:
            # Where a word stands several times, an unexplained one is the likeliest to be this one.
            order = np.argsort(~self.accounted, kind="stable").tolist()
            standing = {self.words.keys[at]: at for at in order}
            for index in repeated:
                self._expose_at(index, standing[keys[index]])

    def _expose_disguised(self, places: list[_Place]) -> None:
        hidden = {at: self._original.spelling(at) for at in self._hidden()} if places else {}
        if not hidden:
            return
        keys = ["", *self._original.keys, ""]
        search = Search({(keys[at], word, keys[at + 2]) for at, word in hidden.items()})
        found_in: dict[str, slice] = {}
        for place in places:
            for stream in self._after(place):
                found_in |= dict.fromkeys(search.read(stream), place.after)
        for index, word in hidden.items():
            if after := found_in.get(word):
                self.exposed[index], self.shown[index] = True, (after.start, after.stop)
                self._narrow_down(index, indices_of(after))

    def _expose_remains(self, place: _Place) -> None:
        if self.exposed[place.before].all():
            return
        before, after = self._original.keys[place.before], self.words.keys[place.after]
        # The "and" that stayed is not what is left of Ana. A lone letter may be shared by chance.
        settled = {key for key in set(before).intersection(after) if len(key) > 1} | {""}
        indices = [at for at, key in enumerate(before, place.before.start) if key not in settled]
        others = [at for at, key in enumerate(after, place.after.start) if key not in settled]
        remains = Remains(self._spelt(indices), Stream(list(map(self.words.spelling, others))))
        for number, index in enumerate(indices):
            if self.exposed[index]:
                continue
            if self._original.direct[index]:
                self.likeness[index] = remains.contains(number) or remains.likeness(number)
                self.exposed[index] = self.likeness[index] > _MOST
            elif self._original.keys[index].isalpha():
                self.exposed[index] = remains.likeness(number) >= _MISSPELT
            if self.exposed[index]:
                self._narrow_down(index, others)

    def _narrow_down(self, index: int, others: Sequence[int]) -> None:
        """Points to those of the output's words that are like this one."""
        form, alike = shape(self._original.keys[index][:_LONGEST_COMPARED]), []
        for at in others if len(others) <= _FEW else ():
            part = shape(self.words.keys[at][:_LONGEST_COMPARED])
            if LCSseq.similarity(form, part) > _MOST * min(len(form), len(part)):
                alike.append(at)
        if alike:
            self.shown[index] = alike[0], alike[-1] + 1

    def _expose_bracketed(self, place: _Place) -> None:
        """`[DOCTOR]` for "doctor" and `[AGE_45]` for "45" only look like placeholders."""
        if not 0 < len(indices_of(place.before)) <= _LONGEST_LABEL:
            return
        hidden = [index for index in indices_of(place.before) if not self.exposed[index]]
        labels = BRACKETED.findall(self._plain_output, *self.words.stretch(place.after))
        label = label_words(" ".join(labels))
        told = [word for word in label if word not in KIND_WORDS and len(word) > 1]
        words = [self._original.keys[index] for index in hidden]
        if words in (told, label) and not KIND_WORDS.issuperset(words):
            self.exposed[hidden] = True


def _refuse_too_many(output: Words, new: Iterable[str]) -> None:
    if len(output.text) > MOST_NEW and sum(len(key) + 1 for key in new) > MOST_NEW:
        raise DocumentError(
            f"The output has over {MOST_NEW:,} characters of new or moved words, which is the most "
            "that is compared with an original. Split the document."
        )
