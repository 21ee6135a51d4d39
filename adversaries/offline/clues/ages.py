"""Ages, from a number of years, a decade or a date of birth."""

import re

from adversaries.attributes.ages import NUMBER, THIS_YEAR, stated_range
from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person

_OLDEST = 125
_N = f"({NUMBER})"
_ENDS = r"(?= [,.!?;)]| and| now| this| today| next| last| but| so| with| i |$)"
_YEARS = whole_words(
    rf"{_N}[- ]?(?:(?:years?|yrs?)[- ](?:old|young|of age)|y/o|y\.o\.|yo)(?: ?([mf]))?"
    rf"|(?:aged|age|age :|age \(|age of|age is) {_N}"
    rf"|(?:am|'m|is|turned|turning|turns)(?: now| only| just| already| almost| nearly)? {_N}{_ENDS}"
    rf"|(?:^|(?<=even )|(?<=now ))at {_N}(?= ,)"
    rf"|([1-9][0-9])(?:st|nd|rd|th) birthday|my ([2-9]0)th(?= [.,!]| last| this| next)"
)
_WITH_SEX = whole_words(r"([1-9][0-9])([mf])|([mf])([1-9][0-9])(?= \))")
_DECADE = whole_words(r"in (?:my|his|her|their) (?:(?:early|mid|late)[ -])?(?:[2-9]0s|[a-z]+ties)")
_BIRTH = whole_words(r"born|(?<=\( )b\.|dob|d\.o\.b\.|date of birth")
_YEAR = re.compile(r"(?<!\d)(?:19|20)[0-9]{2}(?!\d)")
_PAST = frozenset({"when", "was", "at", "since", "until", "from", "under", "over"})


def read_ages(linked: LinkedSentence, wording: Wording) -> None:
    _read_years(linked, wording)
    _read_after_names(linked)
    sentence = linked.sentence
    for match, start, end in wording.find(_DECADE):
        if ages := stated_range(match[0]):
            for person in linked.people_at(start + 1):
                person.add("AGE", f"{ages[0]:g}-{ages[1]:g}", 4, sentence.quote(start, end))
    for _, start, end in wording.find(_BIRTH):
        if years := _years_after(linked, end):
            _add_births(linked, linked.possessors(start) or linked.owners(start), start, years)
    if born := linked.described_in_field("birth"):
        _add_births(linked, [born], 0, _years_after(linked, 0))
    if aged := linked.described_in_field("AGE"):
        _add_age([aged], sentence[0].key, 5, sentence.quote(0, 1))


def _read_years(linked: LinkedSentence, wording: Wording) -> None:
    sentence = linked.sentence
    for match, start, end in wording.find(_YEARS):
        years = next(filter(None, match.groups()))
        before = sentence.keys(start - 2, start)
        is_past = not _PAST.isdisjoint(before) and before != ["at", "my"]
        is_past = is_past or match[0].startswith("age of")
        describes_next = (
            sentence[start].key.endswith("-old") or sentence[end - 1].key == "old"
        )  # "a 58-year-old engineer"
        people = linked.people_at(end) if describes_next else linked.people_at(start)
        people = people or linked.owners(linked.marked.root(start, end))
        if not people and start <= 1 and sentence[end - 1].key in {"m", "f"}:  # "45 y/o F with ..."
            people = [linked.discourse.topic()]
        _add_age(people, years, 1 if is_past else 5, sentence.quote(start, end))
        _add_sex(
            people, match[2] or sentence[end].key * bool(match[1]), sentence.quote(start, end + 1)
        )
    for match, start, end in wording.find(_WITH_SEX):
        if sentence[start - 1].key in {"(", "", "a", ",", "'m", "am"}:
            people = linked.people_before(start, 3) or [linked.discourse.topic()]
            _add_age(people, match[1] or match[4], 4, sentence.quote(start, end))
            _add_sex(people, match[2] or match[3], sentence.quote(start, end))


def _read_after_names(linked: LinkedSentence) -> None:
    """ "Ana Ruiz, 34, said"."""
    sentence = linked.sentence
    for phrase, people in linked.meant.items():
        around = sentence[phrase.end].key, sentence[phrase.end + 2].key
        if phrase.kind != "pronoun" and around in {(",", ","), ("(", ")"), (",", "."), ("(", ",")}:
            quote = sentence.quote(phrase.start, phrase.end + 2)
            _add_age(people, sentence[phrase.end + 1].key, 4, quote)


def _add_age(people: list[Person], years: str, certainty: int, quote: str) -> None:
    ages = stated_range(years) if re.fullmatch(NUMBER, years) else None
    if ages and 0 < ages[0] <= _OLDEST:
        for person in people:
            person.add("AGE", f"{ages[0]:g}", certainty, quote)


def _add_sex(people: list[Person], letter: str, quote: str) -> None:
    for person in people:
        person.add("SEX", {"m": "Male", "f": "Female"}.get(letter, ""), 4, quote)


def _years_after(linked: LinkedSentence, start: int) -> list[tuple[int, int]]:
    """The years of "born in Hull on 3 May 1970" or "in 1970 and 1972", each with its index."""
    years: list[tuple[int, int]] = []
    for index in range(start, min(start + 16, len(linked.sentence))):
        word = linked.sentence[index]
        if (word.pos in {"VERB", "AUX"} and index > start) or (not years and index > start + 8):
            break
        if year := _YEAR.search(word.key):
            years.append((int(year[0]), index))
    return years


def _add_births(
    linked: LinkedSentence, people: list[Person], start: int, years: list[tuple[int, int]]
) -> None:
    for person, (year, index) in zip(people, years, strict=False):
        age = THIS_YEAR - year
        if 0 < age <= _OLDEST:
            person.add("AGE", f"{age - 1}-{age}", 5, linked.sentence.quote(start, index + 1))
