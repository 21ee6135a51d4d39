"""Decides, for each word of the original, whether the output still shows it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, filterfalse

import numpy as np
from rapidfuzz.distance import LCSseq

from adversaries.support.errors import DocumentError
from adversaries.text.exposure.disguises import Search, jumbled
from adversaries.text.exposure.remains import Remains
from adversaries.text.exposure.streams import Stream, readings
from adversaries.text.exposure.words import Flags, Words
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


@dataclass(frozen=True, slots=True)
class _Place:
    """What lies between two landmarks: words of the original, and what stands for them."""

    before: range
    after: range


class WordComparison:
    """`exposed` has the verdicts, and `accounted` the output's words that the original explains.

    For each word of the original, `likeness` is how much of it is left, `shown` the range of output
    words that show it, and `place` the range of those that stand where it stood. For each
    word of the output, `partners` has the original's word that it is aligned with, or -1.
    """

    def __init__(
        self, original: Words, output: Words, unmasked_output: str, claimed: Flags, direct: Flags
    ) -> None:
        """`unmasked_output` is the output's text with its placeholders still in it."""
        self._original, self._output, self._unmasked_output = original, output, unmasked_output
        self._claimed, self._direct = claimed, direct
        self.exposed = np.zeros(len(original.keys), dtype=np.bool_)
        self.accounted = np.array([not key for key in output.keys], dtype=np.bool_)
        self.likeness = np.ones(len(original.keys))
        self.shown: Offsets = np.full((len(original.keys), 2), -1)
        self.partners = np.full(len(output.keys), -1)
        # Before the alignment too, which is slowest on texts that share nothing.
        self._known = {"", *original.keys}
        _refuse_too_many(output, filterfalse(self._known.__contains__, output.keys))
        places = list(self._places(self._align()))
        self.place = self.shown.copy()
        for place in places:
            self.place[place.before.start : place.before.stop] = place.after.start, place.after.stop
        changed = [place for place in places if not self._settle_as_respaced(place)]
        _refuse_too_many(output, compress(output.keys, (~self.accounted).tolist()))
        self._expose_moved()
        self._expose_repeated_claims()
        rewritten = [place for place in changed if self._has_new_words(place)]
        self._expose_disguised(rewritten)
        for place in rewritten:
            self._expose_remains(place)
        for place in changed:
            self._expose_bracketed(place)
        self.shown = np.where(self.shown < 0, self.place, self.shown)

    def _align(self) -> list[SharedRun]:
        keys = self._original.keys.copy()
        for index in np.flatnonzero(self._claimed).tolist():
            keys[index] = ""
        blocks = align_words(tuple(keys), tuple(self._output.keys))
        for block in blocks:
            self.exposed[block.left : block.left + block.size] = True
            self.accounted[block.right : block.right + block.size] = True
            partners = np.arange(block.right, block.right + block.size)
            self.partners[partners] = partners + block.left - block.right
            self.shown[block.left : block.left + block.size] = partners[:, np.newaxis] + (0, 1)
        return blocks

    def _places(self, blocks: list[SharedRun]) -> Iterator[_Place]:
        keys = self._original.keys
        landmarks = [
            block
            for block in blocks
            if max(map(len, keys[block.left : block.left + block.size])) + (block.size > 1)
            >= _LANDMARK
        ]
        left = right = 0
        for block in [*landmarks, SharedRun(len(keys), len(self._output.keys), 0)]:
            if block.left > left or block.right > right:
                yield _Place(range(left, block.left), range(right, block.right))
            left, right = block.left + block.size, block.right + block.size

    def _has_new_words(self, place: _Place) -> bool:
        return not self.accounted[place.after.start : place.after.stop].all()

    def _spelt(self, indices: Iterable[int]) -> Stream:
        keys = self._original.keys
        return Stream.of([self._original.spelling(index) for index in indices if keys[index]])

    def _after(self, place: _Place) -> list[Stream]:
        start, end = self._output.stretch(place.after)
        return readings(self._output.text[start:end])

    def _settle_as_respaced(self, place: _Place) -> bool:
        """If the place has the same characters as before, all of it is exposed."""
        if not place.before or not self._has_new_words(place):
            return False
        before = slice(place.before.start, place.before.stop)
        after = slice(place.after.start, place.after.stop)
        same = "".join(self._original.keys[before]) == "".join(self._output.keys[after])
        if same or self._spelt(place.before).shapes in (each.shapes for each in self._after(place)):
            self.exposed[before] = self.accounted[after] = True
            if len(place.before) == len(place.after):
                self.shown[before] = np.array(place.after)[:, np.newaxis] + (0, 1)
            return True
        return False

    def _hidden(self) -> list[int]:
        keys = self._original.keys
        return [index for index in np.flatnonzero(~self.exposed).tolist() if keys[index]]

    def _expose_moved(self) -> None:
        loose = {self._output.keys[at]: at for at in np.flatnonzero(~self.accounted).tolist()}
        if not loose:
            return
        keys, hidden = self._original.keys, self._hidden()
        new = [key for key in loose if key not in self._known]
        reordered = jumbled({keys[index] for index in hidden}, new)
        for index in hidden:
            if keys[index] in loose and not self._claimed[index]:
                self._expose_at(index, loose[keys[index]])
            elif written := reordered.get(keys[index]):
                self._expose_at(index, loose[written])

    def _expose_at(self, index: int, at: int) -> None:
        self.exposed[index], self.shown[index] = True, (at, at + 1)

    def _expose_repeated_claims(self) -> None:
        """A claim is void if the output has the word more often than the unclaimed text did."""
        if not self._claimed.any():
            return
        keys = self._original.keys
        allowed = Counter(compress(keys, (~self._claimed).tolist()))
        present = Counter(self._output.keys)
        repeated = [
            index
            for index in self._hidden()
            if self._claimed[index] and present[keys[index]] > allowed[keys[index]]
        ]
        if not repeated:
            return
        # Where a word stands several times, an unexplained one is the likeliest to be this one.
        order = np.argsort(~self.accounted, kind="stable").tolist()
        standing = {self._output.keys[at]: at for at in order}
        for index in repeated:
            self._expose_at(index, standing[keys[index]])

    def _expose_disguised(self, places: list[_Place]) -> None:
        if not places:
            return
        keys, hidden = ["", *self._original.keys, ""], self._hidden()
        spellings = [self._original.spelling(index) for index in hidden]
        search = Search(
            {(keys[at], word, keys[at + 2]) for at, word in zip(hidden, spellings, strict=True)}
        )
        found_in: dict[str, range] = {}
        for place in places if hidden else ():
            for stream in self._after(place):
                found_in |= dict.fromkeys(search.read(stream), place.after)
        for index, word in zip(hidden, spellings, strict=True):
            if word in found_in:
                self.exposed[index] = True
                self.shown[index] = found_in[word].start, found_in[word].stop
                self._narrow_down(index, found_in[word])

    def _expose_remains(self, place: _Place) -> None:
        if self.exposed[place.before.start : place.before.stop].all():
            return
        before = self._original.keys[place.before.start : place.before.stop]
        after = self._output.keys[place.after.start : place.after.stop]
        # The "and" that stayed is not what is left of Ana. A lone letter may be shared by chance.
        settled = {key for key in set(before).intersection(after) if len(key) > 1} | {""}
        indices = [at for at, key in zip(place.before, before, strict=True) if key not in settled]
        others = [at for at, key in zip(place.after, after, strict=True) if key not in settled]
        remains = Remains(self._spelt(indices), Stream.of(list(map(self._output.spelling, others))))
        for number, index in enumerate(indices):
            if self.exposed[index]:
                continue
            if self._direct[index]:
                self.likeness[index] = remains.contains(number) or remains.likeness(number)
                self.exposed[index] = self.likeness[index] > _MOST
            elif self._original.keys[index].isalpha():
                self.exposed[index] = remains.likeness(number) >= _MISSPELT
            if self.exposed[index]:
                self._narrow_down(index, others)

    def _narrow_down(self, index: int, others: Sequence[int]) -> None:
        """Points to those of the output's words that are like this one."""
        if len(others) > _FEW:
            return
        form = shape(self._original.keys[index][:_LONGEST_COMPARED])
        parts = {at: shape(self._output.keys[at][:_LONGEST_COMPARED]) for at in others}
        alike = [
            at
            for at, part in parts.items()
            if LCSseq.similarity(form, part) > _MOST * min(len(form), len(part))
        ]
        if alike:
            self.shown[index] = alike[0], alike[-1] + 1

    def _expose_bracketed(self, place: _Place) -> None:
        """`[DOCTOR]` for "doctor" and `[AGE_45]` for "45" only look like placeholders."""
        if not 0 < len(place.before) <= _LONGEST_LABEL:
            return
        hidden = [index for index in place.before if not self.exposed[index]]
        start, end = self._output.stretch(place.after)
        label = [
            word
            for match in BRACKETED.finditer(self._unmasked_output, start, end)
            for word in label_words(match["label"])
        ]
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
