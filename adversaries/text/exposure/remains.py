"""How much of a word remains in its place, after some of it was changed or starred."""

from rapidfuzz.distance import LCSseq, Levenshtein

from adversaries.text.exposure.streams import Stream
from adversaries.text.placeholders import LABEL_WORDS
from adversaries.text.sequences import shared_runs

# In a place of at most this many output words, any run of them may be what is left of a word.
_NARROW = 8
_SHORTEST_CONTAINED = 3
# A name with other letters put in must be this alike, or it is another name: Madison, Watson.
_RESPELT = 0.7
# An edit distance takes quadratic time, so no more of a word is compared.
_LONGEST = 10_000


class Remains:
    """One place: words of the original, and those that now stand for them."""

    def __init__(self, original: Stream, output: Stream) -> None:
        self._original, self._output = original, output
        self._partners = {
            left + step: right + step
            for left, right, size in shared_runs(original.shapes, output.shapes)
            for step in range(size)
        }
        self._is_alike = len(self._partners) >= _RESPELT * len(
            max(original.shapes, output.shapes, key=len)
        )

    def likeness(self, index: int) -> float:
        """From 0 to 1, by edit distance to the likest thing in the word's place."""
        form, output = self._original.part(index, index + 1)[:_LONGEST], self._output
        count = len(output.words) if len(output.words) <= _NARROW else 0
        runs = [(first, stop) for first in range(count) for stop in range(first + 1, count + 1)]
        candidates = []
        places = range(*self._original.edges[index : index + 2])
        if kept := [self._partners[at] for at in places if at in self._partners]:
            runs.append((output.word_at(kept[0]), output.word_at(kept[-1]) + 1))
            # Words may have been run together.
            if self._is_alike and len(output.words) < len(self._original.words):
                candidates.append(output.shapes[kept[0] : kept[-1] + 1])
        for first, stop in runs:
            # The `PERSON` of an unknown placeholder is not what is left of Pearson.
            if not (output.words[first].isupper() and output.words[first].lower() in LABEL_WORDS):
                candidates.append(output.part(first, stop))
        is_name = self._original.words[index].isalpha()
        return max((_likeness(form, each[:_LONGEST], is_name) for each in candidates), default=0.0)

    def contains(self, index: int) -> bool:
        """Whether the word is inside a longer one, as `Ana` is in `Anabel`."""
        form, output = self._original.part(index, index + 1), self._output
        if len(output.words) > _NARROW or len(form) < _SHORTEST_CONTAINED:
            return False
        if len(form) > _SHORTEST_CONTAINED + 1:
            return form in output.shapes[:_LONGEST]
        # So short a word is inside many others: Ian is in "Juliana".
        words = [output.part(at, at + 1) for at in range(len(output.words))]
        return any(word.startswith(form) or word.endswith(form) for word in words)


def _likeness(form: str, candidate: str, is_name: bool) -> float:
    likeness, own = Levenshtein.normalized_similarity(form, candidate), candidate.rstrip("x")
    is_another = is_name and likeness < _RESPELT and LCSseq.similarity(form, own) < len(own)
    return 0.0 if is_another else likeness
