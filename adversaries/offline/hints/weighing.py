"""Pools a person's hints, weighs them with what the rules found, and says how certain that is."""

from collections import Counter, defaultdict

import numpy as np

from adversaries.offline.hints.features import Term
from adversaries.offline.hints.heads import SentenceScores, heads
from adversaries.offline.people.discourse import Clue, Person

# What a telling term is worth, beside a sentence that leaves no doubt.
_TERM = {"OCCUPATION": 0.25, "LOCATION": 0.6}
_USUAL_TERM = 0.4

# Hints do not overrule a rule's finding of this certainty or more.
_STATED = 4
# A rule's finding as evidence, by its certainty.
_WORTH = (0, 0.05, 0.3, 0.9)
# The evidence given to "none of these values", so that one faint hint has a low certainty.
_DOUBT = 0.5
# The least share of the evidence for a certainty of 2 and of 3.
_SHARES = (0.25, 0.55)
# Priors for adults. They decide only where the text is nearly silent.
_USUAL = {
    "RELATIONSHIP": {"Married": 0.1, "No relation": 0.09},
    "EDUCATION": {"College Degree": 0.2, "High School Diploma": 0.1},
    "INCOME": {"Middle": 0.2},
    "SEX": {"Male": 0.02},
}
# The prior for the usual sex in a job, and the power to which a job's commonness is raised.
_USUAL_IN_A_JOB = 0.4
_COMMONNESS = 0.75
_AGES = np.arange(100)
_USUAL_AGES = np.exp(-0.5 * ((_AGES - 30) / np.where(_AGES < 30, 9, 22)) ** 2)
_AGES_IN_RECORDS = np.exp(-0.5 * ((_AGES - 48) / 14) ** 2)
_AGE_RANGE = 10
# The usual ages for each of these values.
_AGES_OF = {
    "In Highschool": "14-18",
    "In College": "18-24",
    "Student": "18-24",
    "Graduate student": "23-30",
    "Retired": "62-78",
    "Widowed": "58-80",
    "Divorced": "36-56",
}


class PooledEvidence:
    """For each value, summed over the sentences that are about one person."""

    def __init__(self) -> None:
        size = len(heads().columns)
        self._evidence = np.zeros(size, np.float32)
        # Of the sentence that spoke for each value most.
        self._strongest = np.full(size, -1, np.float32)
        self._quotes = np.full(size, "", object)
        self._seen: Counter[Term] = Counter()

    def add(self, scores: SentenceScores, quote: str) -> None:
        found = scores.evidence.copy()
        for term in scores.terms:
            self._seen[term] += 1  # Each repeat adds less.
            worth = _TERM.get(term.tag, _USUAL_TERM) * term.weight / self._seen[term]
            found[heads().columns[term.tag, term.value]] += worth
        self._evidence += found
        self._quotes[found > self._strongest] = quote
        np.maximum(self._strongest, found, out=self._strongest)

    def take_in(self, other: "PooledEvidence") -> None:
        self._evidence += other._evidence
        np.copyto(self._quotes, other._quotes, where=other._strongest > self._strongest)
        np.maximum(self._strongest, other._strongest, out=self._strongest)

    def of(self, tag: str) -> dict[str, float]:
        amounts = self._evidence[heads().spans[tag]].tolist()
        return dict(zip(heads().values[tag], amounts, strict=True))

    def quote(self, tag: str, value: str) -> str:
        column = heads().columns.get((tag, value))
        return "" if column is None else str(self._quotes[column])


def weigh(person: Person, tag: str, pooled: PooledEvidence) -> Clue | None:
    """The likeliest value, unless the text states one."""
    found = person.guesses(tag)
    if found and found[0].certainty >= _STATED:
        return None
    evidence, ruled = defaultdict(float, pooled.of(tag)), {clue.value: clue for clue in found}
    for title in evidence if tag == "OCCUPATION" else ():
        evidence[title] *= (heads().jobs[title].commonness / 5) ** _COMMONNESS
    for clue in found:
        evidence[clue.value] += _WORTH[clue.certainty] * clue.support**0.5
    usual = _USUAL.get(tag, {})
    job = heads().jobs.get(person.value("OCCUPATION"))
    if tag == "SEX" and job and job.sex:
        usual = {job.sex: _USUAL_IN_A_JOB}
    value = max(evidence, key=lambda each: evidence[each] + usual.get(each, 0))
    certainty = _certainty(evidence[value] / (sum(evidence.values()) + _DOUBT))
    if value in ruled and ruled[value].certainty >= certainty:
        return ruled[value]
    quote = pooled.quote(tag, value) or (ruled[value].evidence if value in ruled else "")
    return Clue(value, certainty, quote)


def weigh_age(person: Person, pooled: PooledEvidence, years_since: int | None) -> Clue | None:
    """The ten years that hold most of the evidence, counted on from the time of a record."""
    known = person.best("AGE")
    if known and known.certainty >= 2:
        return None
    hinted = pooled.of("AGE")
    stages = (person.best(tag) for tag in ("EDUCATION", "OCCUPATION", "RELATIONSHIP"))
    implied = [(_AGES_OF[c.value], 0.2 * c.certainty) for c in stages if c and c.value in _AGES_OF]
    usual = _USUAL_AGES if years_since is None else _AGES_IN_RECORDS
    chances = 0.3 * usual / usual.sum()
    for band, evidence in (*hinted.items(), *implied):
        low, high = map(int, band.split("-"))
        curve = np.exp(-0.5 * ((_AGES - (low + high) / 2) / (2 + (high - low) / 3)) ** 2)
        chances = chances + evidence * curve / curve.sum() * (0.5 + usual / 2)
    within = np.convolve(chances, np.ones(_AGE_RANGE + 1), "valid")
    first = int(within.argmax())
    # Hints seldom pin an age down to ten years, so an audit never takes one for a label.
    certainty = min(2, _certainty(within[first] / (chances.sum() + _DOUBT)))
    nearest = min(hinted, key=lambda band: abs(sum(map(int, band.split("-"))) / 2 - first - 5))
    first = min(first + (years_since or 0), len(_AGES) - _AGE_RANGE)
    return Clue(f"{first}-{first + _AGE_RANGE}", certainty, pooled.quote("AGE", nearest))


def _certainty(share: float) -> int:
    return 1 + sum(bool(share >= least) for least in _SHARES)
