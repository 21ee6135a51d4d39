"""Which guesses a gold value is compared with: all of them, unless a text lists thousands."""

from collections.abc import Collection, Iterable

from adversaries.attributes import BUILT_IN, Attributes
from adversaries.attributes.wording import plain, words_of
from adversaries.support.errors import DocumentError
from spia_eval.documents import ProtocolName

# Pairs of distinct values of one tag. Beyond the first, direct identifiers go by an index.
_FEW_PAIRS, MOST_PAIRS = 10_000, 1_000_000
# Of the guesses that share one word with a name, the shortest are the likeliest to be a part of it.
_FOR_A_KEY = 8
_ENDING = 6


class Candidates:
    def __init__(
        self,
        attributes: Attributes,
        tag: str,
        guesses: Collection[str],
        golds: int,
        protocol: ProtocolName,
    ) -> None:
        self._guesses, pairs = guesses, golds * len(guesses)
        self._index: dict[str, list[str]] = {}
        if pairs <= _FEW_PAIRS:
            return
        known = attributes.get(tag) or BUILT_IN.get(tag)
        if known and known.direct and protocol == "strict":
            for guess in sorted(guesses, key=len):
                for key in _keys(guess):
                    self._index.setdefault(key, []).append(guess)
        elif pairs > MOST_PAIRS:
            raise DocumentError(
                f"Its people have {pairs:,} pairs of values of {tag} to compare, and at most "
                f"{MOST_PAIRS:,} are compared in one document. Split it."
            )

    def of(self, gold: str) -> Iterable[str]:
        if not self._index:
            return self._guesses
        return {guess for key in _keys(gold) for guess in self._index.get(key, ())[:_FOR_A_KEY]}


def _keys(value: str) -> set[str]:
    """What two values that match have in common: all, a word, their two ends, or an ending."""
    words = words_of(plain(value)) or [""]
    joined = "".join(words)
    ends = "".join(sorted((words[0], words[-1])))
    return {value, joined, ends, "".join(sorted(words)), *words, joined[-_ENDING:]}
