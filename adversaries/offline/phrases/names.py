"""Finds proper names, and where they end."""

from adversaries.lexicon.countries import find_country
from adversaries.lexicon.places import places_named
from adversaries.offline.knowledge.names import (
    is_given_name,
    is_surname,
)
from adversaries.offline.knowledge.roles import plural_roles, roles, titles
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.phrases.capitals import could_end_name, is_proper
from adversaries.offline.phrases.name_kinds import kind_of_name
from adversaries.offline.phrases.phrase import Kind, MarkedSentence, Phrase
from adversaries.offline.prose.sentences import Sentence
from adversaries.offline.prose.words import Word

_LONGEST_NAME = 6
_KIND_OF_MASK: dict[str, Kind] = {
    "person": "name",
    "place": "place",
    "organisation": "organisation",
    "group": "demonym",
    "": "proper",
}


def mark_titled_names(marked: MarkedSentence) -> None:
    sentence = marked.sentence
    for start in range(len(sentence)):
        if not (_is_title(sentence, start) and marked.is_free(start)):
            continue
        first = start
        while _is_title(sentence, first):
            first += 1
        end = _name_end(marked, first, titled=True)
        held = tuple(titles()[key] for key in sentence.keys(start, first))
        if sentence[first].key in {"and", "&"} and _is_title(sentence, first + 1):  # "Mr and Mrs X"
            surname = sentence.text(first + 2, _name_end(marked, first + 2, titled=True))
            marked.add(Phrase("name", start, first, start, surname.rpartition(" ")[2], held))
        elif end > first:
            text = sentence.text(first, end)
            marked.add(Phrase("name", start, end, marked.root(start, end), text, held))


def mark_given_names(marked: MarkedSentence) -> None:
    """Names that start with a listed given name or an initial, and go on."""
    sentence = marked.sentence
    for start, word in enumerate(sentence.words):
        if not (word.capitalised and marked.is_free(start) and is_proper(sentence, start)):
            continue
        if word.shape != "initial" and (not is_given_name(word.key) or _is_role(word)):
            continue
        end = _name_end(marked, start)
        text = sentence.text(start, end)
        last = sentence[end - 1]
        is_thing = last.key in word_set("street") or not could_end_name(last)
        if end > start + 1 and not (is_thing or places_named(text) or find_country(text)):
            after_name = is_proper(sentence, start - 1) and marked.is_free(start - 1)
            start -= after_name and _is_rare(sentence[start - 1]) and "\n" not in word.gap
            marked.add(
                Phrase("name", start, end, marked.root(start, end), sentence.text(start, end))
            )


def mark_other_names(marked: MarkedSentence) -> None:
    sentence = marked.sentence
    for start, word in enumerate(sentence.words):
        if not marked.is_free(start):
            continue
        if word.shape == "mask" and (kind := _KIND_OF_MASK.get(word.stands_for)):
            end = _name_end(marked, start) if kind == "name" else start + 1
            marked.add(Phrase(kind, start, end, marked.root(start, end), sentence.text(start, end)))
        elif word.capitalised and is_proper(sentence, start) and not _is_date(sentence, start):
            end = max(start + 1, _name_end(marked, start))
            text = sentence.text(start, end)
            marked.add(
                Phrase(kind_of_name(marked, start, end), start, end, marked.root(start, end), text)
            )


def _is_title(sentence: Sentence, index: int) -> bool:
    word = sentence[index]
    if word.key not in titles() or (sentence[index - 1].shape == "number" and word.key == "ms"):
        return False
    return word.capitalised or not is_ordinary(word.key.rstrip("."))


def _is_role(word: Word) -> bool:
    return word.key in roles() or word.key in plural_roles()


def _is_rare(word: Word) -> bool:
    return not (is_ordinary(word.key) or _is_role(word) or word.key in word_set("calendar"))


def _is_date(sentence: Sentence, index: int) -> bool:
    key, before, after = sentence[index].key, sentence[index - 1], sentence[index + 1]
    if key not in word_set("calendar"):
        return False
    dated = "number" in (before.shape, after.shape) or before.key[:1].isdigit()
    prepositions = {"in", "on", "of", "since", "until", "last", "next", "this", "from", "by", "and"}
    return dated or before.key in prepositions or not is_given_name(key)


def _name_end(marked: MarkedSentence, start: int, *, titled: bool = False) -> int:
    sentence = marked.sentence
    end = start
    while end - start < _LONGEST_NAME and marked.is_free(end):
        word = sentence[end]
        joins = word.key in word_set("particle") and is_proper(sentence, end + 1)
        first = titled and end == start and word.capitalised
        if not (first or (joins and end > start) or _goes_on(sentence, start, end)):
            break
        end += 1
    return end


def _goes_on(sentence: Sentence, start: int, index: int) -> bool:
    word, before = sentence[index], sentence[index - 1]
    if word.shape == "mask":
        return word.stands_for == "person" or (index == start and word.stands_for != "number")
    if word.key == "." and len(before.text) == 2 and index == start + 1:  # "Cz. Nowak"
        return True
    if not is_proper(sentence, index) or _is_date(sentence, index):
        return False
    if index == start or before.shape == "initial":
        return True
    # Where line breaks were lost, the next sentence may follow a name with no stop between.
    starts_sentence = is_ordinary(word.key) and word.pos != "PROPN" and not is_surname(word.key)
    return "\n" not in word.gap and not starts_sentence
