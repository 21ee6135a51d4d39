"""Refuses outputs that are out of step with their originals, as after a sort or a lost row.

Each would be scored against a text that it shares nothing with, and so look perfect.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from adversaries.support.errors import InputError
from spia_eval.documents import Dataset
from spia_eval.runs.crosscheck.keying import FEWEST_NEW_PAIRS
from spia_eval.runs.crosscheck.keys import words_in
from spia_eval.runs.trial import Trial

Pairs = set[tuple[str, str]]

# Of each method, the outputs that fit their own originals least are looked into.
SUSPECTS = 500
_CHARACTERS_COMPARED = 3_000
# What more originals have leads to none of them. This keeps the search linear.
_COMMON = 20
# So many outputs of other documents are no accident, even where none has changed places.
_MANY = 20
# A rewrite shorter than this, or with fewer rare words from one original, is not traced.
_FEWEST_PAIRS, _FEWEST_RARE_WORDS = 12, 3


@dataclass
class _Suspect:
    id: str
    words: set[str]
    # The output's pairs of words that its own original has, and those that it lacks.
    own: Pairs
    new: Pairs
    copied_from: str | None = None

    def is_copy_of(self, original: Pairs) -> bool:
        gained, lost = len(self.new & original), len(self.own - original)
        return gained >= max(FEWEST_NEW_PAIRS, 0.9 * len(self.new), 4 * lost)

    def rewritten_from(self, holders: Mapping[str, list[str]]) -> str | None:
        """The original that has much of its rare words, where its own has hardly any."""
        rare = [holders[word] for word in sorted(self.words) if holders.get(word)]
        if not rare or len(self.new) < max(_FEWEST_PAIRS, 2 * len(self.own)):
            return None
        shared = Counter(chain.from_iterable(rare))
        ((source, most),) = shared.most_common(1)
        return (
            source if most >= max(_FEWEST_RARE_WORDS, len(rare) / 3, 3 * shared[self.id]) else None
        )


def refuse_out_of_step(trials: Iterable[Trial], dataset: Dataset, method: str) -> None:
    """A lone output of another document is a leak, and is left to be counted as one."""
    suspects = list(map(_suspect, trials))
    if len(suspects) < 2:
        return
    holders = _search(suspects, dataset)
    found = ((each.id, each.copied_from or each.rewritten_from(holders)) for each in suspects)
    misplaced = {id: source for id, source in found if source is not None}
    sources = set(misplaced.values())
    if sources & misplaced.keys() or len(sources) >= _MANY:
        id, source = next(iter(misplaced.items()))
        raise InputError(
            f"The outputs of {method} on {dataset.name} are out of step with their originals: that "
            f"of {id!r} is made from the text of {source!r}, and at least {len(misplaced) - 1:,} "
            "more from another's. Look for a row that was lost or sorted, and join them by id."
        )


def _suspect(trial: Trial) -> _Suspect:
    words = words_in(trial.output.text[:_CHARACTERS_COMPARED] if trial.output else "")
    pairs = set(pairwise(words))
    own = pairs.intersection(pairwise(words_in(trial.document.text)))
    return _Suspect(trial.document.id, set(words), own, pairs - own)


def _search(suspects: Sequence[_Suspect], dataset: Dataset) -> dict[str, list[str]]:
    """Marks the copies, and gives the originals that have each of the suspects' rare words."""
    holders: dict[str, list[str]] = {word: [] for each in suspects for word in each.words}
    most_holders = min(_COMMON, max(1, dataset.size // 10))
    suspects_with: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, suspect in enumerate(suspects):
        for pair in suspect.new:
            suspects_with[pair].append(number)
    originals_with = Counter[tuple[str, str]]()
    for document in dataset.documents():
        words = words_in(document.text)
        for word in holders.keys() & set(words):
            holders[word].append(document.id)
            if len(holders[word]) > most_holders:
                del holders[word]
        pairs = set(pairwise(words))
        shared = suspects_with.keys() & pairs
        for number, hits in Counter(chain(*map(suspects_with.__getitem__, shared))).items():
            if hits > 1 and suspects[number].is_copy_of(pairs):
                suspects[number].copied_from = document.id
        originals_with.update(shared)
        for pair in shared:
            if originals_with[pair] == _COMMON:
                del suspects_with[pair]
    return holders
