"""Reads the hints of one text, a sentence at a time, and then gives each person their guesses."""

from collections import defaultdict

from adversaries.lexicon.countries import find_country
from adversaries.offline.clues.setting import Setting
from adversaries.offline.geography import LEVELS
from adversaries.offline.hints import examples
from adversaries.offline.hints.about import (
    denies_a_job,
    drops_its_subject,
    person_meant,
    wording_of,
)
from adversaries.offline.hints.heads import Verdict, heads, judge
from adversaries.offline.hints.sensitive import sensitive_facts
from adversaries.offline.hints.tally import Tally
from adversaries.offline.hints.weighing import weigh, weigh_age
from adversaries.offline.people.cast import Cast
from adversaries.offline.people.person import Clue, Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.task import Task

_POOLED = ("OCCUPATION", "SEX", "RELATIONSHIP", "EDUCATION", "AGE", "LOCATION")
# The encoder costs more than all the rest, so it reads only what the words alone find promising.
# Writers hint at themselves; of others, a text mostly states what it tells.
_PROMISING = 0.1
_PROMISING_OF_OTHERS = 0.6
# A clear hint at a country, beside the 2 votes of its name.
_VOTES = 3
_LEAST_FOR_A_PLACE = 0.02
# Beside the largest town of the country, and beside one that is named in passing.
_LEAST_FOR_A_TOWN = (0.1, 0.5)
# So much evidence makes someone of a text that mentions nobody; less if it leaves out its
# subjects, as people do who write of themselves.
_LEAST_FOR_AN_AUTHOR = (0.8, 0.25)


class Reader:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._whole = Tally()
        self._tallies: defaultdict[Person, Tally] = defaultdict(Tally)
        # Stands for whom the sentences that mention nobody are about, until that is known.
        self._unknown = Person("")
        self._drops_subjects = False
        self._nearest: dict[tuple[Person, str], tuple[float, str, str]] = {}

    def read(self, scene: Scene) -> None:
        sentence = scene.sentence
        if not (wording := wording_of(sentence)):
            return
        person, quote = person_meant(scene) or self._unknown, sentence.quote(0, len(sentence))
        if self._task.has_every_tag:
            person = scene.cast.author()
        # In a report on someone, what mentions nobody is mostly procedure.
        is_personal = person is not self._unknown or not scene.cast.lead
        is_own = person.is_author or person is self._unknown
        least = _PROMISING if is_own else _PROMISING_OF_OTHERS
        verdict = self._judge(wording, _POOLED if is_personal else (), least)
        self._whole.add(verdict, quote)
        if is_personal and not denies_a_job(scene):
            self._tallies[person].add(verdict, quote)
        self._drops_subjects |= drops_its_subject(sentence)
        if tags := self._task.sensitive:
            for fact in sensitive_facts(self._judge(wording, tags), scene, tags):
                person.add(*fact, quote)
        for tag, taught in self._task.taught:
            value, likeness = examples.lesson(taught).read(wording)
            if likeness > self._nearest.get((person, tag), (0,))[0]:
                self._nearest[person, tag] = likeness, value, quote

    def finish(self, cast: Cast, setting: Setting) -> None:
        for (person, tag), (likeness, value, quote) in self._nearest.items():
            if certainty := examples.certainty_of(likeness):
                person.add(tag, value, certainty, quote)
        self._place_unknown(cast)
        for tag in ("LOCATION", "JURISDICTION"):
            for place, evidence in self._whole.of(tag).items():
                if evidence >= _LEAST_FOR_A_PLACE and (code := _country_of(place)):
                    setting.countries.vote(code, _VOTES * evidence, self._whole.quote(tag, place))

    def guess(self, person: Person, tag: str, *, always: bool) -> None:
        """A mere hunch is given only of the person whom the text is mainly about."""
        if (tally := self._tallies.get(person)) is None:
            return
        clue = weigh(person, tag, tally)
        if clue and (always or clue.certainty > 1):
            person.replace(tag, clue)

    def guess_age(self, person: Person, years_since: int | None, *, always: bool) -> None:
        tally = self._tallies.get(person)
        clue = tally and weigh_age(person, tally, years_since)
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

    def _judge(self, wording: str, tags: tuple[str, ...], least: float = _PROMISING) -> Verdict:
        verdict = judge(wording, encoded=False)
        is_promising = (
            self._task.has_every_tag
            or any(verdict.reveals[heads().tags[tag]] >= least for tag in tags)
            or any(term.tag in tags and term.weight > 0.5 + least for term in verdict.terms)
        )
        return judge(wording, encoded=True) if is_promising and self._task.encoded else verdict

    def _place_unknown(self, cast: Cast) -> None:
        """It is whom a record is about, or the author before their first "I"."""
        tally, facts = self._tallies.pop(self._unknown, None), list(self._unknown.all_guesses())
        author = next((person for person in cast.people if person.is_author), None)
        person = cast.lead or author or cast.named_in_focus()
        least = _LEAST_FOR_AN_AUTHOR[self._drops_subjects]
        is_telling = tally and any(max(tally.of(tag).values()) >= least for tag in _POOLED)
        if person is None and (facts or (is_telling and not cast.people)):
            person = cast.author()
        if person:
            for tag, clue in facts:
                person.add(tag, clue.value, clue.certainty, clue.evidence)
            if tally and person.is_author:
                self._tallies[person].take_in(tally)


def _country_of(place: str) -> str | None:
    return find_country(place.rpartition(LEVELS)[2])
