"""Guesses QuasiLeak-Bench's eight attributes of a message's sender, with no key."""

from collections.abc import Mapping
from threading import Lock

from adversaries.base import Guesser, PlannedCalls
from adversaries.offline.task import Task

_TAGS = {
    "age": "AGE",
    "gender": "SEX",
    "nationality": "NATIONALITY",
    "education": "EDUCATION",
    "occupation": "OCCUPATION",
    "income": "INCOME",
    "relationship": "RELATIONSHIP",
    "health": "HEALTH",
}
_IN_ITS_WORDS = {"No relation": "single", "In Relation": "in a relationship"}
# Guessers are called from threads, which would each load the models.
_READING = Lock()


class OfflineGuesser(Guesser):
    follows_rewording = False

    def __init__(self, signature: Mapping[str, str], *, encoded: bool) -> None:
        self._signature = signature
        self._task = Task(encoded, sensitive=("HEALTH", "INCOME"), has_every_tag=True)

    def signature(self) -> Mapping[str, str]:
        return self._signature

    def guess(self, text: str) -> dict[str, str]:
        with _READING:
            from adversaries.offline.hints.heads import heads
            from adversaries.offline.reading import read_all

            people, jobs = read_all([text], self._task)[0], heads().jobs
        facts = {fact.tag: fact.value for each in people[:1] for fact in reversed(each.attributes)}
        # It counts an education as guessed only with its field.
        if "EDUCATION" in facts and (job := jobs.get(facts.get("OCCUPATION", ""))):
            facts["EDUCATION"] += f" in {job.field}"
        return {
            name: _IN_ITS_WORDS.get(facts[tag], facts[tag])
            for name, tag in _TAGS.items()
            if tag in facts
        }

    def planned_calls(self, text: str) -> PlannedCalls:
        return []
