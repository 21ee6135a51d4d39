"""Which country a sentence says that someone belongs to."""

from adversaries.lexicon.countries import country_name, find_country
from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person

_BEFORE_A_COUNTRY = (
    (4, whole_words(r"(?:nationals?|citizens?|native|citizenship|passport) (?:of|from)(?: the)?")),
    (3, whole_words(r"(?:'m|am|is|comes?|originally|here|immigrated|emigrated) from(?: the)?")),
)
_AFTER_A_DEMONYM = frozenset({"nationality", "citizenship", "passport"})


def read_nationalities(linked: LinkedSentence, wording: Wording) -> None:
    sentence, marked = linked.sentence, linked.marked
    for role in marked.phrases("role"):
        for demonym in (inner for inner in role.inner if inner.kind == "demonym"):
            _add(linked.meant.get(role, []), demonym.text, 5, marked.quote(role))
    for demonym in marked.phrases("demonym"):
        is_predicate = sentence[demonym.head].dep in {"acomp", "attr"}
        is_noun = sentence[demonym.head].dep == "appos"  # "Ana, a young Peruvian"
        if is_predicate or is_noun or sentence[demonym.end].key in _AFTER_A_DEMONYM:
            people = linked.owners(demonym.start) or linked.people_before(demonym.start, 3)
            _add(people, demonym.text, 4, marked.quote(demonym))
    for certainty, pattern in _BEFORE_A_COUNTRY:
        for _, start, end in wording.find(pattern):
            if place := marked.at(end, "place"):
                _add(linked.owners(start), place.text, certainty, sentence.quote(start, place.end))
    if person := linked.described_in_field("NATIONALITY"):
        end = first.end if (first := marked.at(0)) else 1
        _add([person], sentence.text(0, end), 5, sentence.quote(0, end))


def _add(people: list[Person], country: str, certainty: int, quote: str) -> None:
    if code := find_country(country):
        for person in people:
            person.add("NATIONALITY", country_name(code), certainty, quote)
