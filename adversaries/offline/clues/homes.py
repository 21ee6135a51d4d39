"""Where a sentence says that people live."""

import re
from functools import cache

from adversaries.lexicon.places import places_named, states_abbreviated
from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.geography import LEVELS
from adversaries.offline.knowledge.tables import items, rows, word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.phrase import MarkedSentence

_MOST_LEVELS = 4
_SETTLEMENT = r"(?: the)?(?: (?:small )?(?:village|town|city|district|province|suburbs?) of)?"
_BORN_IN = whole_words(
    r"(?:(?<!n't )(?<!not )born(?: and \w+| (?:in|on)(?: \S+){1,4}?)?(?: ,)? (?:in|at|near)"
    rf"|native of|(?:birthplace|place of birth|home ?town) (?:is|was|:)){_SETTLEMENT}"
)
_POSTCODE = re.compile(r"-\d+$")


def read_homes(linked: LinkedSentence, wording: Wording) -> None:
    sentence, marked, discourse = linked.sentence, linked.marked, linked.discourse
    author = [discourse.speaker] if discourse.speaker and not discourse.lead else []
    for certainty, pattern in _wordings():
        for _, start, end in wording.find(pattern):
            address, stop = address_at(marked, end)
            for person in (linked.owners(start) or author) if address else ():
                person.add("LOCATION", address, certainty, sentence.quote(start, stop))
    for _, start, end in wording.find(_BORN_IN):
        address, stop = address_at(marked, end)
        # Not "the idea was born in Leeds", nor "the birthplace of jazz".
        people = linked.possessors(start) or (linked.owners(start) if _has_person(linked) else [])
        for person in people if address else ():
            person.add("BIRTHPLACE", address, 5, sentence.quote(start, stop))
    if resident := linked.described_in_field("LOCATION"):
        address, stop = address_at(marked, 0, expected=True)
        resident.add("LOCATION", address, 5, sentence.quote(0, stop))
    # People write about the places around them.
    for place in marked.phrases("place") if author else ():
        if sentence[place.start - 1].key not in {"to", ","} and not is_ordinary(place.text):
            address, stop = address_at(marked, place.start)
            author[0].add("LOCATION", address, 2, sentence.quote(place.start, stop))


def _has_person(linked: LinkedSentence) -> bool:
    """Someone is mentioned, or the sentence leaves out its subject, as notes do."""
    return any(linked.meant.values()) or linked.sentence[0].key in {"born", "native"}


def address_at(marked: MarkedSentence, start: int, *, expected: bool = False) -> tuple[str, int]:
    """ "12 Mill Lane, Hull (UK)" as levels from the finest up, and where it ends."""
    sentence = marked.sentence
    levels: list[str] = []
    at = stop = start
    while len(levels) < _MOST_LEVELS:
        end = _level_end(marked, at, trusted=expected or not levels or _is_street(levels[-1]))
        if end == at:
            break
        levels.append(_POSTCODE.sub("", sentence.text(at, end)))
        stop = end
        at = end + (sentence[end].key in {",", "(", "/"})
        at += sentence[at].key in {"in", "near"}
        if at == end and not _is_street(levels[-1]):
            break
    return LEVELS.join(filter(None, levels)), stop


def _level_end(marked: MarkedSentence, start: int, *, trusted: bool) -> int:
    """Where a place is `trusted` to stand, a name that no gazetteer has is taken for one."""
    sentence = marked.sentence
    has_number = sentence[start].key[:1].isdigit() and marked.is_free(start)
    word = sentence[start + has_number]
    phrase = marked.at(start + has_number, "place", "proper", "name", "organisation")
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


@cache
def _wordings() -> list[tuple[int, re.Pattern[str]]]:
    return [
        (int(certainty), whole_words(f"(?:{'|'.join(items(wordings))}){_SETTLEMENT}"))
        for certainty, wordings in rows("homes")
    ]
