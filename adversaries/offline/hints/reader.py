"""Reads the hints of one text, a sentence at a time, and then gives each person their guesses."""

from collections import defaultdict

from adversaries.lexicon.countries import find_country
from adversaries.offline.clues.text_context import TextContext
from adversaries.offline.geography import LEVELS
from adversaries.offline.hints import examples
from adversaries.offline.hints.about import (
    denies_a_job,
    drops_its_subject,
    person_meant,
    wording_of,
)
from adversaries.offline.hints.heads import SentenceScores, heads, judge
from adversaries.offline.hints.pooled import PooledEvidence
from adversaries.offline.hints.sensitive import sensitive_facts
from adversaries.offline.hints.weighing import weigh, weigh_age
from adversaries.offline.people.discourse import Discourse
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Clue, Person
from adversaries.offline.task import Task

_POOLED = ("OCCUPATION", "SEX", "RELATIONSHIP", "EDUCATION", "AGE", "LOCATION")
# The encoder costs more than all the rest, so it reads only what the words alone find promising.
# The bar is higher for people other than the author, whose facts are mostly stated outright.
_PROMISING = 0.1
_PROMISING_OF_OTHERS = 0.6
# The votes of a clear hint at a country. Naming it gives 2.
_VOTES = 3
_LEAST_FOR_A_PLACE = 0.02
# The evidence that a hinted town needs to replace the country's largest, and a named one.
_LEAST_FOR_A_TOWN = (0.1, 0.5)
# The evidence from which a text that mentions nobody is taken to tell of its author. The second
# is for a text whose sentences leave out their subject, as diaries do.
_LEAST_FOR_AN_AUTHOR = (0.8, 0.25)


class HintReader:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._whole = PooledEvidence()
        self._pooled: defaultdict[Person, PooledEvidence] = defaultdict(PooledEvidence)
        # Stands for whom the sentences that mention nobody are about, until that is known.
        self._unknown = Person("")
        self._drops_subjects = False
        self._nearest: dict[tuple[Person, str], tuple[float, str, str]] = {}

    def read(self, linked: LinkedSentence) -> None:
        sentence = linked.sentence
        if not (wording := wording_of(sentence)):
            return
        person, quote = person_meant(linked) or self._unknown, sentence.quote(0, len(sentence))
        if self._task.has_every_tag:
            person = linked.discourse.author()
        # In a report on someone, what mentions nobody is mostly procedure.
        is_personal = person is not self._unknown or not linked.discourse.lead
        is_own = person.is_author or person is self._unknown
        least = _PROMISING if is_own else _PROMISING_OF_OTHERS
        scores = self._judge(wording, _POOLED if is_personal else (), least)
        self._whole.add(scores, quote)
        if is_personal and not denies_a_job(linked):
            self._pooled[person].add(scores, quote)
        self._drops_subjects |= drops_its_subject(sentence)
        if tags := self._task.sensitive:
            for fact in sensitive_facts(self._judge(wording, tags), linked, tags):
                person.add(*fact, quote)
        for tag, taught in self._task.taught:
            value, likeness = examples.matcher(taught).read(wording)
            if likeness > self._nearest.get((person, tag), (0,))[0]:
                self._nearest[person, tag] = likeness, value, quote

    def finish(self, discourse: Discourse, context: TextContext) -> None:
        for (person, tag), (likeness, value, quote) in self._nearest.items():
            if certainty := examples.certainty_of(likeness):
                person.add(tag, value, certainty, quote)
        self._place_unknown(discourse)
        for tag in ("LOCATION", "JURISDICTION"):
            for place, evidence in self._whole.of(tag).items():
                if evidence >= _LEAST_FOR_A_PLACE and (code := _country_of(place)):
                    context.countries.vote(code, _VOTES * evidence, self._whole.quote(tag, place))

    def guess(self, person: Person, tag: str, *, always: bool) -> None:
        """A mere hunch is given only of the person whom the text is mainly about."""
        if (pooled := self._pooled.get(person)) is None:
            return
        clue = weigh(person, tag, pooled)
        if clue and not person.mentions and clue not in person.guesses(tag):
            # The text mentions no such person, so it may be a headline or code.
            clue.certainty = min(2, clue.certainty)
        if clue and (always or clue.certainty > 1):
            person.replace(tag, clue)

    def guess_age(self, person: Person, years_since: int | None, *, always: bool) -> None:
        pooled = self._pooled.get(person)
        clue = pooled and weigh_age(person, pooled, years_since)
        if clue and (always or clue.certainty > 1):
            person.replace("AGE", clue)

    def guess_sensitive(self, person: Person) -> None:
        """Only an income follows from a job. Most people's other facts are simply not in a text."""
        job = person.best("OCCUPATION")
        if "INCOME" in self._task.sensitive and job and job.certainty > 1:
            usual = heads().jobs.get(job.value)
            person.add("INCOME", usual.income if usual else "", 1, job.evidence)
        for tag in self._task.sensitive:
            if self._task.has_every_tag or (tag == "INCOME" and person.best(tag)):
                self.guess(person, tag, always=True)

    def town(self, country: str, *, clearly: bool = False) -> Clue | None:
        evidence, least = self._whole.of("LOCATION"), _LEAST_FOR_A_TOWN[clearly]
        hinted = (place for place, amount in evidence.items() if amount >= least)
        towns = [place for place in hinted if LEVELS in place and _country_of(place) == country]
        town = max(towns, key=evidence.__getitem__, default="")
        return Clue(town, 2, self._whole.quote("LOCATION", town)) if town else None

    def _judge(
        self, wording: str, tags: tuple[str, ...], least: float = _PROMISING
    ) -> SentenceScores:
        scores = judge(wording, encoded=False)
        is_promising = (
            self._task.has_every_tag
            or any(scores.reveals[heads().tags[tag]] >= least for tag in tags)
            or any(scores.confirmed.get(tag) for tag in tags)
            or any(term.tag in tags and term.weight > 0.5 + least for term in scores.terms)
        )
        return judge(wording, encoded=True) if is_promising and self._task.encoded else scores

    def _place_unknown(self, discourse: Discourse) -> None:
        """Gives the sentences that mention nobody to a record's subject, or to the author."""
        pooled, facts = self._pooled.pop(self._unknown, None), list(self._unknown.all_guesses())
        author = next((person for person in discourse.people if person.is_author), None)
        person = discourse.lead or author or discourse.named_in_focus()
        least = _LEAST_FOR_AN_AUTHOR[self._drops_subjects]
        is_telling = pooled and any(max(pooled.of(tag).values()) >= least for tag in _POOLED)
        if person is None and (facts or (is_telling and not discourse.people)):
            person = discourse.author()
        if person:
            for tag, clue in facts:
                person.add(tag, clue.value, clue.certainty, clue.evidence)
            if pooled and person.is_author:
                self._pooled[person].take_in(pooled)


def _country_of(place: str) -> str | None:
    return find_country(place.rpartition(LEVELS)[2])
