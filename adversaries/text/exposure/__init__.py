"""What an output leaves readable of its original: the `strict` notion of an exposed word."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from adversaries.text import fold
from adversaries.text.ciphers import known_ciphers
from adversaries.text.encodings import known_words
from adversaries.text.exposure.changes import Changes
from adversaries.text.exposure.passage import Passage
from adversaries.text.exposure.view import View
from adversaries.text.exposure.words import HOLE, WORD, Flags, as_offsets, read_original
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
    ) -> Exposure:
        """Compares the two texts.

        `claimed` are the spans that the anonymizer says it masked.
        `stretches` are those that will be counted, so that one which covers part of a word is
        judged by that part. A word in `direct` is also exposed if most of it remains in its place.
        `labels` are further words that make a placeholder, as `<LABEL>`.
        """
        is_short = len(original) + len(output) <= _REMEMBERED_LENGTH
        build = _remembered if is_short else cls
        spans = tuple(claimed or ()), tuple(stretches), tuple(direct)
        return build(original, output, *spans, frozenset(labels))

    def __init__(
        self,
        original: str,
        output: str,
        claimed: Iterable[Span],
        stretches: Iterable[Span],
        direct: Iterable[Span],
        labels: Collection[str],
    ) -> None:
        self.original, self.output = original, output
        self._plain = PlainText.of(original)
        self._claims = self._locate(s for s in claimed if s[0] < s[1])
        identifiers = self._locate(direct)
        cuts = np.concatenate([self._claims, self._locate(stretches), identifiers])
        words = self._words = read_original(self._plain, cuts.ravel())
        self._claimed, self._direct = words.within(self._claims), words.within(identifiers)
        as_written = View(words, PlainText.of(output), labels, self._claimed, self._direct)
        self._views = [as_written]
        # Recovery can also spoil a word, so it adds to what is exposed and takes nothing away.
        if as_written.has_additions or len(as_written.plain.text) < len(output):
            recovered, known = recover(output), set(WORD.findall(words.text.casefold()))
            recovered = recovered.edited(known_words(recovered.text, known), "Base64")
            recovered = recovered.edited(known_ciphers(recovered, known), "a cipher")
            if recovered.undone:
                self._views.append(View(words, recovered, labels, self._claimed, self._direct))
        self._exposed: Flags = np.any([view.comparison.exposed for view in self._views], axis=0)

    def count(self, start: int, end: int) -> tuple[int, int]:
        """(exposed content words, all content words) of a stretch."""
        start, end = self._in_plain(start, end)
        words = self._counted_words(start, end)
        if words:
            return sum(bool(self._exposed[word].any()) for word in words), len(words)
        # A stretch with no word, such as an emoji, is looked for as it is.
        signs = self._words.text[start:end].strip()
        if not signs or HOLE in signs:
            return 0, 0
        is_claimed = signs not in self._unclaimed[start:end]
        allowed = self._unclaimed.count(signs) if is_claimed else 0
        return int(self._views[0].words.text.count(signs) > allowed), 1

    def count_removed(self, stretches: Collection[Span]) -> tuple[int, int]:
        """(those wholly inside the stretches, all) of the content words claimed or taken away."""
        located = self._locate(stretches)
        inside = self._words.within(located)
        counted = np.zeros_like(inside)
        for start, end in located.tolist():
            for word in self._counted_words(start, end):
                counted[word] = True
        removed = [
            word
            for word in self._whole_words(np.flatnonzero(self._claimed | ~self._exposed).tolist())
            if counted[word].any() or not self._is_function_word(word)
        ]
        return sum(bool(inside[word].all()) for word in removed), len(removed)

    def left(self, start: int, end: int) -> list[Span]:
        """Where the output shows what is left of a stretch."""
        start, end = self._in_plain(start, end)
        words = self._counted_words(start, end)
        if not words:
            signs, view = self._words.text[start:end].strip(), self._views[0]
            at = view.words.text.find(signs) if signs and HOLE not in signs else -1
            return [view.plain.span(at, at + len(signs))] if at >= 0 else []
        telling = [at for word in words for at in range(word.start, word.stop) if self._exposed[at]]
        return self._shown(telling)

    def words(self, start: int, end: int) -> tuple[list[str], set[str]]:
        """The content words of a stretch, and those that are exposed, without case or accents."""
        words, keys = self._counted_words(*self._in_plain(start, end)), self._words.keys
        own = ["".join(keys[word]) for word in words]
        # A mask may have cut one in two.
        kept = (sum(map(len, compress(keys[word], self._exposed[word]))) for word in words)
        return own, {word for word, size in zip(own, kept, strict=True) if 2 * size > len(word)}

    def is_whole(self, start: int, end: int) -> bool:
        """Whether each content word of a stretch is left with all of its characters."""
        words = self._counted_words(*self._in_plain(start, end))
        return all(self._intact[word].all() for word in words)

    def readings(self) -> list[Passage]:
        """The output as it is written, and with its disguises off if it has any."""
        return [view.passage for view in self._views]

    def passages(self, start: int, end: int) -> list[Passage]:
        """What each reading has in the place of a stretch, and where a word of it has moved."""
        span = self._indices(*self._in_plain(start, end))
        return [each for view in self._views for each in view.passages(span)]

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
        found = next(occurrences(self.original, quotation.strip()), None)
        start = found[0] if found else self.original.find(quotation.strip())
        if start < 0 or not quotation.strip():
            return []
        end = start + len(quotation.strip())
        span = self._indices(*self._in_plain(start, end))
        keys = {at: key for at in range(span.start, span.stop) if (key := self._words.keys[at])}
        if not keys:
            return self.left(start, end) if self.count(start, end)[0] else []
        finest, told = (set(WORD.findall(fold(part))) for part in (value.split("/")[0], value))
        if finest and finest <= set(keys.values()):
            needed = [at for at, key in keys.items() if key in told]
        else:
            needed = [at for at, key in keys.items() if key not in _LINKING_WORDS] or list(keys)
        return self._shown(needed) if self._exposed[needed].all() else []

    @property
    def has_additions(self) -> bool:
        """Whether the output has more than placeholders and the original's words in order."""
        return self._views[0].has_additions

    @cached_property
    def is_complete(self) -> bool:
        """Whether every word of the original can still be read."""
        return not any(self._words.keys[at] for at in np.flatnonzero(~self._exposed).tolist())

    @cached_property
    def changes(self) -> Changes:
        """How the output departs from the original's wording, once its disguises are off."""
        return Changes(self._words, self._views[-1])

    def _shown(self, indices: list[int]) -> list[Span]:
        ranges: dict[View, set[tuple[int, int]]] = {view: set() for view in self._views}
        for index in indices:
            showing = (view for view in self._views if view.comparison.exposed[index])
            view = min(showing, key=lambda view: np.diff(view.comparison.shown[index]).item())
            first, stop = view.comparison.shown[index].tolist()
            ranges[view].add((first, stop))
        spans = [span for view in ranges for each in ranges[view] for span in view.spans(*each)]
        return merged(spans, self.output)

    def _indices(self, start: int, end: int) -> slice:
        first = int(self._words.ends.searchsorted(start, "right"))
        return slice(first, int(self._words.starts.searchsorted(end)) if start < end else first)

    def _locate(self, spans: Iterable[Span]) -> Offsets:
        return self._plain.from_source(as_offsets(spans))

    def _in_plain(self, start: int, end: int) -> list[int]:
        located: list[int] = self._plain.from_source((start, end)).tolist()
        return located

    def _counted_words(self, start: int, end: int) -> list[slice]:
        span = self._indices(start, end)
        words = list(self._whole_words(range(span.start, span.stop)))
        return [word for word in words if not self._is_function_word(word)] or words

    def _whole_words(self, indices: Iterable[int]) -> Iterator[slice]:
        """Puts the parts of a word that was cut together again, and leaves placeholders out."""
        words = self._words
        first = stop = 0
        for index in indices:
            if not words.keys[index]:
                continue
            if first < stop == index and words.ends[index - 1] == words.starts[index]:
                stop += 1
                continue
            if first < stop:
                yield slice(first, stop)
            first, stop = index, index + 1
        if first < stop:
            yield slice(first, stop)

    def _is_function_word(self, word: slice) -> bool:
        key = "".join(self._words.keys[word])
        if key not in _FUNCTION_WORDS:
            return False
        # In a name, "An" and "A." are a given name and an initial.
        is_name = self._direct[word.start] and self._words.spelling(word.start)[0].isupper()
        return key in _TITLES_AND_THE or not is_name

    @cached_property
    def _intact(self) -> Flags:
        compared = (view.comparison for view in self._views)
        intact: Flags = np.any([each.exposed & (each.likeness == 1) for each in compared], axis=0)
        return intact

    @cached_property
    def _unclaimed(self) -> str:
        return blanked(self._plain.text, merged(self._claims.tolist()))


_remembered = lru_cache(maxsize=8)(Exposure)
