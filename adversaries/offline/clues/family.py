"""What follows from a spouse's death."""

from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.person import Person

_DIED = whole_words(r"died|passed away|passed(?= in | last )|was killed|is dead|is deceased")
_SPOUSE = "(?:wife|husband|spouse)"
_LOST = whole_words(
    rf"(?:death of|loss of|lost|losing|buried) (?:my|his|her|the \w+ 's)(?: \w+)? {_SPOUSE}(?! 's)"
    rf"|(?:late|deceased) {_SPOUSE}|{_SPOUSE}(?= 's (?:death|funeral))"
)


def read_deaths(linked: LinkedSentence, wording: Wording) -> None:
    for _, start, end in wording.find(_DIED):
        _widow(linked.owners(start), linked.sentence.quote(start - 2, end))
    for _, start, end in wording.find(_LOST):
        _widow(linked.people_at(end - 1), linked.sentence.quote(start, end))


def _widow(dead: list[Person], quote: str) -> None:
    for person in dead:
        if person.anchor and person.tie == "spouse":
            person.anchor.add("RELATIONSHIP", "Widowed", 5, quote)
            person.replace("RELATIONSHIP", None)
