"""Which stretches of an original stand in its output, and what took the place of the others."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from adversaries.text.english import COMMON_WORDS
from adversaries.text.placeholders import TAG, find_placeholders
from adversaries.text.sequences import SharedRun, align_words
from adversaries.text.spans import Span, blanked, merged, occurrences, trimmed, word_spans

_ADDRESS_OR_CODE = re.compile(r"(?<!\S)\S*?(?:[@\d]|://)\S*")


class Replacement(NamedTuple):
    before: Span
    after: Span
    # `after` has only placeholders; no word at all; only names and numbers; or other words.
    kind: Literal["masked", "deleted", "substituted", "reworded"]


class Alignment:
    """Takes both texts as they are written. `Exposure` says what can be read through a disguise."""

    def __init__(self, original: str, output: str) -> None:
        self.original, self.output = original, output

    @staticmethod
    @lru_cache(maxsize=4)
    def of(original: str, output: str) -> "Alignment":
        """Shared between the evaluators of one document."""
        return Alignment(original, output)

    @property
    def placeholders(self) -> list[Span]:
        """Those of the output that the original lacks."""
        return self._compared[0]

    @cached_property
    def replacements(self) -> list[Replacement]:
        """Where the words differ, in order. A side without words is an empty span."""
        ends = SharedRun(0, 0, 0), SharedRun(len(self.original), len(self.output), 0)
        bare, found = blanked(self.output, self.placeholders, " "), []
        for one, other in pairwise([ends[0], *self._compared[1], ends[1]]):
            before = trimmed(self.original, one.left + one.size, other.left)
            gap = one.right + one.size, other.right
            first, stop = (bisect_left(self.placeholders, (edge, 0)) for edge in gap)
            masks, words = self.placeholders[first:stop], trimmed(bare, *gap)
            if words[0] < words[1]:
                after = min([words, *masks])[0], max(end for _, end in [words, *masks])
                is_prose = _has_prose(bare[slice(*words)])
                found.append(Replacement(before, after, "reworded" if is_prose else "substituted"))
            elif masks:
                found.append(Replacement(before, (masks[0][0], masks[-1][1]), "masked"))
            elif before[0] < before[1]:
                found.append(Replacement(before, words, "deleted"))
        return found

    def changed(self) -> list[Span]:
        """What the output has in place of the original's words."""
        spans = (each.after for each in self.replacements if each.kind != "deleted")
        return merged(spans, self.output)

    def removed(self) -> list[Span]:
        """The words of the original that the output lacks."""
        return [each.before for each in self.replacements if each.before[0] < each.before[1]]

    def replacements_of(self, stretch: Span) -> list[Replacement]:
        """Those that touch a stretch of the original."""
        return self._touching(stretch, lambda each: each.before)

    def replacements_in(self, stretch: Span) -> list[Replacement]:
        """Those that touch a stretch of the output."""
        return self._touching(stretch, lambda each: each.after)

    def replaced_by(self, stretch: Span) -> Span | None:
        """The words of the original in whose place a stretch of the output stands."""
        gone = [each.before for each in self.replacements_in(stretch)]
        return (gone[0][0], gone[-1][1]) if any(start < end for start, end in gone) else None

    def in_place(self, stretch: Span) -> list[tuple[Span, Span]]:
        """The words of a stretch that were left where they stood: there, and in the output."""
        (start, end), kept = stretch, self._compared[1]
        first = bisect_right(kept, start, key=lambda run: run.left + run.size)
        found, whole = [], self.original[start:end]
        for run in kept[first : bisect_left(kept, end, key=lambda run: run.left)]:
            shift = run.right - run.left
            if start + shift >= 0 and self.output.startswith(whole, start + shift):
                return [(stretch, (start + shift, end + shift))]
            low, high = trimmed(self.original, max(start, run.left), min(end, run.left + run.size))
            if low < high:
                found.append(((low, high), (low + shift, high + shift)))
        return found

    def left_of(self, stretch: Span) -> list[tuple[Span, Span]]:
        """As `in_place`; or else where the stretch was moved, or only its repetition was left."""
        found = self.in_place(stretch)
        for parts in ([stretch], word_spans(self.original, stretch)):
            found = found or [
                (part, place)
                for part in parts
                for place in islice(occurrences(self.output, self.original[slice(*part)]), 1)
            ]
        return found

    def _touching(self, stretch: Span, side: Callable[[Replacement], Span]) -> list[Replacement]:
        first = bisect_right(self.replacements, stretch[0], key=lambda each: side(each)[1])
        stop = bisect_left(self.replacements, stretch[1], key=lambda each: side(each)[0])
        return self.replacements[first:stop]

    @cached_property
    def _compared(self) -> tuple[list[Span], list[SharedRun]]:
        """The placeholders, and the runs of characters that both texts have."""
        output = self.output
        found = [*(match.span() for match in TAG.finditer(output)), *find_placeholders(output)]
        new = {each for each in {output[a:b] for a, b in found} if each not in self.original}
        placeholders = merged(span for span in found if output[slice(*span)] in new)
        edges = [0, *(edge for span in placeholders for edge in span), len(output)]
        between = list(zip(edges[::2], edges[1::2], strict=True))
        return placeholders, self._verbatim(between) or self._by_words(between)

    def _verbatim(self, between: Sequence[Span]) -> list[SharedRun] | None:
        """Most outputs are the original with placeholders in it, which is quick to confirm."""
        runs, least = [], 0
        for number, (start, end) in enumerate(between):
            words = self.output[start:end]
            is_last = number == len(between) - 1
            at = len(self.original) - len(words) if is_last else self.original.find(words, least)
            if at < least or (at and not number) or not self.original.startswith(words, at):
                return None
            runs.append(SharedRun(at, start, len(words)))
            least = at + len(words) + 1
        return runs

    def _by_words(self, between: Sequence[Span]) -> list[SharedRun]:
        before = word_spans(self.original)
        after = [word for span in between for word in word_spans(self.output, span)]
        left = [self.original[start:end].lower() for start, end in before]
        right = [self.output[start:end].lower() for start, end in after]
        return [
            SharedRun(start, after[run.right + step][0], end - start)
            for run in align_words(tuple(left), tuple(right))
            for step, (start, end) in enumerate(before[run.left : run.left + run.size])
        ]


def _has_prose(text: str) -> bool:
    words = re.findall(r"[^\W_]+", _ADDRESS_OR_CODE.sub(" ", text))
    return any(not word[0].isupper() or word.lower() in COMMON_WORDS for word in words)
