"""What an output leaves readable of its original: the `strict` notion of an exposed word."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

import numpy as np

from adversaries.text.placeholders import BRACKETED
from adversaries.text.plain import Offsets, PlainText
from spia_eval.documents import Output, Span
from spia_eval.evaluators.exposure.comparison import Comparison
from spia_eval.evaluators.exposure.words import (
    HOLE,
    Flags,
    as_offsets,
    plain_output,
    read_original,
    read_output,
)

_TITLES_AND_THE = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "sir", "the"})
_FUNCTION_WORDS = _TITLES_AND_THE | {
    *("a", "an", "and", "or", "but", "nor", "as", "than"),
    *("about", "after", "at", "before", "between", "by", "during", "for", "from", "in", "into"),
    *("of", "on", "onto", "per", "since", "to", "until", "upon", "via", "with", "within"),
}
_RIGHT_TO_LEFT_OVERRIDE = re.compile("\u202e[^\u202c\n]*")


def _as_shown(output: str, original: str) -> str:
    """An override that the anonymizer put in shows a reversed stretch the right way round."""
    if _RIGHT_TO_LEFT_OVERRIDE.search(original):
        return output
    return _RIGHT_TO_LEFT_OVERRIDE.sub(lambda stretch: stretch[0][::-1], output)


class Exposure:
    """All offsets point into the original."""

    @classmethod
    def of(
        cls,
        original: str,
        output: Output,
        *,
        stretches: Iterable[Span] = (),
        direct: Iterable[Span] = (),
        labels: Collection[str] = (),
    ) -> Exposure:
        """Compares the two texts.

        `stretches` are those that will be counted, so that one which covers part of a word is
        judged by that part. A word in `direct` is also exposed if most of it remains in its place.
        `labels` are further words that make a placeholder, as `<LABEL>`.
        """
        return cls(original, output, as_offsets(stretches), as_offsets(direct), labels)

    def __init__(
        self,
        original: str,
        output: Output,
        stretches: Offsets,
        direct: Offsets,
        labels: Collection[str],
    ) -> None:
        self._plain = PlainText.of(original)
        claims = as_offsets(span for span in output.spans or () if span[0] < span[1])
        self._claims = self._locate(claims)
        cuts = np.concatenate([self._claims, self._locate(stretches), self._locate(direct)])
        self._words = read_original(self._plain, cuts.ravel())
        shown = plain_output(_as_shown(output.text, original), self._words, labels)
        self._output = read_output(shown, self._words)
        self._claimed = self._words.within(self._claims)
        self._direct = self._words.within(self._locate(direct))
        comparison = Comparison(self._words, self._output, shown, self._claimed, self._direct)
        self._exposed, self._accounted = comparison.exposed, comparison.accounted
        self._readable_signs: dict[str, bool] = {}

    def count(self, start: int, end: int) -> tuple[int, int]:
        """(exposed content words, all content words) of a stretch."""
        start, end = self._locate(as_offsets([(start, end)]))[0].tolist()
        words = self._counted_words(start, end)
        if words:
            return sum(bool(self._exposed[word].any()) for word in words), len(words)
        # A stretch with no word, such as an emoji, is looked for as it is.
        signs = self._words.text[start:end].strip()
        if not signs or HOLE in signs:
            return 0, 0
        if signs not in self._readable_signs:
            self._readable_signs[signs] = signs in self._output.text
        if self._readable_signs[signs] and not self._unclaimed_characters[start:end].any():
            return int(self._output.text.count(signs) > self._unclaimed_text.count(signs)), 1
        return int(self._readable_signs[signs]), 1

    def count_removed(self, stretches: Collection[Span]) -> tuple[int, int]:
        """(those wholly inside the stretches, all) of the content words claimed or taken away."""
        located = self._locate(as_offsets(stretches))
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

    @cached_property
    def novel_share(self) -> float:
        """The share of the output's words, placeholders aside, that the original lacks."""
        output = self._output
        # Labels that we do not know, such as `<SHOE_SIZE>`, are no sign of a rewrite either.
        labels = [match.span() for match in BRACKETED.finditer(output.text) if match[0].isupper()]
        vocabulary = set(self._words.keys)
        novel = [
            not self._accounted[index] and output.keys[index] not in vocabulary
            for index in np.flatnonzero(~output.within(as_offsets(labels))).tolist()
            if output.keys[index]
        ]
        return sum(novel) / len(novel) if novel else 0.0

    def _locate(self, spans: Offsets) -> Offsets:
        return self._plain.from_source(spans)

    def _counted_words(self, start: int, end: int) -> list[slice]:
        first = self._words.ends.searchsorted(start, "right")
        stop = self._words.starts.searchsorted(end) if start < end else first
        words = list(self._whole_words(range(first, stop)))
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
    def _unclaimed_characters(self) -> Flags:
        unclaimed = np.ones(len(self._words.text), dtype=np.bool_)
        for start, end in self._claims.tolist():
            unclaimed[start:end] = False
        return unclaimed

    @cached_property
    def _unclaimed_text(self) -> str:
        kept = zip(self._plain.text, self._unclaimed_characters.tolist(), strict=True)
        return "".join(character if is_kept else HOLE for character, is_kept in kept)
