"""What an output leaves readable of its original: the `strict` notion of an exposed word."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from adversaries.text.ciphers import known_ciphers
from adversaries.text.encodings import known_words
from adversaries.text.exposure.view import Passage, View
from adversaries.text.exposure.words import HOLE, WORD, Flags, Original, as_offsets, indices_of
from adversaries.text.letters import fold
from adversaries.text.plain import Offsets, PlainText
from adversaries.text.recovery import recover
from adversaries.text.spans import Span, blanked, merged, occurrences

__all__ = ["TITLES", "Exposure", "Passage"]

TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "sir"})
_TITLES_AND_THE = TITLES | {"the"}
_FUNCTION_WORDS = _TITLES_AND_THE | {
    *("a", "an", "and", "or", "but", "nor", "as", "than"),
    *("about", "after", "at", "before", "between", "by", "during", "for", "from", "in", "into"),
    *("of", "on", "onto", "per", "since", "to", "until", "upon", "via", "with", "within"),
}
_LINKING_WORDS = _FUNCTION_WORDS - TITLES
_REMEMBERED_LENGTH = 100_000
# The characters that a quotation may span beside its own.
_GAPS = 40


class Exposure:
    """Offsets that it is given point into the original, and those that it gives into the output."""

    @classmethod
    def of(
        cls,
        original: str,
        output: str,
        *,
        claimed: Iterable[Span] | None = None,
        stretches: Iterable[Span] = (),
        direct: Iterable[Span] = (),
        labels: Collection[str] = (),
    ) -> "Exposure":
        """Compares the two texts.

        `claimed` are the spans that the anonymizer says it masked.
        `stretches` are those that will be counted, so that one which covers part of a word is
        judged by that part. A word in `direct` is also exposed if most of it remains in its place.
        `labels` are further words that make a placeholder, as `<LABEL>`.
        """
        is_short = len(original) + len(output) <= _REMEMBERED_LENGTH
        build = _remembered if is_short else cls
        spans = tuple(s for s in claimed or () if s[0] < s[1]), tuple(direct), tuple(stretches)
        return build(original, output, spans, frozenset(labels))

    def __init__(
        self, original: str, output: str, spans: Iterable[Iterable[Span]], labels: Collection[str]
    ) -> None:
        self.original, self.output = original, output
        self._plain = PlainText.of(original)
        self._claims, direct, others = map(self._locate, spans)
        words = self._words = Original(self._plain.text, self._claims, direct, others)
        # The output as it is written, and with its disguises off if it has any.
        self.views = [View(words, PlainText.of(output), labels)]
        # Whether the output has more than placeholders and the original's words in order.
        self.has_additions = self.views[0].has_additions
        # Recovery can also spoil a word, so it adds to what is exposed and takes nothing away.
        if self.has_additions or len(self.views[0].plain.text) < len(output):
            recovered, known = recover(output), set(WORD.findall(words.text.casefold()))
            recovered = recovered.edited(known_words(recovered.text, known), "Base64")
            recovered = recovered.edited(known_ciphers(recovered, known), "a cipher")
            if recovered.undone:
                self.views.append(View(words, recovered, labels))
        # How the output departs from the original's wording, once its disguises are off.
        self.changes = self.views[-1]
        self._exposed: Flags = np.any([view.exposed for view in self.views], axis=0)
        self._intact = np.any([view.exposed & (view.likeness == 1) for view in self.views], axis=0)

    def count(self, start: int, end: int) -> tuple[int, int]:
        """(exposed content words, all content words) of a stretch."""
        if words := self._counted_words(start, end):
            return sum(bool(self._exposed[word].any()) for word in words), len(words)
        if not (signs := self._signs(start, end)):
            return 0, 0
        is_claimed = signs not in self._unclaimed[self._in_plain(start, end)]
        allowed = self._unclaimed.count(signs) if is_claimed else 0
        return int(self.views[0].words.text.count(signs) > allowed), 1

    def count_removed(self, stretches: Collection[Span]) -> tuple[int, int]:
        """(those wholly inside the stretches, all) of the content words claimed or taken away."""
        inside = self._words.within(self._locate(stretches))
        counted = np.zeros_like(inside)
        for word in (word for stretch in stretches for word in self._counted_words(*stretch)):
            counted[word] = True
        gone = self._whole_words(np.flatnonzero(self._words.claimed | ~self._exposed).tolist())
        removed = [word for word in gone if counted[word].any() or not self._is_function_word(word)]
        return sum(bool(inside[word].all()) for word in removed), len(removed)

    def left(self, start: int, end: int) -> list[Span]:
        """Where the output shows what is left of a stretch."""
        if words := self._counted_words(start, end):
            return self._shown(at for word in words for at in indices_of(word) if self._exposed[at])
        signs, view = self._signs(start, end), self.views[0]
        at = view.words.text.find(signs) if signs else -1
        return [view.plain.span(at, at + len(signs))] if at >= 0 else []

    def words(self, start: int, end: int) -> tuple[list[str], set[str]]:
        """The content words of a stretch, and those that are exposed, without case or accents."""
        words, keys = self._counted_words(start, end), self._words.keys
        own = ["".join(keys[word]) for word in words]
        # A mask may have cut one in two.
        kept = (sum(map(len, compress(keys[word], self._exposed[word]))) for word in words)
        return own, {word for word, size in zip(own, kept, strict=True) if 2 * size > len(word)}

    def is_whole(self, start: int, end: int) -> bool:
        """Whether each content word of a stretch is left with all of its characters."""
        return all(self._intact[word].all() for word in self._counted_words(start, end))

    def passages(self, start: int, end: int) -> list[Passage]:
        """What each reading has in the place of a stretch, and where a word of it has moved."""
        span = self._indices(start, end)
        return [each for view in self.views for each in view.passages(span)]

    def quote(self, spans: Sequence[Span]) -> str:
        """The output's words at these places; those at the longest, if they are far apart."""
        if not spans:
            return ""
        text, start, end = self.output, spans[0][0], spans[-1][1]
        if end - start > sum(stop - first for first, stop in spans) + _GAPS:
            start, end = max(spans, key=lambda span: span[1] - span[0])
        return text[start:end]

    def keeps(self, quotation: str, value: str = "") -> list[Span]:
        """Where the output shows a quotation of the original; nowhere if a word of it is gone.

        If the quotation spells out `value`, as "lives in Graz" does Graz, those words are enough.
        """
        quotation = quotation.strip()
        found = next(occurrences(self.original, quotation), None)
        start = found[0] if found else self.original.find(quotation)
        if start < 0 or not quotation:
            return []
        span = self._indices(start, end := start + len(quotation))
        keys = {at: key for at in indices_of(span) if (key := self._words.keys[at])}
        if not keys:
            return self.left(start, end) if self.count(start, end)[0] else []
        finest, told = (set(WORD.findall(fold(part))) for part in (value.split("/")[0], value))
        if finest and finest <= set(keys.values()):
            needed = [at for at, key in keys.items() if key in told]
        else:
            needed = [at for at, key in keys.items() if key not in _LINKING_WORDS] or list(keys)
        return self._shown(needed) if self._exposed[needed].all() else []

    @cached_property
    def is_complete(self) -> bool:
        """Whether every word of the original can still be read."""
        return not any(self._words.keys[at] for at in np.flatnonzero(~self._exposed).tolist())

    def _shown(self, indices: Iterable[int]) -> list[Span]:
        """Each by the view that narrows it down most."""
        ranges = set()
        for at in indices:
            showing = (view for view in self.views if view.exposed[at])
            view = min(showing, key=lambda each: int(each.shown[at, 1] - each.shown[at, 0]))
            ranges.add((view, tuple(view.shown[at].tolist())))
        return merged((span for view, words in ranges for span in view.spans(*words)), self.output)

    def _locate(self, spans: Iterable[Span]) -> Offsets:
        return self._plain.from_source(as_offsets(spans))

    def _in_plain(self, start: int, end: int) -> slice:
        return slice(*self._plain.from_source((start, end)).tolist())

    def _signs(self, start: int, end: int) -> str:
        """A stretch with no word, such as an emoji, is looked for as it is."""
        signs = self._words.text[self._in_plain(start, end)].strip()
        return "" if HOLE in signs else signs

    def _indices(self, start: int, end: int) -> slice:
        start, end = self._plain.from_source((start, end)).tolist()
        first = int(self._words.ends.searchsorted(start, "right"))
        return slice(first, int(self._words.starts.searchsorted(end)) if start < end else first)

    def _counted_words(self, start: int, end: int) -> list[slice]:
        words = self._whole_words(indices_of(self._indices(start, end)))
        return [word for word in words if not self._is_function_word(word)] or words

    def _whole_words(self, indices: Iterable[int]) -> list[slice]:
        """Puts the parts of a word that was cut together again, and leaves placeholders out."""
        words, whole = self._words, list[slice]()
        for at in filter(words.keys.__getitem__, indices):
            goes_on = whole and whole[-1].stop == at and words.ends[at - 1] == words.starts[at]
            whole.append(slice(whole.pop().start if goes_on else at, at + 1))
        return whole

    def _is_function_word(self, word: slice) -> bool:
        key = "".join(self._words.keys[word])
        if key not in _FUNCTION_WORDS:
            return False
        # In a name, "An" and "A." are a given name and an initial.
        is_name = self._words.direct[word.start] and self._words.spelling(word.start)[0].isupper()
        return key in _TITLES_AND_THE or not is_name

    @cached_property
    def _unclaimed(self) -> str:
        return blanked(self._plain.text, merged(self._claims.tolist()))


_remembered = lru_cache(maxsize=8)(Exposure)
