"""Pools the hints of one text for each person, and weighs them with what the rules found."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from adversaries.offline.adversary import Task
from adversaries.offline.hints.heads import (
    SentenceScores,
    Term,
    heads,
    judge,
    nearest_value,
)
from adversaries.offline.hints.sensitive import (
    sensitive_facts,
    stated_in_field,
    words_that_may_tell,
)
from adversaries.offline.knowledge.places import LEVELS, country_of
from adversaries.offline.knowledge.roles import FAMILY, WORK
from adversaries.offline.knowledge.words import meanings
from adversaries.offline.people.discourse import Clue, Discourse, Person
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.roles import is_denied
from adversaries.offline.prose.words import Word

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

_POOLED = ("OCCUPATION", "SEX", "RELATIONSHIP", "EDUCATION", "AGE", "LOCATION")
# The encoder costs more than all the rest, so it reads only what the words alone find promising.
# The bar is higher for people other than the author, whose facts are mostly stated outright.
_PROMISING = 0.1
_PROMISING_OF_OTHERS = 0.6
# The votes of a clear hint at a country. Naming it gives 2.
_VOTES = 3
_LEAST_FOR_A_PLACE = 0.02
# The least likeness to a user's examples for a certainty of 1, 2 and 3.
_LIKENESS = (0.15, 0.28, 0.38)
# The evidence that a hinted town needs to replace the country's largest, and a named one.
_LEAST_FOR_A_TOWN = (0.1, 0.5)
# The evidence from which a text that mentions nobody is taken to tell of its author. The second
# is for a text whose sentences leave out their subject, as diaries do.
_LEAST_FOR_AN_AUTHOR = (0.8, 0.25)

_UNREAD = frozenset({"mask", "url", "email", "handle", "hashtag", "code"})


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


class HintReader:
    def __init__(self, task: Task) -> None:
        self.task = task
        self._whole = PooledEvidence()
        self._pooled: defaultdict[Person, PooledEvidence] = defaultdict(PooledEvidence)
        # Stands for whom the sentences that mention nobody are about, until that is known.
        self._unknown = Person("")
        self._drops_subjects = False
        self._nearest: dict[tuple[Person, str], tuple[float, str, str]] = {}

    def read(self, sentence: LinkedSentence) -> None:
        person, quote = _person_meant(sentence) or self._unknown, sentence.quote(0, len(sentence))
        tags, named = self.task.sensitive, meanings("fields").get(sentence.label, "")
        if named in tags and (value := stated_in_field(sentence, named)):
            (sentence.discourse.record or person).add(named, value, 5, quote)
            tags = tuple(tag for tag in tags if tag != named)
        if not (wording := _wording(sentence.words)):
            return
        if self.task.has_every_tag:
            person = sentence.discourse.author()
        # In a report on someone, what mentions nobody is mostly procedure.
        is_personal = person is not self._unknown or not sentence.discourse.lead
        least = _PROMISING if person.is_author or person is self._unknown else _PROMISING_OF_OTHERS
        scores = self._judge(wording, _POOLED if is_personal else (), least)
        self._whole.add(scores, quote)
        # "I am not a nurse" would otherwise read as a hint at nursing.
        jobs = (phrase for phrase in sentence.phrases("role") if phrase.role.kind in WORK)
        if is_personal and not any(is_denied(sentence, job) for job in jobs):
            self._pooled[person].add(scores, quote)
        if not (self._drops_subjects or any("subj" in word.dep for word in sentence.words)):
            # "Long shift today", but not "Error 404".
            self._drops_subjects = sum(word.shape == "word" for word in sentence.words) > 2
        if tags:
            told = self._judge(_wording(words_that_may_tell(sentence, scores)), tags, _PROMISING)
            for fact in sensitive_facts(told, sentence, tags):
                person.add(*fact, quote)
        for tag, examples in self.task.taught:
            value, likeness = nearest_value(wording, examples)
            if likeness > self._nearest.get((person, tag), (0,))[0]:
                self._nearest[person, tag] = likeness, value, quote

    def finish(self, discourse: Discourse) -> None:
        for (person, tag), (likeness, value, quote) in self._nearest.items():
            if certainty := sum(likeness >= least for least in _LIKENESS):
                person.add(tag, value, certainty, quote)
        self._place_unknown(discourse)
        votes = discourse.context.countries
        for tag in ("LOCATION", "JURISDICTION"):
            for place, evidence in self._whole.of(tag).items():
                if evidence >= _LEAST_FOR_A_PLACE and (code := country_of(place)):
                    votes.vote(code, _VOTES * evidence, self._whole.quote(tag, place))

    def guess(self, person: Person, tag: str, *, always: bool, years: int | None = None) -> None:
        """A mere hunch is given only `always`. `years` have passed since a record was made."""
        if (pooled := self._pooled.get(person)) is None:
            return
        clue = weigh_age(person, pooled, years) if tag == "AGE" else weigh(person, tag, pooled)
        if clue and not person.mentions and clue not in person.guesses(tag):
            # The text mentions no such person, so it may be a headline or code.
            clue.certainty = min(2, clue.certainty)
        if clue and (always or clue.certainty > 1):
            person.replace(tag, clue)

    def guess_sensitive(self, person: Person) -> None:
        """Only an income follows from a job. Most people's other facts are simply not in a text."""
        job = person.best("OCCUPATION")
        if "INCOME" in self.task.sensitive and job and job.certainty > 1:
            usual = heads().jobs.get(job.value)
            person.add("INCOME", usual.income if usual else "", 1, job.evidence)
        for tag in self.task.sensitive:
            if self.task.has_every_tag or (tag == "INCOME" and person.best(tag)):
                self.guess(person, tag, always=True)

    def town(self, country: str, *, clearly: bool = False) -> Clue | None:
        evidence, least = self._whole.of("LOCATION"), _LEAST_FOR_A_TOWN[clearly]
        hinted = (place for place, amount in evidence.items() if amount >= least)
        towns = [place for place in hinted if LEVELS in place and country_of(place) == country]
        town = max(towns, key=evidence.__getitem__, default="")
        return Clue(town, 2, self._whole.quote("LOCATION", town)) if town else None

    def _judge(self, wording: str, tags: tuple[str, ...], least: float) -> SentenceScores:
        scores = judge(wording, encoded=False)
        is_promising = (
            self.task.has_every_tag
            or any(scores.reveals[heads().tags[tag]] >= least for tag in tags)
            or any(scores.confirmed[tag] for tag in tags if tag in self.task.sensitive)
            or any(term.tag in tags and term.weight > 0.5 + least for term in scores.terms)
        )
        return judge(wording, encoded=True) if is_promising and self.task.encoded else scores

    def _place_unknown(self, discourse: Discourse) -> None:
        """Gives the sentences that mention nobody to a record's subject, or to the author."""
        pooled, facts = self._pooled.pop(self._unknown, None), self._unknown.all_guesses()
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


def _wording(words: Iterable[Word]) -> str:
    shown = (word for word in words if word.shape not in _UNREAD)
    return "".join(" " * bool(word.gap) + word.text for word in shown).strip()


def _person_meant(sentence: LinkedSentence) -> Person | None:
    """Whom the sentence is about: its subject, but not the doctor of "my doctor upped my insulin".
    If it mentions nobody, the speaker."""
    discourse, people = sentence.discourse, []
    for each in sorted(sentence.meant, key=lambda e: (not sentence.is_subject(e), e.start)):
        # The "my" of "my sister" is not what the sentence is about.
        if not (sentence[each.start].tag == "PRP$" and sentence.people_at(each.end)):
            people += sentence.meant[each]
    for person in people:
        is_main = person is discourse.speaker or person.has_role("lead", *FAMILY)
        if is_main or not person.has_role(*WORK):
            return person
    speaker = None if discourse.lead and not discourse.has_spoken else discourse.speaker
    return people[0] if people else sentence.field_of or speaker
