"""Evidence for each value, summed over the sentences that are about one person."""

from collections import Counter

import numpy as np

from adversaries.offline.hints.heads import SentenceScores, heads
from adversaries.offline.hints.terms import Term

# What a telling term is worth, beside a sentence that leaves no doubt.
_TERM = {"OCCUPATION": 0.25, "LOCATION": 0.6}
_USUAL_TERM = 0.4


class PooledEvidence:
    def __init__(self) -> None:
        size = len(heads().columns)
        self._evidence = np.zeros(size, np.float32)
        self._strongest = np.zeros(size, np.float32)
        self._quoted = np.zeros(size, np.int32)
        self._quotes: list[str] = []
        self._seen: Counter[Term] = Counter()

    def add(self, scores: SentenceScores, quote: str) -> None:
        found = scores.evidence.copy()
        for term in scores.terms:
            self._seen[term] += 1  # Each repeat adds less.
            worth = _TERM.get(term.tag, _USUAL_TERM) * term.weight / self._seen[term]
            found[heads().columns[term.tag, term.value]] += worth
        self._evidence += found
        stronger = found > self._strongest
        if stronger.any():
            self._strongest[stronger] = found[stronger]
            self._quoted[stronger] = len(self._quotes)
            self._quotes.append(quote)

    def take_in(self, other: "PooledEvidence") -> None:
        self._evidence += other._evidence
        stronger = other._strongest > self._strongest
        self._strongest[stronger] = other._strongest[stronger]
        self._quoted[stronger] = other._quoted[stronger] + len(self._quotes)
        self._quotes += other._quotes

    def of(self, tag: str) -> dict[str, float]:
        amounts = self._evidence[heads().spans[tag]].tolist()
        return dict(zip(heads().values[tag], amounts, strict=True))

    def quote(self, tag: str, value: str) -> str:
        """The sentence that spoke for the value most."""
        return self._quotes[self._quoted[heads().columns[tag, value]]] if self._quotes else ""
