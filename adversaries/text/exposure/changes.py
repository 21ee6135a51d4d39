"""Measures of how far an output has left the original's wording."""

import re
from functools import cached_property

import numpy as np

from adversaries.text.english import COMMON_WORDS
from adversaries.text.exposure.view import View
from adversaries.text.exposure.words import HOLE, WORD, Words, as_offsets
from adversaries.text.placeholders import BRACKETED

# Neither English nor a list of substitutes goes on for so long without a known word.
_GIBBERISH_WORDS, _GIBBERISH_CHARACTERS = 12, 60
_DIGEST = re.compile(r"\W*(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})\W*")
# Two to seven blocks of a cipher, in Base64: a value as Presidio encrypts it.
_ENCRYPTED = re.compile(
    r"(?<![\w+/-])(?:C{43}=|C{64}|C{86}==|C{107}=|C{128}|C{150}==)(?![\w+/=])".replace(
        "C", r"[\w+/-]"
    )
)
_SUBSTITUTE = re.compile(
    r"\W*[A-Z][a-z]+(?:[-'][A-Za-z]+)*\W*|\S{1,40}@\S{1,40}|(?=.*\d{3}).{5,40}"
)


class Changes:
    def __init__(self, original: Words, view: View) -> None:
        self._original, self._view = original, view

    @cached_property
    def _novel(self) -> dict[int, bool]:
        """For each word of the output, placeholders aside, whether the original lacks it."""
        output, accounted = self._view.words, self._view.comparison.accounted.tolist()
        # Labels that we do not know, such as `<SHOE_SIZE>`, are no sign of a rewrite either.
        labels = [match.span() for match in BRACKETED.finditer(output.text) if match[0].isupper()]
        labels += [match.span() for match in _ENCRYPTED.finditer(output.text)]
        return {
            index: not accounted[index] and output.keys[index] not in self._vocabulary
            for index in np.flatnonzero(~output.within(as_offsets(labels))).tolist()
            if output.keys[index]
        }

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(self._original.keys) - {""}

    @cached_property
    def novel_share(self) -> float:
        if self._view.comparison.accounted.all():
            return 0.0
        return sum(self._novel.values()) / len(self._novel) if self._novel else 0.0

    @cached_property
    def gibberish(self) -> int:
        """The characters of long stretches with no word of English or of the original."""
        if not self._view.has_additions:
            return 0
        own = set(self._original.text.split())
        total, stretch = 0, list[str]()
        for token in [
            *_ENCRYPTED.sub(" ", self._view.words.text).replace(HOLE, " ").split(),
            "the",
        ]:
            words = WORD.findall(token.casefold())
            known = [
                w for w in words if len(w) > 2 and (w in self._vocabulary or w in COMMON_WORDS)
            ]
            if 2 * sum(map(len, known)) > len(token):
                size = sum(map(len, stretch))
                is_long = len(stretch) >= _GIBBERISH_WORDS or size >= _GIBBERISH_CHARACTERS * max(
                    1, len(stretch) / 4
                )
                total += size if is_long and len(set("".join(stretch))) > 1 else 0
                stretch = []
            elif not (token in own or _DIGEST.fullmatch(token) or _SUBSTITUTE.fullmatch(token)):
                stretch.append(token)
        return total
