"""Ages, from a number of years, a decade or a date of birth."""

import re

from adversaries.attributes.ages import NUMBER, THIS_YEAR, stated_range
from adversaries.offline.people.discourse import Person
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.phrase import whole_words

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
_SET_OFF = frozenset({(",", ","), ("(", ")"), (",", "."), ("(", ",")})
_SEXES = {"m": "Male", "f": "Female"}
_PAST = frozenset({"when", "was", "at", "since", "until", "from", "under", "over"})


def read_ages(sentence: LinkedSentence) -> None:
    _read_years(sentence)
    for phrase, people in sentence.meant.items():  # "Ana Ruiz, 34, said"
        before, years, after = (sentence[phrase.end + at].key for at in range(3))
        if phrase.kind != "pronoun" and (before, after) in _SET_OFF:
            sentence.tell(people, "AGE", _age(years), 4, (phrase.start, phrase.end + 2))
    for match, start, end in sentence.find(_DECADE):
        if ages := stated_range(match[0].lstrip()):
            decade = f"{ages[0]:g}-{ages[1]:g}"
            sentence.tell(sentence.people_at(start + 1), "AGE", decade, 4, (start, end))
    for _, start, end in sentence.find(_BIRTH):
        if years_of_birth := _years_after(sentence, end):
            people = sentence.possessors(start) or sentence.owners(start)
            _add_births(sentence, people, start, years_of_birth)
    if people := sentence.described_in_field("birth"):
        _add_births(sentence, people, 0, _years_after(sentence, 0))
    if people := sentence.described_in_field("AGE"):
        sentence.tell(people, "AGE", _age(sentence[0].key), 5, (0, 1))


def _read_years(sentence: LinkedSentence) -> None:
    for match, start, end in sentence.find(_YEARS):
        years = next(filter(None, match.groups()))
        before, last = sentence.keys(start - 2, start), sentence[end - 1].key
        is_past = not _PAST.isdisjoint(before) and before != ["at", "my"]
        is_past = is_past or match[0].startswith(" age of")
        # "A 58-year-old engineer".
        describes_next = sentence[start].key.endswith("-old") or last == "old"
        people = sentence.people_at(end if describes_next else start)
        people = people or sentence.owners(sentence.root(start, end))
        if not people and start <= 1 and last in _SEXES:  # "45 y/o F with ..."
            people = [sentence.discourse.topic()]
        sentence.tell(people, "AGE", _age(years), 1 if is_past else 5, (start, end))
        letter = match[2] or sentence[end].key * bool(match[1])
        sentence.tell(people, "SEX", _SEXES.get(letter, ""), 4, (start, end + 1))
    for match, start, end in sentence.find(_WITH_SEX):
        if sentence[start - 1].key in {"(", "", "a", ",", "'m", "am"}:
            people = sentence.people_before(start, 3) or [sentence.discourse.topic()]
            sentence.tell(people, "AGE", _age(match[1] or match[4]), 4, (start, end))
            sentence.tell(people, "SEX", _SEXES[match[2] or match[3]], 4, (start, end))


def _age(years: str) -> str:
    ages = stated_range(years) if re.fullmatch(NUMBER, years) else None
    return f"{ages[0]:g}" if ages and 0 < ages[0] <= _OLDEST else ""


def _years_after(sentence: LinkedSentence, start: int) -> list[tuple[int, int]]:
    """The years of "born in Hull on 3 May 1970" or "in 1970 and 1972", each with its index."""
    years: list[tuple[int, int]] = []
    for index in range(start, min(start + 16, len(sentence))):
        word = sentence[index]
        if (word.pos in {"VERB", "AUX"} and index > start) or (not years and index > start + 8):
            break
        if year := _YEAR.search(word.key):
            years.append((int(year[0]), index))
    return years


def _add_births(
    sentence: LinkedSentence, people: list[Person], start: int, years: list[tuple[int, int]]
) -> None:
    for person, (year, index) in zip(people, years, strict=False):
        age = THIS_YEAR - year
        if 0 < age <= _OLDEST:
            person.add("AGE", f"{age - 1}-{age}", 5, sentence.quote(start, index + 1))
