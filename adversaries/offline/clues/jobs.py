"""Occupations and positions, from the roles that people are given."""

import re

from adversaries.offline.clues.statements import Wording, is_meant, whole_words
from adversaries.offline.hints.heads import heads
from adversaries.offline.knowledge.roles import WORK
from adversaries.offline.knowledge.tables import meanings, word_set
from adversaries.offline.people.apposition import Apposition
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person
from adversaries.offline.phrases.phrase import Phrase

_LONGEST_FIELD = 4
_LOOSE_ENDS = re.compile(r"^(?:[ ,.&-]|and\b)+|(?:[ ,.&-]|\band){1,9}$")
_WORKS_IN = whole_words(r"(?:works?|working|job|career|employed) in")


def read_jobs(linked: LinkedSentence, groups: list[Apposition], wording: Wording) -> None:
    for group in groups:
        held = [phrase for phrase in group.roles if phrase.role and phrase.role.kind in WORK]
        for person in linked.meant[group.phrases[0]] if held else ():
            _add_occupations(linked, person, held)
            _add_position(linked, person, held)
    for _, start, end in wording.find(_WORKS_IN):
        _add_industry(linked, start, end)
    for tag in ("OCCUPATION", "POSITION", "AFFILIATION"):
        if worker := linked.described_in_field(tag):
            first = linked.marked.at(0)
            end = first.end if first else _LONGEST_FIELD
            worker.add(
                tag, as_value(linked.sentence.text(0, end)), 5, linked.sentence.quote(0, end)
            )


def as_value(text: str) -> str:
    """With a capital, and without the loose ends that a placeholder leaves."""
    text = _LOOSE_ENDS.sub("", text.removeprefix("'s "))
    return text[:1].upper() + text[1:]


def _add_industry(linked: LinkedSentence, start: int, end: int) -> None:
    """ "Works in marketing"."""
    for stop in range(end + 3, end, -1):
        industry = " ".join(linked.sentence.keys(end, stop))
        if occupation := meanings("industries").get(industry) or _job_in(industry):
            for person in linked.owners(start):
                person.add("OCCUPATION", occupation, 3, linked.sentence.quote(start, stop))
            return


def _job_in(field: str) -> str:
    return next((title for title, job in heads().jobs.items() if job.field == field), "")


def _add_occupations(linked: LinkedSentence, person: Person, held: list[Phrase]) -> None:
    for phrase in held:
        quote, as_written = linked.marked.quote(phrase), as_value(phrase.job)
        if phrase.role and not is_meant(linked, person, beside=phrase):
            # "Mostly admin these days", but also "as a nurse, nights are hard".
            is_own = "as" in linked.sentence.keys(phrase.start - 2, phrase.start)
            person.add("OCCUPATION", phrase.role.occupation or as_written, 2 + 2 * is_own, quote)
        elif phrase.role and phrase.role.kind == "job":
            person.add("OCCUPATION", phrase.role.occupation or as_written, 5, quote)
        elif phrase.role and phrase.role.noun == "owner" and " " in phrase.job:
            person.add("OCCUPATION", as_written, 5, quote)
        elif phrase.role:
            # "President" says little of someone's trade, unless the body is known.
            person.add("OCCUPATION", phrase.role.occupation, 4, quote)
            person.add("OCCUPATION", as_written, 2, quote)


def _add_position(linked: LinkedSentence, person: Person, held: list[Phrase]) -> None:
    """Posts held together are one position: "Agent, Head of the Legal Department"."""
    is_office = any(phrase.role and phrase.role.kind == "office" for phrase in held)
    has_rank = not word_set("rank").isdisjoint(held[0].job.lower().split())
    position = ", ".join(dict.fromkeys(as_value(phrase.text) for phrase in held))
    start, end = min(phrase.start for phrase in held), max(phrase.end for phrase in held)
    person.add(
        "POSITION", position, 4 if is_office or has_rank else 2, linked.sentence.quote(start, end)
    )
