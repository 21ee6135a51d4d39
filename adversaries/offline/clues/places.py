"""Where a sentence says that people live, were born or belong."""

import re

from adversaries.lexicon.places import country_name, find_country, places_named, states_abbreviated
from adversaries.offline.knowledge.places import LEVELS
from adversaries.offline.knowledge.words import is_ordinary, items, rows, word_set
from adversaries.offline.people.discourse import Person
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.phrase import MarkedSentence, whole_words
from adversaries.text.spans import Span

_MOST_LEVELS = 4
_SETTLEMENT = r"(?: the)?(?: (?:small )?(?:village|town|city|district|province|suburbs?) of)?"
_LIVES_IN = [
    (int(certainty), whole_words(f"(?:{'|'.join(items(wordings))}){_SETTLEMENT}"))
    for certainty, wordings in rows("homes")
]
_BORN_IN = whole_words(
    r"(?:(?<!n't )(?<!not )born(?: and \w+| (?:in|on)(?: \S+){1,4}?)?(?: ,)? (?:in|at|near)"
    rf"|native of|(?:birthplace|place of birth|home ?town) (?:is|was|:)){_SETTLEMENT}"
)
_POSTCODE = re.compile(r"-\d+$")

_BEFORE_A_COUNTRY = (
    (4, whole_words(r"(?:nationals?|citizens?|native|citizenship|passport) (?:of|from)(?: the)?")),
    (3, whole_words(r"(?:'m|am|is|comes?|originally|here|immigrated|emigrated) from(?: the)?")),
)
_AFTER_A_DEMONYM = frozenset({"nationality", "citizenship", "passport"})


def read_homes(sentence: LinkedSentence) -> None:
    discourse = sentence.discourse
    author = [discourse.speaker] if discourse.speaker and not discourse.lead else []
    for certainty, pattern in _LIVES_IN:
        for _, start, end in sentence.find(pattern):
            address, stop = address_at(sentence, end)
            people = (sentence.owners(start) or author) if address else []
            sentence.tell(people, "LOCATION", address, certainty, (start, stop))
    for _, start, end in sentence.find(_BORN_IN):
        address, stop = address_at(sentence, end)
        # Not "the idea was born in Leeds", nor "the birthplace of jazz". Notes leave out a subject.
        has_person = any(sentence.meant.values()) or sentence[0].key in {"born", "native"}
        people = sentence.possessors(start) or (sentence.owners(start) if has_person else [])
        sentence.tell(people, "BIRTHPLACE", address, 5, (start, stop))
    if people := sentence.described_in_field("LOCATION"):
        address, stop = address_at(sentence, 0, expected=True)
        sentence.tell(people, "LOCATION", address, 5, (0, stop))
    # People write about the places around them.
    for place in sentence.phrases("place") if author else ():
        if sentence[place.start - 1].key not in {"to", ","} and not is_ordinary(place.text):
            address, stop = address_at(sentence, place.start)
            sentence.tell(author, "LOCATION", address, 2, (place.start, stop))


def address_at(sentence: MarkedSentence, start: int, *, expected: bool = False) -> tuple[str, int]:
    """ "12 Mill Lane, Hull (UK)" as levels from the finest up, and where it ends."""
    levels: list[str] = []
    at = stop = start
    while len(levels) < _MOST_LEVELS:
        end = _level_end(sentence, at, trusted=expected or not levels or _is_street(levels[-1]))
        if end == at:
            break
        levels.append(_POSTCODE.sub("", sentence.text(at, end)))
        stop = end
        at = end + (sentence[end].key in {",", "(", "/"})
        at += sentence[at].key in {"in", "near"}
        if at == end and not _is_street(levels[-1]):
            break
    return LEVELS.join(filter(None, levels)), stop


def _level_end(sentence: MarkedSentence, start: int, *, trusted: bool) -> int:
    """Where a place is `trusted` to stand, a name that no gazetteer has is taken for one."""
    has_number = sentence[start].key[:1].isdigit() and sentence.is_free(start)
    word = sentence[start + has_number]
    phrase = sentence.at(start + has_number, "place", "proper", "name", "organisation")
    if phrase is None:
        may_be_name = word.capitalised or sentence.recased or word.shape == "code"
        is_word = has_number or word.key in word_set("function")
        return start + (trusted and may_be_name and not is_word and _is_known(word.text))
    if _is_street(phrase.text):
        return phrase.end + (sentence[phrase.end].shape == "number")
    if phrase.kind == "place" or _is_known(phrase.text):
        return phrase.end
    is_other = has_number or phrase.titles or phrase.kind == "organisation"
    return phrase.end if trusted and not is_other else start


def _is_known(name: str) -> bool:
    name = _POSTCODE.sub("", name)
    return bool(places_named(name) or states_abbreviated(name))


def _is_street(level: str) -> bool:
    words = level.lower().split()
    return len(words) > 1 and (any(map(str.isdigit, words)) or words[-1] in word_set("street"))


def read_nationalities(sentence: LinkedSentence) -> None:
    def add(people: list[Person], country: str, certainty: int, words: Span) -> None:
        if code := find_country(country):
            sentence.tell(people, "NATIONALITY", country_name(code), certainty, words)

    for role in sentence.phrases("role"):
        for demonym in (inner for inner in role.inner if inner.kind == "demonym"):
            add(sentence.meant.get(role, []), demonym.text, 5, (role.start, role.end))
    for demonym in sentence.phrases("demonym"):
        is_said = sentence[demonym.head].dep in {"acomp", "attr", "appos"}  # "Ana, a Peruvian"
        if is_said or sentence[demonym.end].key in _AFTER_A_DEMONYM:
            people = sentence.owners(demonym.start) or sentence.people_before(demonym.start, 3)
            add(people, demonym.text, 4, (demonym.start, demonym.end))
    for certainty, pattern in _BEFORE_A_COUNTRY:
        for _, start, end in sentence.find(pattern):
            if place := sentence.at(end, "place"):
                add(sentence.owners(start), place.text, certainty, (start, place.end))
    if people := sentence.described_in_field("NATIONALITY"):
        add(people, sentence.text(0, sentence.end_of(0)), 5, (0, sentence.end_of(0)))
