"""Reads the hints of one text, a sentence at a time, and then gives each person their guesses."""

from collections import defaultdict

from adversaries.countries import find_country
from adversaries.offline.clues.setting import Setting
from adversaries.offline.geography import LEVELS
from adversaries.offline.hints import examples
from adversaries.offline.hints.about import person_meant, wording_of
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
_PROMISING = 0.1
# A clear hint at a country, beside the 2 votes of its name.
_VOTES = 3
_LEAST_FOR_A_PLACE = 0.02
_LEAST_FOR_A_TOWN = 0.1
# So much evidence makes someone of a text that mentions nobody.
_LEAST_FOR_AN_AUTHOR = 0.4


class Reader:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._whole = Tally()
        self._tallies: defaultdict[Person, Tally] = defaultdict(Tally)
        # Stands for whom the sentences that mention nobody are about, until that is known.
        self._unknown = Person("")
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
        verdict = self._judge(wording, _POOLED if is_personal else ())
        self._whole.add(verdict, quote)
        if is_personal:
            self._tallies[person].add(verdict, quote)
        if tags := self._task.sensitive:
            for fact in sensitive_facts(self._judge(wording, tags), scene.marked, tags):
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
        for place, evidence in self._whole.of("LOCATION").items():
            if evidence >= _LEAST_FOR_A_PLACE and (code := _country_of(place)):
                quote = self._whole.quote("LOCATION", place)
                setting.countries.vote(code, _VOTES * evidence, quote)

    def guess(self, person: Person, tag: str, *, always: bool) -> None:
        """A mere hunch is given only of the person whom the text is mainly about."""
        if (tally := self._tallies.get(person)) is None:
            return
        clue = weigh_age(person, tally) if tag == "AGE" else weigh(person, tag, tally)
        if clue and (always or clue.certainty > 1):
            person.replace(tag, clue)

    def guess_sensitive(self, person: Person) -> None:
        """Only an income follows from a job. Most people's other facts are simply not in a text."""
        job = person.best("OCCUPATION")
        if "INCOME" in self._task.sensitive and job and job.certainty > 1:
            usual = heads().jobs.get(job.value)
            person.add("INCOME", usual.income if usual else "", 1, job.evidence)
        for tag in self._task.sensitive:
            if self._task.has_every_tag or (tag == "INCOME" and person.best(tag)):
                self.guess(person, tag, always=True)

    def town(self, country: str) -> Clue | None:
        evidence = self._whole.of("LOCATION")
        hinted = (place for place, amount in evidence.items() if amount >= _LEAST_FOR_A_TOWN)
        towns = [place for place in hinted if LEVELS in place and _country_of(place) == country]
        town = max(towns, key=evidence.__getitem__, default="")
        return Clue(town, 2, self._whole.quote("LOCATION", town)) if town else None

    def _judge(self, wording: str, tags: tuple[str, ...]) -> Verdict:
        verdict = judge(wording, encoded=False)
        is_promising = self._task.has_every_tag or any(
            verdict.reveals[heads().tags[tag]] >= _PROMISING for tag in tags
        )
        return judge(wording, encoded=True) if is_promising and self._task.encoded else verdict

    def _place_unknown(self, cast: Cast) -> None:
        """It is whom a record is about, or the author before their first "I"."""
        tally, facts = self._tallies.pop(self._unknown, None), list(self._unknown.all_guesses())
        author = next((person for person in cast.people if person.is_author), None)
        person = cast.lead or author or cast.named_in_focus()
        is_telling = tally and any(
            max(tally.of(tag).values()) >= _LEAST_FOR_AN_AUTHOR for tag in _POOLED
        )
        if person is None and (facts or (is_telling and not cast.people)):
            person = cast.author()
        if person:
            for tag, clue in facts:
                person.add(tag, clue.value, clue.certainty, clue.evidence)
            if tally and person.is_author:
                self._tallies[person].take_in(tally)


def _country_of(place: str) -> str | None:
    return find_country(place.rpartition(LEVELS)[2])
