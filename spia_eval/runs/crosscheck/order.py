"""Finds outputs that were made from another document, as after a sort or a lost row.

Each is scored against a text that it shares nothing with, and so looks perfect.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise

from adversaries.support.errors import InputError
from adversaries.text.placeholders import find_placeholders
from spia_eval.documents import Dataset

Pair = tuple[str, str]

# Of each method, the outputs that fit their own originals least are looked into.
SUSPECTS = 500
_WORD = re.compile(r"[^\W_]+")
_CHARACTERS_COMPARED = 3_000
# What more originals have leads to none of them. This keeps the search linear.
_COMMON = 20
# So many outputs of other documents are no accident, even where none has changed places.
_MANY = 20
# With less than this that its own original lacks, a copy or a rewrite cannot be traced.
_PAIRS_OF_A_COPY, _PAIRS_OF_A_REWRITE, _RARE_WORDS_OF_A_REWRITE = 4, 12, 3


class Suspect:
    def __init__(self, id: str, original: str, output: str) -> None:
        ends = [0, *chain(*find_placeholders(output := output[:_CHARACTERS_COMPARED])), len(output)]
        stretches = [_words(output[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True)]
        pairs = {pair for words in stretches for pair in pairwise(words)}
        self.id, self.words = id, set(chain(*stretches))
        # The output's pairs of words that its own original has, and those that it lacks.
        self.own = pairs.intersection(pairwise(_words(original)))
        self.new = pairs - self.own
        self.copy_of: str | None = None

    def fit(self) -> float | None:
        """The share of its pairs that its original has. None if that leaves no doubt."""
        in_doubt = len(self.new) >= _PAIRS_OF_A_COPY
        return len(self.own) / (len(self.own) + len(self.new)) if in_doubt else None

    def is_in(self, original: set[Pair]) -> bool:
        gained, lost = len(self.new & original), len(self.own - original)
        return gained >= max(_PAIRS_OF_A_COPY, 0.9 * len(self.new), 4 * lost)

    def rewritten_from(self, holders: Mapping[str, list[str]]) -> str | None:
        """The original that has much of its rare words, where its own has hardly any."""
        rare = [holders[word] for word in sorted(self.words) if holders.get(word)]
        if not rare or len(self.new) < max(_PAIRS_OF_A_REWRITE, 2 * len(self.own)):
            return None
        shared = Counter(chain(*rare))
        ((source, most),) = shared.most_common(1)
        enough = max(_RARE_WORDS_OF_A_REWRITE, len(rare) / 3, 3 * shared[self.id])
        return source if most >= enough else None


def check_order(suspects: Sequence[Suspect], dataset: Dataset, method: str) -> Iterable[str]:
    """Raises InputError if outputs are out of step. Gives the ids of lone copies of others."""
    holders, originals_with = _search(suspects, dataset)
    copies = [each for each in suspects if each.copy_of is not None]
    # Among texts of one pattern, surrogates can make a copy by chance, but not of nearly all.
    if len(copies) < max(2, 0.9 * len(suspects)):
        copies = [each for each in copies if any(originals_with[pair] == 1 for pair in each.new)]
    found = {each.id: each.rewritten_from(holders) for each in suspects}
    found |= {each.id: each.copy_of for each in copies}
    misplaced = {id: source for id, source in found.items() if source is not None}
    sources = Counter(misplaced.values())
    if sources.keys() & misplaced.keys() or len(sources) >= _MANY:
        id, source = next(iter(misplaced.items()))
        raise InputError(
            f"The outputs of {method} on {dataset.name} are out of step with their originals: that "
            f"of {id!r} is made from the text of {source!r}, and at least {len(misplaced) - 1:,} "
            "more from another's. Look for a row that was lost or sorted, and join them by id."
        )
    # What stands in place of many texts is a stock phrase, which an original may happen to have.
    return [each.id for each in copies if sources[misplaced[each.id]] == 1]


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _search(
    suspects: Sequence[Suspect], dataset: Dataset
) -> tuple[dict[str, list[str]], Counter[Pair]]:
    """Marks the copies. Gives the originals of each rare word, and how many have each new pair."""
    holders: dict[str, list[str]] = {word: [] for each in suspects for word in each.words}
    most_holders = min(_COMMON, max(1, dataset.size // 10))
    suspects_with: dict[Pair, list[Suspect]] = defaultdict(list)
    for suspect in suspects:
        for pair in suspect.new:
            suspects_with[pair].append(suspect)
    originals_with = Counter[Pair]()
    for document in dataset.documents():
        words = _words(document.text)
        for word in holders.keys() & set(words):
            holders[word].append(document.id)
            if len(holders[word]) > most_holders:
                del holders[word]
        pairs = set(pairwise(words))
        shared = suspects_with.keys() & pairs
        for suspect, hits in Counter(chain(*map(suspects_with.__getitem__, shared))).items():
            if hits > 1 and suspect.is_in(pairs):
                suspect.copy_of = document.id
        originals_with.update(shared)
        for pair in shared:
            if originals_with[pair] == _COMMON:
                del suspects_with[pair]
    return holders, originals_with
