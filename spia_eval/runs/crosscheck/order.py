"""Refuses outputs that are out of step with their originals, as after a sort or a lost row.

Each would be scored against a text that it shares nothing with, and so look perfect.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from adversaries.support.errors import InputError
from spia_eval.documents import Document
from spia_eval.runs.crosscheck.keying import FEWEST_NEW_PAIRS, word_pairs
from spia_eval.runs.trial import Trial

Pairs = set[tuple[str, str]]

# Of each method, the outputs that fit their own originals least are looked into.
SUSPECTS = 500
_CHARACTERS_COMPARED = 3_000
# A pair of words that more originals have leads to none of them. This keeps the search linear.
_COMMON = 20
# So many outputs of other documents are no accident, even where none has changed places.
_MANY = 20


@dataclass
class _Suspect:
    id: str
    # The output's pairs of words that its own original has, and those that it lacks.
    own: Pairs
    new: Pairs
    # The original that it fits best, if better than its own, and by how many pairs.
    source: str | None = None
    lead: int = 0

    def hold_against(self, id: str, original: Pairs) -> None:
        gained, lost = len(self.new & original), len(self.own - original)
        is_copy = gained >= max(FEWEST_NEW_PAIRS, 0.9 * len(self.new))
        is_rewrite = gained >= max(8, 0.2 * len(self.new)) and len(self.new) > 2 * len(self.own)
        if (is_copy or is_rewrite) and gained >= 4 * lost and gained - lost > self.lead:
            self.source, self.lead = id, gained - lost


def refuse_out_of_step(trials: Iterable[Trial], documents: Iterable[Document], who: str) -> None:
    """A lone output of another document is a leak, and is left to be counted as one."""
    suspects = list(map(_suspect, trials))
    if len(suspects) < 2:
        return
    _find_sources(suspects, documents)
    misplaced = {each.id: each.source for each in suspects if each.source is not None}
    sources = set(misplaced.values())
    if sources & misplaced.keys() or len(sources) >= _MANY:
        id, source = next(iter(misplaced.items()))
        raise InputError(
            f"The outputs of {who} are out of step with their originals: that of {id!r} is made "
            f"from the text of {source!r}, and at least {len(misplaced) - 1:,} more from another "
            "document's. Look for a row that was lost or sorted, and join them by id."
        )


def _suspect(trial: Trial) -> _Suspect:
    pairs = word_pairs(trial.output.text[:_CHARACTERS_COMPARED] if trial.output else "")
    own = pairs & word_pairs(trial.document.text)
    return _Suspect(trial.document.id, own, pairs - own)


def _find_sources(suspects: Sequence[_Suspect], documents: Iterable[Document]) -> None:
    having: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, suspect in enumerate(suspects):
        for pair in suspect.new:
            having[pair].append(number)
    originals_with = Counter[tuple[str, str]]()
    for document in documents:
        pairs = word_pairs(document.text)
        shared = having.keys() & pairs
        for number in set(chain.from_iterable(having[pair] for pair in shared)):
            suspects[number].hold_against(document.id, pairs)
        originals_with.update(shared)
        for pair in shared:
            if originals_with[pair] == _COMMON:
                del having[pair]
