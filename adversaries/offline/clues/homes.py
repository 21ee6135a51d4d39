"""Where people live and which country they belong to, as far as a sentence says."""

import re
from functools import cache

from adversaries.countries import country_name, find_country
from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.knowledge.places import places_named, regions_abbreviated
from adversaries.offline.knowledge.tables import items, meanings, rows, word_set
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.phrase import Marked

LEVELS = " / "
_MOST_LEVELS = 4
_SETTLEMENT = r"(?: the)?(?: (?:small )?(?:village|town|city|district|province|suburbs?) of)?"
_CITIZEN = whole_words(r"(?:nationals?|citizens?|native|citizenship|passport) (?:of|from)(?: the)?")
_ORIGIN = whole_words(r"(?:'m|am|is|comes?|originally|here|immigrated|emigrated) from(?: the)?")
_BELONGING = frozenset({"nationality", "citizenship", "passport", "origin", "descent"})


def read_homes(scene: Scene, wording: Wording) -> None:
    sentence = scene.sentence
    for certainty, pattern in _wordings():
        for _, start, end in wording.find(pattern):
            address, stop = address_at(scene.marked, end)
            if address:
                for person in scene.owners(start) or ([] if scene.cast.lead else scene.in_view()):
                    person.add("LOCATION", address, certainty, sentence.quote(start, stop))
    if scene.field_of and meanings("fields").get(sentence.label) == "LOCATION":
        address, stop = address_at(scene.marked, 0, expected=True)
        scene.field_of.add("LOCATION", address, 5, sentence.quote(0, stop))
    if scene.cast.speaker and not scene.cast.lead:
        _read_passing_mentions(scene)


def read_nationalities(scene: Scene, wording: Wording) -> None:
    sentence, marked = scene.sentence, scene.marked
    for phrase, people in scene.meant.items():
        for inner in phrase.inner if phrase.role else ():
            if inner.kind == "demonym":
                for person in people:
                    person.add("NATIONALITY", _country(inner.text), 5, marked.quote(phrase))
    stated = [
        (phrase.start, phrase)
        for phrase in marked.phrases("demonym")
        if sentence[phrase.end].key in _BELONGING or sentence[phrase.head].dep in {"acomp", "attr"}
    ]
    stated += [
        (start, place)
        for _, start, end in wording.find(_CITIZEN)
        if (place := marked.at(end, "place"))
    ]
    for start, phrase in stated:
        for person in scene.owners(start):
            person.add(
                "NATIONALITY", _country(phrase.text), 4, sentence.quote(start, phrase.end + 1)
            )
    for _, start, end in wording.find(_ORIGIN):
        for person in scene.owners(start) if (origin := marked.at(end, "place")) else ():
            person.add(
                "NATIONALITY",
                _country(origin.text if origin else ""),
                3,
                sentence.quote(start, end + 1),
            )
    if scene.field_of and meanings("fields").get(sentence.label) == "NATIONALITY":
        end = first.end if (first := marked.at(0)) else 1
        scene.field_of.add(
            "NATIONALITY", _country(sentence.text(0, end)), 5, sentence.quote(0, end)
        )


def address_at(marked: Marked, start: int, *, expected: bool = False) -> tuple[str, int]:
    """ "12 Mill Lane, Hull (UK)" as levels from the finest up, and where it ends."""
    sentence = marked.sentence
    levels: list[str] = []
    at = stop = start
    while len(levels) < _MOST_LEVELS:
        end = _level_end(marked, at, trusted=not levels or expected or _is_street(levels[-1]))
        if end == at:
            break
        levels.append(
            sentence.text(at, end).rstrip("-0123456789")
            if end == at + 1
            else sentence.text(at, end)
        )
        stop = end
        at = end + (sentence[end].key in {",", "(", "/"})
        at += sentence[at].key in {"in", "near"} and at - end <= 1
        if at == end and not _is_street(levels[-1]):
            break
    return LEVELS.join(filter(None, levels)), stop


def _level_end(marked: Marked, start: int, *, trusted: bool) -> int:
    sentence = marked.sentence
    numbered = (sentence[start].shape == "number" and len(sentence[start].key) < 4) or (
        sentence[start].key[:1].isdigit() and marked.at(start + 1, "place") is not None
    )
    at = start + numbered
    word, phrase = sentence[at], marked.at(at, "place", "proper", "name")
    if phrase and not phrase.titles:
        known = (
            phrase.kind == "place" or places_named(phrase.text) or regions_abbreviated(phrase.text)
        )
        if known or (trusted and not (numbered and not _is_street(phrase.text))):
            return phrase.end + (_is_street(phrase.text) and sentence[phrase.end].shape == "number")
    elif trusted and word.shape in {"word", "code"} and word.key not in word_set("function"):
        name = word.text.rstrip("-0123456789")
        if (word.capitalised or sentence.recased or not word.key.isalpha()) and (
            places_named(name) or regions_abbreviated(name)
        ):
            return at + 1
    return start


def _is_street(level: str) -> bool:
    return not word_set("street").isdisjoint(level.lower().split()[1:])


def _read_passing_mentions(scene: Scene) -> None:
    """People write about the places around them."""
    for phrase in scene.marked.phrases("place"):
        if scene.sentence[phrase.start - 1].key not in {"to", ","}:
            address, stop = address_at(scene.marked, phrase.start)
            scene.cast.author().add(
                "LOCATION", address, 2, scene.sentence.quote(phrase.start, stop)
            )


@cache
def _wordings() -> list[tuple[int, re.Pattern[str]]]:
    return [
        (int(certainty), whole_words(f"(?:{'|'.join(items(wordings))}){_SETTLEMENT}"))
        for certainty, wordings in rows("homes")
    ]


def _country(name: str) -> str:
    code = find_country(name)
    return country_name(code) if code else ""
